"""The analyses of a corpus, through the command, the client and the services."""

import io
import json
import zipfile
from xml.etree import ElementTree

import pytest

from emenda import Conflict, Failure, InputError, NotFound
from emenda_treebank.reader import read_conllu_text
from installations import run
from people import Person
from samples import ANSWERS, GOLD, QUICK, SLOW, bare, changed, do_round, file_of, make_corpus

GOLD_SENTENCES = read_conllu_text(GOLD.decode())


def rows_of(analysis, table):
    return analysis["tables"][table]["rows"]


def test_consistency_gives_the_papers_figures_on_files_and_in_a_corpus(data, laptop, name):
    batches, gold = sorted(data.glob("marseille/batches/*.conllu")), data / "marseille/gold.conllu"
    laptop.client.import_files(name, batches, status="corrected")
    laptop.client.import_files(name, [gold], status="gold")
    for result in (
        json.loads(run("consistency", *batches, gold, "--json").stdout),
        laptop.client.analyses.get(name, "consistency"),
    ):
        assert (result["sequences"], result["decisions"]) == (64, 286)
        assert [round(100 * result[c], 2) for c in ("upos", "head", "deprel")] == [99.3, 100, 99.65]
        assert round(result["upos_kappa"], 3) == 0.99
        repeats = [row for row in rows_of(result, "disagreements") if row["kind"] == "Repeats"]
        assert {row["context"].split("[")[1].split("]")[0] for row in repeats} == {
            "quoquina",
            "lapidis",
        }


def test_the_commands_on_files_lead_from_a_number_to_its_sentences(tmp_path):
    gold, system, words = (tmp_path / each for each in ("gold.conllu", "mine.conllu", "words.txt"))
    gold.write_bytes(GOLD)
    first, *rest = GOLD_SENTENCES
    system.write_bytes(file_of([changed(first, 1, upos="INTJ"), *rest])[1])
    words.write_text(f"{first.words[1].lemma}\n")
    asking = (
        "errors",
        gold,
        system,
        "--word-list",
        f"Shop={words}",
        "--table",
        "language",
        "--cases",
    )
    [line] = run(*asking, "shop/upos").stdout.decode().splitlines()
    assert line.startswith(first.sent_id) and f"[{first.words[1].form}]" in line
    confused = run(
        *asking[:3], "--table", "upos_confusions", "--cases", f"{first.words[1].upos}/INTJ"
    )
    assert confused.stdout.decode().splitlines() == [line]
    assert "Name one like" in run(*asking, "other", status=1).stderr
    tests = json.loads(run("significance", gold, gold, system, "--json").stdout)["tests"]
    assert tests["UPOS"]["difference"] == pytest.approx(
        1 / sum(len(s.words) for s in GOLD_SENTENCES)
    )
    assert "gold is nearest" in run("compare", system, words, gold).stdout.decode()


