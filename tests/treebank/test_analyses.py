"""The analyses' arithmetic, against the paper, other libraries and cases made by hand."""

import csv
import io
from random import Random

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon

from emenda_treebank import scoring
from emenda_treebank.analysis.base_models import rank_on_sample
from emenda_treebank.analysis.consistency import consistency
from emenda_treebank.analysis.coverage import coverage
from emenda_treebank.analysis.disputes import review_queue
from emenda_treebank.analysis.forecast import Trial, estimate, fit_curve
from emenda_treebank.analysis.formats import to_csv, to_latex
from emenda_treebank.analysis.mistakes import errors
from emenda_treebank.analysis.parses import Parse
from emenda_treebank.analysis.profiles import Profile, compare_profiles
from emenda_treebank.analysis.result import Analysis, Column
from emenda_treebank.analysis.significance import System, paired_tests, scores
from emenda_treebank.analysis.stopping import Round, stopping
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.lexicon_files import read_lexicon_file
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.sentence import Row, Sentence
from samples import ANSWERS, changed, sentence


def flat(text, sent_id="s"):
    """Each word depends on the first."""
    rows = [
        Row(str(n), form, form, "PUNCT" if form in ",." else "NOUN", "_", "_", "1", "dep")
        for n, form in enumerate(text.split(), 1)
    ]
    rows[0] = rows[0]._replace(head="0", deprel="root")
    return Sentence([f"# sent_id = {sent_id}"], rows)


def spoilt(sentences, rate, rng):
    """With that share of the relations wrong."""
    return [
        each.with_words(w._replace(deprel="x") if rng.random() < rate else w for w in each.words)
        for each in sentences
    ]


def rows_of(result, table, key="group"):
    return {row[key]: row for row in result.to_json()["tables"][table]["rows"]}


@pytest.fixture(scope="module")
def marseille(data):
    folder = data / "marseille"
    batches = [(p.stem, read_conllu_file(p)) for p in sorted(folder.glob("batches/*.conllu"))]
    gold, published = (
        read_conllu_file(folder / f"{n}.conllu") for n in ("gold", "published-s9-on-gold")
    )
    return batches, gold, System("s9", published)


def test_the_published_predictions_have_the_papers_errors_and_28_seen_sentences(marseille):
    batches, gold, published = marseille
    result = errors(gold, [published], on="gold")
    assert result.figures == {"words": 1441, "wrong": 174, "wrong_in_any_column": 226}
    for table in ("relation", "tag", "length"):
        assert sum(row["wrong"] for row in rows_of(result, table).values()) == 174
    seen = {each.characters for _, batch in batches for each in batch}
    assert scores(gold, [published], on="gold", trained_on=seen).figures["seen_sentences"] == 28


def test_the_published_lexicon_has_the_papers_coverage_of_gold(data, marseille):
    lexicon = read_lexicon_file(data / "marseille/lexicon.json")
    covered = coverage(lexicon, marseille[1], {}, [], withheld=True).figures["gold"]
    assert [round(100 * covered[each], 1) for each in ("form", "lemma")] == [91.5, 90.2]


def test_a_repeat_counts_whatever_its_case_and_punctuation_but_only_across_batches():
    later = changed(flat("A , b c .", "later"), 3, head="3", upos="ADJ")
    batches = [
        ("one", [flat("a b c", "first"), flat("only here"), flat("only here"), flat("x .")]),
        ("two", [later, flat("x .")]),
    ]
    result = consistency(batches)
    assert (result.figures["sequences"], result.figures["decisions"]) == (1, 3)
    assert [result.figures[c] for c in ("upos", "head", "deprel")] == [2 / 3, 2 / 3, 1]
    head = rows_of(result, "disagreements", "column")["Head"]
    said = [head[key] for key in ("first", "first_sentence", "later", "later_sentence")]
    assert said == ["a", "first", "b", "later"]


