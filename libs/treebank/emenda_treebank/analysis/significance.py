"""Scores with their intervals, and whether one model is really better than another."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from emenda_treebank.analysis.formats import cell_text
from emenda_treebank.analysis.result import Analysis, Column, Json, Series, lines
from emenda_treebank.bootstrap import RESAMPLES, middle, resampled_sums
from emenda_treebank.errors import InputError
from emenda_treebank.scoring import METRICS, Counts, count, f1_of, scores_of
from emenda_treebank.sentence import Sentence

PREDICTED = METRICS[METRICS.index("UPOS") :]
"""The metrics that are not perfect when the words are given."""
HEADLINE = ("UPOS", "Lemmas", "UAS", "LAS", "MLAS")
LEVEL = 0.05


class System(NamedTuple):
    name: str
    sentences: Sequence[Sentence]
    words: int | None = None
    """How many corrected words it learned from, which places it on the learning curve."""


def paired_tests(one: Counts, other: Counts) -> dict[str, Json]:
    """For each metric, how far `one` is ahead of `other`. Both tests are two-sided.

    The bootstrap is that of Berg-Kirkpatrick, Burkett and Klein (2012): how often a resample's
    difference strays from the observed one by as much as that is from zero. The t-test pairs each
    sentence's F1, so that a short sentence counts as much as a long one.
    """
    from scipy.special import stdtr  # slow to import

    both = np.stack([one, other], 1)  # [unit, system, metric, 3]
    first, second = f1_of(both.sum(0))
    resampled = -np.diff(f1_of(resampled_sums(both)), axis=1)[:, 0]  # [resample, metric]
    observed = first - second
    as_far = (np.abs(resampled - observed) >= np.abs(observed) - 1e-12).sum(0)
    tests = {}
    for at, metric in enumerate(METRICS):
        gaps = (f1_of(one) - f1_of(other))[both[:, :, at, 1:].any((1, 2)), at]
        spread = gaps.std(ddof=1) / np.sqrt(len(gaps)) if len(gaps) > 1 else 0
        t = float(gaps.mean() / spread) if spread > 1e-12 else None
        tests[metric] = {
            "first": float(first[at]),
            "second": float(second[at]),
            "difference": float(observed[at]),
            "interval": middle(resampled[:, at]).tolist(),
            # One sentence is its own every resample, which shows nothing.
            "bootstrap_p": (int(as_far[at]) + 1) / (RESAMPLES + 1) if len(one) > 1 else None,
            "t": t,
            "t_test_p": None if t is None else float(2 * stdtr(len(gaps) - 1, -abs(t))),
        }
    return tests


def scores(
    gold: Sequence[Sentence],
    systems: Sequence[System],
    *,
    on: str,
    trained_on: Collection[str] | None = None,
    subjects: Sequence[str] = (),
) -> Analysis:
    """`on` names the test, and `trained_on` has the `characters` of the training sentences.

    The findings are about the first of `subjects`, which is tested against the second if any.
    """
    result = Analysis("Scores and significance")
    counts = {each.name: count(gold, each.sentences, system_source=each.name) for each in systems}
    figures = {name: _figures(each) for name, each in counts.items()}
    result.figures["scores"] = figures
    about = subjects[0] if subjects else systems[-1].name
    las, words = figures[about]["LAS"], figures[about]["Words"]["gold"]
    result.findings.append(
        f"On {on} ({len(gold):,} sentences, {words:,} words), {about} has an LAS of "
        f"{100 * las['f1']:.1f}, with a 95% interval of {_span(las['interval'])}."
    )
    curve = [each for each in systems if each.words]
    result.plot(
        "learning_curve",
        lines(
            f"Learning curve on {on}, with 95% intervals",
            "Corrected words",
            "F1 (%)",
            (
                Series(
                    metric,
                    [each.words or 0 for each in curve],
                    [figures[each.name][metric]["f1"] for each in curve],
                    [figures[each.name][metric]["interval"] for each in curve],
                )
                for metric in ("UPOS", "LAS", "MLAS")
            ),
        ),
    )
    _score_table(result, "scores", f"F1 on {on}", systems, figures, PREDICTED)
    result.table(
        "intervals",
        f"95% intervals of F1 on {on}",
        [Column("model", "Model"), *(Column(metric, metric, "percent") for metric in PREDICTED)],
        (
            {"model": name} | {metric: each[metric]["interval"] for metric in PREDICTED}
            for name, each in figures.items()
        ),
        f"From {RESAMPLES:,} resamples of the sentences.",
    )
    if trained_on is not None:
        _unseen(result, gold, systems, trained_on, about)
    if len(subjects) > 1:
        _pair(result, subjects, counts)
    return result


def _figures(counts: Counts) -> Json:
    return {metric: each.figures() for metric, each in scores_of(counts).items()}


def _span(interval: Sequence[float]) -> str:
    return " to ".join(cell_text(end, "percent") for end in interval)


def _score_table(
    result: Analysis,
    key: str,
    title: str,
    systems: Sequence[System],
    figures: Json,
    metrics: Sequence[str],
) -> None:
    columns = [Column("model", "Model"), Column("words", "Words", "count")]
    columns += [Column(metric, metric, "percent") for metric in metrics]
    rows = [
        {"model": each.name, "words": each.words, "interval": figures[each.name]["LAS"]["interval"]}
        | {metric: figures[each.name][metric]["f1"] for metric in metrics}
        for each in systems
    ]
    result.table(key, title, [*columns, Column("interval", "LAS, 95%", "percent")], rows)


def _unseen(
    result: Analysis,
    gold: Sequence[Sentence],
    systems: Sequence[System],
    trained_on: Collection[str],
    about: str,
) -> None:
    new = [each for each in gold if each.characters not in trained_on]
    result.figures["seen_sentences"] = seen = len(gold) - len(new)
    if not seen or not new:
        which = "every" if seen else "no"
        result.findings.append(f"The training data has the text of {which} one of these sentences.")
        return
    figures = {}
    for system in systems:
        own = [each for each in system.sentences if each.characters not in trained_on]
        if [each.characters for each in own] != [each.characters for each in new]:
            raise InputError(f"{system.name} must split the text into the same sentences as gold.")
        figures[system.name] = _figures(count(new, own))
    result.figures["unseen_scores"] = figures
    las = figures[about]["LAS"]
    result.findings.append(
        f"The training data has the text of {seen:,} of these sentences. On the other "
        f"{len(new):,}, the LAS is {100 * las['f1']:.1f} ({_span(las['interval'])})."
    )
    title = f"F1 on the {len(new):,} sentences whose text is not in the training data"
    _score_table(result, "unseen", title, systems, figures, HEADLINE)


def _pair(result: Analysis, pair: Sequence[str], counts: Mapping[str, Counts]) -> None:
    one, other = (counts[name] for name in pair)
    if not np.array_equal(one[..., 1], other[..., 1]):
        raise InputError("A paired test needs both to split the text into the same sentences.")
    tests = result.figures["tests"] = paired_tests(one, other)
    las = tests["LAS"]
    real = las["bootstrap_p"] is not None and las["bootstrap_p"] < LEVEL
    result.findings.append(
        f"Against {pair[1]}, its LAS differs by {cell_text(las['difference'], 'points')} points "
        f"({cell_text(las['interval'], 'points')}), which is "
        + ("more than" if real else "within what")
        + " the choice of sentences explains. Training again with another seed varies too."
    )
    result.table(
        "tests",
        f"Paired tests of {pair[0]} against {pair[1]}",
        [
            Column("metric", "Metric"),
            Column("first", pair[0], "percent"),
            Column("second", pair[1], "percent"),
            Column("difference", "Difference", "points"),
            Column("interval", "95% interval", "points"),
            Column("bootstrap_p", "Bootstrap p", "p"),
            Column("t", "t", "ratio"),
            Column("t_test_p", "t-test p", "p"),
        ],
        ({"metric": metric} | tests[metric] for metric in PREDICTED),
        "Two-sided, with no correction for testing several metrics. The bootstrap takes "
        f"{RESAMPLES:,} resamples of the sentences. The t-test weighs each sentence equally.",
    )