def test_a_corpus_with_gold_gets_every_analysis_and_its_report(installation, client, name):
    make_corpus(client, name, batch_size=len(ANSWERS) // 3 + 1)
    with pytest.raises(Conflict, match="no model yet"):
        client.analyses.get(name, "errors")
    rounds = [do_round(client, name) for _ in range(3)]
    viewer = Person(installation, name, "viewer").client.analyses

    scores = viewer.get(name, "scores")
    assert scores["scores"] == {each["model"]: each["scores"] for each in rounds}
    las = [each["scores"]["LAS"]["f1"] for each in rounds]
    assert scores["tests"]["LAS"]["difference"] == pytest.approx(las[2] - las[1])
    other = viewer.get(name, "scores", model="1", against=f"{name}@3")
    assert other["tests"]["LAS"]["difference"] == pytest.approx(las[0] - las[2])
    with pytest.raises(NotFound, match="has no model"):
        viewer.get(name, "scores", against="another@1")

    errors, heads = viewer.get(name, "errors"), rounds[-1]["scores"]["UAS"]
    by_column = {row["group"]: row["wrong"] for row in rows_of(errors, "column")}
    assert by_column["Head"] == heads["gold"] - heads["correct"]
    assert [row["group"] for row in rows_of(errors, "persistence")] == [r["model"] for r in rounds]

    stop = viewer.get(name, "stop")
    assert [row["rate"] for row in rows_of(stop, "rounds")] == [
        r["correction_rate"] for r in rounds
    ]
    assert [row["forgone"] for row in rows_of(stop, "signals")] == [las[-1] - each for each in las]

    viewer.report(name, packed := io.BytesIO(), format="zip")
    with zipfile.ZipFile(packed) as report:
        page = report.read("report.html").decode()
        assert f"{100 * las[-1]:.1f}" in report.read("tables/scores-scores.tex").decode()
        assert "Round,Sentences" in report.read("tables/stop-rounds.csv").decode()
        curve = ElementTree.fromstring(report.read("figures/scores-learning_curve.svg"))
    assert "MLAS" in "".join(curve.itertext())
    assert "needs a cross-validation" in page and 'src="/' not in page and 'href="/' not in page


def test_without_gold_the_corrections_are_cross_validated(installation, client, name):
    slip = changed(ANSWERS[0], len(ANSWERS[0].words) - 1, upos="INTJ")
    treeless = changed(GOLD_SENTENCES[0], 0, head="_", deprel="_")
    client.import_files(name, [file_of([slip, *ANSWERS[1:], treeless])], status="corrected")
    client.configure(name, {"training": {"epochs": 1, "min_steps": 100}})
    with pytest.raises(Conflict, match="needs a cross-validation"):
        client.analyses.get(name, "scores")
    with pytest.raises(InputError, match="from 2 to 10"):
        client.analyses.cross_validate(name, folds=1)
    scores = json.loads(installation.run("analyse", "scores", name, "--folds", 2, "--json").stdout)
    las = scores["scores"]["the engine"]["LAS"]
    assert scores["cross_validated"] and "2-fold cross-validation" in scores["findings"][0]
    assert las["gold"] == sum(len(each.words) for each in ANSWERS) and 0.5 < las["f1"] < 1
    assert client.models(name) == []
    known = {row["group"]: row for row in rows_of(client.analyses.get(name, "errors"), "known")}
    assert known["unknown"]["share"] > known["known"]["share"]

    def queued():
        queue = rows_of(client.analyses.get(name, "review"), "queue")
        return [(row["sent_id"], row["annotated"]) for row in queue]

    assert (slip.sent_id, "INTJ") in queued()[:3]
    Person(installation, name, "annotator").save(slip)
    assert (slip.sent_id, "INTJ") not in queued()


def test_a_fold_learns_its_answers_from_no_base_auxiliary_or_lexicon(laptop, name):
    client, source = laptop.client, f"{name}-source"
    odd = [changed(each, 0, form=f"Zz{n}", lemma=f"q{n * 7}") for n, each in enumerate(ANSWERS[:2])]
    for corpus in (source, name):
        client.import_files(corpus, [file_of(odd)], status="corrected")
        client.configure(corpus, {"training": {"epochs": 1, "min_steps": 60}})
    client.auxiliary.add(name, "same", [file_of([*odd, ANSWERS[5]])])
    client.add_model(name, client.train(source)["name"], base=True)
    client.lexicon.build(name)
    client.analyses.cross_validate(name, folds=2)
    scores = client.analyses.get(name, "scores")["scores"]["the engine"]
    wrong = [each["remark"] for each in client.analyses.get(name, "errors")["cases"]]
    assert all(any(f"should be {each.words[0].lemma}" in w for w in wrong) for each in odd)
    assert scores["LAS"]["f1"] < 0.9


def test_a_split_sentence_is_still_one_that_was_chosen(laptop, name):
    make_corpus(laptop.client, name, gold=False, batch_size=3, random_share=0)
    laptop.client.start_round(name)
    person = Person(laptop, name, "annotator")
    for sent_id in person.redivide(person.take()[0], 2):
        half = person.open(sent_id)["sentence"]
        person.save(
            half.with_words(w._replace(head=str(int(w.id) - 1), deprel="dep") for w in half.words)
        )
    laptop.client.finish_round(name)
    [cost] = rows_of(laptop.client.analyses.get(name, "stop"), "rounds")
    assert cost["sentences"] == 2 and cost["chosen"] == 2


def test_a_cross_validation_can_be_cancelled_and_begun_again(laptop, name):
    client = laptop.client
    client.import_files(name, [file_of(ANSWERS[:6])], status="corrected")
    client.configure(name, {"training": SLOW})

    def cancel_once_training(view):
        if view["cause"]:
            client.cancel_training(name)

    with pytest.raises(Failure, match="cancelled"):
        client.analyses.cross_validate(name, folds=2, watch=cancel_once_training)
    client.configure(name, {"training": QUICK})
    assert client.analyses.cross_validate(name, folds=2)["state"] == "done"


def test_entries_that_only_gold_attests_do_not_flatter_a_model(laptop, name):
    client, odd = laptop.client, changed(GOLD_SENTENCES[0], 1, form="Zzyzx", lemma="quux")
    entry = ("lexicon.csv", f"zzyzx,quux,{odd.words[1].upos}\n".encode())
    client.import_files(name, [file_of(ANSWERS[:20])], status="corrected")
    client.import_files(name, [file_of([odd], "gold.conllu")], status="gold")
    client.import_lexicon(name, entry)  # before training, so that the model holds it too
    client.configure(name, {"training": QUICK})
    model = client.train(name)["name"]

    def lemma_errors():
        analysis = client.analyses.get(name, "errors")
        wrong = [each for each in analysis["cases"] if "should be quux" in each["remark"]]
        lemmas = client.evaluate_model(model)["scores"]["Lemmas"]
        return len(wrong), lemmas["gold"] - lemmas["correct"]

    (found, withheld), covered = lemma_errors(), client.analyses.get(name, "coverage")
    assert (found, covered["gold_only_entries"], covered["gold_without"]["form"]) == (1, 1, 0)
    elsewhere = changed(ANSWERS[21], 0, form="zzyzx")
    client.import_files(name, [file_of(bare([elsewhere]), "more.conllu")])
    assert lemma_errors() == (0, withheld - 1)


def test_base_models_are_ranked_without_annotation_and_then_on_gold(laptop, name):
    client = laptop.client
    client.import_files(name, [file_of(bare(ANSWERS[:30]))])
    for treebank, sentences, steps in (("poor", ANSWERS[30:32], 5), ("good", ANSWERS[30:], 100)):
        client.configure(name, {"training": {"epochs": 1, "min_steps": steps}})
        client.train_base(name, [file_of(sentences, f"{treebank}.conllu")])
    poor, good = (each["name"] for each in client.models(name))

    def own(ranking):
        return [each for each in ranking if each.startswith(name)]

    start = client.analyses.compare(name, [file_of(ANSWERS[:30], "same.conllu")])
    assert own(start["ranking"]) == [good, poor] and "baselines" not in start["tables"]
    assert [row["treebank"] for row in rows_of(start, "overlap")] == ["same", "good", "poor"]
    client.import_files(name, [("gold.conllu", GOLD)], status="gold")
    lemmas = "".join(f"{w.form}\t{w.lemma}\n" for each in GOLD_SENTENCES for w in each.words)
    client.import_lexicon(name, ("lexicon.tsv", lemmas.encode()))
    start = client.analyses.get(name, "start")
    table = {row["lexicon"]: row for row in rows_of(start, "baselines") if row["model"] == poor}
    assert own(start["gold_ranking"]) == [good, poor]
    assert table["with"]["Lemmas"] == client.evaluate_model(poor)["scores"]["Lemmas"]["f1"]
    assert table["with"]["Lemmas"] > table["without"]["Lemmas"]