def test_near_repeats_are_those_that_comparing_every_pair_finds():
    rng, seen, expected = Random(1), [], 0
    texts = [[rng.choices("abc", k=rng.randint(2, 9)) for _ in range(150)] for _ in range(3)]
    for batch, words in ((b, words) for b, each in enumerate(texts) for words in each):
        if all(words != other for _, other in seen):
            gaps = (
                sum(a != b for a, b in zip(words, other, strict=True))
                for its, other in seen
                if its != batch and len(other) == len(words)
            )
            expected += any(gap <= 2 and 10 * gap <= 3 * len(words) for gap in gaps)
            seen.append((batch, words))
    batches = [("", [flat(" ".join(words)) for words in each]) for each in texts]
    assert consistency(batches).figures["near"]["sequences"] == expected > 50


def test_intervals_and_t_tests_agree_with_scipy():
    rng = Random(2)
    one, other = (scoring.count(ANSWERS, spoilt(ANSWERS, rate, rng)) for rate in (0.1, 0.13))
    las = scoring.METRICS.index("LAS")
    (right, words, _), (also_right, *_) = one[:, las].T, other[:, las].T
    test = paired_tests(one, other)["LAS"]
    assert test["t_test_p"] == pytest.approx(
        stats.ttest_rel(right / words, also_right / words).pvalue
    )
    for ours, counts in (
        (scoring.scores_of(one)["LAS"].interval, right),
        (test["interval"], right - also_right),
    ):
        theirs = stats.bootstrap(
            (counts, words),
            lambda a, b, axis: a.sum(axis) / b.sum(axis),
            paired=True,
            method="percentile",
            rng=1,
        )
        assert ours == pytest.approx(theirs.confidence_interval, abs=0.002)


def test_the_paired_bootstrap_seldom_finds_a_difference_that_is_not_there():
    rng = np.random.default_rng(3)

    def system(accuracy):
        counts = np.full((100, len(scoring.METRICS), 3), 10)
        counts[..., 0] = rng.binomial(10, accuracy, counts.shape[:2])
        return counts

    alike = [
        t["bootstrap_p"] for _ in range(8) for t in paired_tests(system(0.9), system(0.9)).values()
    ]
    assert 0.4 < np.mean(alike) < 0.6 and np.mean(np.array(alike) < 0.05) < 0.12
    assert all(t["bootstrap_p"] < 0.01 for t in paired_tests(system(0.9), system(0.8)).values())
    assert paired_tests(same := system(0.9), same)["LAS"]["bootstrap_p"] == 1


def test_a_long_file_is_counted_in_fewer_units_with_the_same_totals(monkeypatch):
    system = spoilt(ANSWERS, 0.2, Random(4))
    by_sentence = scoring.count(ANSWERS, system)
    monkeypatch.setattr(scoring, "MAX_UNITS", 16)
    merged = scoring.count(ANSWERS, system)
    assert len(by_sentence) == len(ANSWERS) and 8 < len(merged) <= 16
    assert (merged.sum(0) == by_sentence.sum(0)).all()


def test_each_number_of_errors_has_just_its_cases():
    gold = [flat("a b c", "one"), flat("d e", "two")]
    first = [changed(gold[0], 1, upos="ADJ"), changed(gold[1], 1, lemma="f")]
    last = [changed(first[0], 2, head="2", feats="Case=Nom"), gold[1]]
    result = errors(
        gold,
        [System("first", first), System("last", last)],
        on="gold",
        known={"a", "b"},
        constructions={"after b": 'pattern { X []; Y [form="b"]; Y < X }'},
    )
    cases = result.to_json()["cases"]

    def remarks(table, group, column):
        return [cases[n]["remark"] for n in rows_of(result, table)[group]["cases"][column]]

    assert remarks("known", "known", "wrong") == ["UPOS ADJ should be NOUN"]
    assert remarks("construction", "after b", "head") == [
        "Features Case=Nom should be _; Head b should be a"
    ]
    assert rows_of(result, "upos_confusions")["NOUN"]["share"] == 1 / 5
    moved = rows_of(result, "persistence")["last"]
    assert [moved[key] for key in ("wrong", "kept", "new", "mended", "always")] == [2, 1, 1, 1, 1]
    assert remarks("persistence", "last", "mended") == ["first. Lemma f should be e"]


@pytest.mark.parametrize("system", [[flat("a b")], [flat("a b"), flat("c x")], []])
def test_an_error_analysis_refuses_other_words(system):
    with pytest.raises(InputError, match="the words differ from gold"):
        errors([flat("a b"), flat("c d")], [System("mine", system)], on="gold")


def test_the_review_queue_puts_confident_disputes_first_and_drops_what_was_seen_to():
    parsed = [flat("a b c", f"s{n}") for n in range(40)]
    corrected = [changed(s, 1, upos="ADJ") if n < 4 else s for n, s in enumerate(parsed)]
    corrected[3] = flat("a b respelt", "s3")
    sure = [[[0.4 if n == 0 else 0.9 + n / 1000] * 6] * 3 for n in range(40)]
    queue = review_queue(corrected, Parse(parsed, sure))
    assert list(rows_of(queue, "queue", "sent_id")) == ["s2", "s1", "s0"]
    corrected[2] = parsed[2]
    assert list(
        rows_of(review_queue(corrected, Parse(parsed, sure), {"s1"}), "queue", "sent_id")
    ) == ["s0"]


def project(error, hardness=lambda number: (1, 1), random_share=1):
    """Seven rounds of 2,000 words, where a model of so many words has the given share of errors.

    `hardness` multiplies that for a batch's chosen sentences, and for those drawn at random.
    """
    rng, done = Random(5), []
    for number in range(1, 8):
        batch = [flat("a b c d e f g h i j", f"{number}-{n}") for n in range(200)]
        chosen = batch[: round(200 * (1 - random_share))]
        parts = list(zip((chosen, batch[len(chosen) :]), hardness(number), strict=True))
        parsed = {
            model: [
                s for part, times in parts for s in spoilt(part, times * error(2000 * model), rng)
            ]
            for model in range(1, number)
        }
        shown, ids = parsed.get(number - 1, batch), {each.sent_id for each in chosen}
        done.append(Round(number, 2000 * number, shown, batch, ids, parsed, 6000, 200))
    return done


def test_the_forecast_finds_a_curve_that_it_was_given():
    def error(words):
        return 0.4 * (words / 2000) ** -0.5

    result = stopping(project(error), 10**6)
    forecast = result.figures["forecast"]
    assert result.figures["signal"] == "improving"
    assert forecast["gain"] == pytest.approx(error(14_000) - error(16_000), rel=0.2)
    assert forecast["accuracy"] == pytest.approx(1 - error(14_000), abs=0.01)
    assert [row["signal"] for row in rows_of(result, "signals", "round").values()][:2] == [
        "too early"
    ] * 2
    cost = rows_of(result, "rounds", "round")[3]
    assert (cost["minutes"], cost["minutes_a_sentence"], cost["batch_words"]) == (100, 0.5, 2000)
    assert stopping(project(lambda _: 0.1), 10**6).figures["signal"] == "plateau"


def test_the_forecasts_interval_holds_the_truth_however_hard_each_batch_is():
    rng, trained_on, held = np.random.default_rng(7), np.array([2000, 4000, 6000, 8000]), 0
    for _ in range(40):
        trials = []
        for models in (2, 3, 4):
            chances = rng.uniform(0.1, 0.5) * (trained_on[:models] / 2000) ** -0.4
            trials.append(Trial(np.full(80, 10.0), rng.binomial(10, chances, (80, models))))
        _, (low, high) = estimate(fit_curve(trials, trained_on.tolist(), 10_000).exponent)
        held += low < 0.4 < high
    assert held >= 35


def test_harder_chosen_sentences_do_not_look_like_a_worse_model():
    def error(words):
        return 0.3 * (words / 2000) ** -0.5

    result = stopping(project(error, lambda number: (number / 2.5, 1), random_share=0.1), 10**6)
    rounds, signals = rows_of(result, "rounds", "round"), rows_of(result, "signals", "round")
    assert (
        rounds[7]["rate"] > rounds[3]["rate"]
        and rounds[7]["random_rate"] < rounds[2]["random_rate"]
    )
    assert [signals[number]["signal"] for number in (4, 5, 6, 7)] == ["improving"] * 4
    assert signals[7]["gain"] == pytest.approx(error(14_000) - error(16_000), rel=0.3)


def test_the_easy_sentences_that_a_strategy_leaves_do_not_look_like_a_plateau():
    def error(words):
        return 0.3 * (words / 2000) ** -0.5

    rounds = project(error, lambda number: (2.5 - number / 3, 1 - number / 8), random_share=0.1)
    forecast = stopping(rounds, 16_000).figures["forecast"]
    assert forecast["accuracy"] == pytest.approx(1 - error(14_000), abs=0.02)
    assert forecast["signal"] == "improving"


def test_profiles_measure_what_they_say():
    own = sentence("""
        1 The the DET _ _ 3 det
        2 old old ADJ _ _ 3 amod
        3 jars jar NOUN _ Number=Plur 4 nsubj
        4 broke break VERB _ _ 0 root
        5 . . PUNCT _ _ 4 punct""")
    profiles = {"other": Profile.of([flat("the jar")])}
    compare_profiles(
        result := Analysis(""), "own", Profile.of([own, flat("the").forms_only()]), profiles
    )
    shape, near = (
        rows_of(result, "shape", "treebank")["own"],
        rows_of(result, "overlap", "treebank")["other"],
    )
    assert [shape[k] for k in ("words", "length", "depth", "distance", "head_last")] == [
        6,
        2.5,
        2,
        4 / 3,
        1,
    ]
    assert [near[key] for key in ("words", "forms", "lemmas")] == [2 / 5, 1 / 4, 2 / 4]
    assert near["upos"] == pytest.approx(jensenshannon([1, 1, 1, 1, 1], [0, 0, 1, 0, 0], 2) ** 2)
    assert rows_of(result, "feats", "label")["Number=Plur"]["in own"] == 1 / 5


def test_a_sure_model_that_no_other_agrees_with_is_not_ranked_first():
    def parse(rate, confidence):
        sure = [[[confidence] * 6] * len(each.words) for each in ANSWERS]
        return Parse(spoilt(ANSWERS, rate, Random(6)), sure)

    parses = {"odd": parse(0.9, 0.9), "unsure": parse(0, 0.7), "good": parse(0.1, 0.85)}
    rank_on_sample(result := Analysis(""), parses)
    assert result.figures["ranking"] == ["good", "unsure", "odd"]


def test_coverage_is_given_with_and_without_what_only_gold_attests():
    lexicon = Lexicon([Entry("A", "a"), Entry("b", "wrong"), Entry("c", "c"), Entry("c", "d")])
    figures = coverage(lexicon, [flat("a b c e")], {}, ["c", "e"], withheld=True).figures
    assert figures["gold_only_entries"] == 2
    assert figures["gold"] == {"words": 4, "form": 3 / 4, "lemma": 2 / 4}
    assert figures["gold_without"] == {"words": 4, "form": 2 / 4, "lemma": 1 / 4}


def test_text_stays_text_in_csv_and_latex():
    columns = [
        Column("word", "Word"),
        Column("gain", "Gain %", "points"),
        Column("span", "Span", "percent"),
    ]
    rows = [
        {"word": "=1+1", "gain": -0.015, "span": [0.1, 0.25]},
        {"word": "[a] \\input{b} $&_#^~\n%"},
    ]
    (result := Analysis("")).table("t", "A & B", columns, rows)
    table = result.to_json()["tables"]["t"]
    assert list(csv.reader(io.StringIO(to_csv(table).removeprefix("\ufeff"))))[:2] == [
        ["Word", "Gain %", "Span, from", "Span, to"],
        ["'=1+1", "-1.5", "10.0", "25.0"],
    ]
    latex = to_latex(table).splitlines()
    assert r"=1+1 & $-$1.50 & 10.0–25.0 \\" in latex
    escaped = r"{[}a{]} \textbackslash{}input\{b\} \$\&\_\#\textasciicircum{}\textasciitilde{} \%"
    assert rf"{escaped} &  &  \\" in latex
