"""What each round cost and bought, and whether another is worth its time. It needs no gold."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from emenda_treebank.analysis.forecast import Curve, Floats, Trial, estimate, fit_curve
from emenda_treebank.analysis.formats import cell_text
from emenda_treebank.analysis.result import Analysis, Column, Json, Series, lines, share
from emenda_treebank.bootstrap import middle, resampled_sums
from emenda_treebank.changes import changed_columns
from emenda_treebank.sentence import Sentence

WORTH = 0.3
"""Points of accuracy for 1,000 corrected words: half a point for one of the paper's rounds."""
COMPARED = 6
"""The most models that are tried on a batch: those just before it."""

EARLY, IMPROVING, LEVELLING, PLATEAU = "too early", "improving", "levelling off", "plateau"
_SURE = 0.8
_LEAST_WORDS = 500
_OLDEST = 0.25  # a curve flattens as it goes, so much smaller models would overstate its slope


class Round(NamedTuple):
    number: int
    words: int
    """All corrected words so far, which the round's model learned from."""
    shown: Sequence[Sentence]
    corrected: Sequence[Sentence]
    chosen: Collection[str | None]
    """The IDs of the sentences that a strategy picked, which are harder than the rest."""
    parsed: Mapping[int, Sequence[Sentence]]
    """The batch as the models of earlier rounds parse it, by their numbers."""
    seconds: float = 0
    timed_sentences: int = 0
    las: float | None = None
    """On gold. The signal does not look at it."""

    def at_random(self) -> list[int]:
        return [at for at, each in enumerate(self.corrected) if each.sent_id not in self.chosen]

    def errors(self, parsed: Sequence[Sentence], places: Sequence[int]) -> list[int]:
        """For each sentence, the words whose head or relation differs from the correction."""
        changes = (changed_columns(parsed[at], self.corrected[at]) for at in places)
        return [sum("head" in each or "deprel" in each for each in words) for words in changes]

    def sizes(self, places: Sequence[int]) -> Floats:
        return np.array([len(self.corrected[at].words) for at in places], float)


def stopping(rounds: Sequence[Round], corpus_words: int, *, worth: float = WORTH) -> Analysis:
    """`corpus_words` are those outside gold, corrected or not."""
    result = Analysis("When to stop")
    if not rounds:
        result.figures = {"signal": EARLY, "worth": worth, "forecast": None}
        result.findings.append("No round is done yet.")
        return result
    costs = [_cost(each) for each in rounds]
    errors = [
        {number: r.errors(by, range(len(by))) for number, by in r.parsed.items()} for r in rounds
    ]
    signals = [
        _signal(rounds[at], _curve(rounds[: at + 1], errors, corpus_words), worth, rounds[-1].las)
        for at in range(len(rounds))
    ]
    now = signals[-1]
    result.figures = {
        "signal": now["signal"],
        "worth": worth,
        "forecast": now if "gain" in now else None,
    }
    result.findings += _advice(now, costs[-1], worth)
    _tables(result, costs, signals)
    result.plot(
        "correction_rate",
        lines(
            "Correction rate, with 95% intervals",
            "Corrected words",
            "Words with head or relation changed (%)",
            [
                _series("All sentences", costs, "rate"),
                _series("Those drawn at random", costs, "random_rate"),
            ],
            from_zero=True,
        ),
    )
    return result


def _series(name: str, costs: Sequence[Json], key: str) -> Series:
    known = [each for each in costs if each.get(key) is not None]
    x, y, intervals = ([each[k] for each in known] for k in ("words", key, f"{key}_interval"))
    return Series(name, x, y, intervals)


def _cost(round: Round) -> Json:
    everywhere = range(len(round.corrected))
    row: Json = {
        "round": round.number,
        "sentences": len(everywhere),
        "chosen": len(everywhere) - len(round.at_random()) or None,
        "batch_words": int(round.sizes(everywhere).sum()),
        "words": round.words,
        "minutes": round.seconds / 60 or None,
        "minutes_a_sentence": share(round.seconds / 60, round.timed_sentences),
    }
    for key, places in (("rate", everywhere), ("random_rate", round.chosen and round.at_random())):
        if places:
            places = list(places)
            units = np.column_stack([round.errors(round.shown, places), round.sizes(places)])
            changed, words = resampled_sums(units).T
            row[key] = float(units[:, 0].sum() / units[:, 1].sum())
            row[f"{key}_interval"] = middle(changed / words).tolist()
    return row


def _curve(
    rounds: Sequence[Round], errors: Sequence[Mapping[int, list[int]]], corpus_words: int
) -> Curve | None:
    """From what was known when the last of `rounds` ended."""
    recent = [each for each in rounds if each.number in rounds[-1].parsed]
    older = [each for each in recent[:-2] if each.words >= _OLDEST * recent[-1].words]
    models = [*older, *recent[-2:]]
    if len({each.words for each in models}) < 2:
        return None
    trials = []
    for round, by_model in zip(rounds, errors, strict=False):
        numbers, at_random = [m.number for m in models if m.number in by_model], round.at_random()
        chosen = sorted(set(range(len(round.corrected))) - set(at_random))
        # The last of the models chose those sentences for its own errors.
        for places, tried, typical in ((at_random, numbers, True), (chosen, numbers[:-1], False)):
            if places and tried:
                counts = np.array([by_model[number] for number in tried], float).T[places]
                trials.append(Trial(round.sizes(places), counts, typical))
    compared = sum(each.words.sum() for each in trials if each.errors.shape[1] > 1)
    if compared < _LEAST_WORDS or not any(each.typical for each in trials):
        return None
    curve = fit_curve(trials, [each.words for each in models], rounds[-1].words)
    if not any(each.chosen for each in rounds):
        return curve
    batches = [
        Trial(
            round.sizes(range(len(round.corrected))), np.array([by_model[before.number]], float).T
        )
        for before, round, by_model in zip(rounds, rounds[1:], errors[1:], strict=False)
    ]
    corrected = min(rounds[-1].words / max(corpus_words, 1), 1)
    return curve.including(corrected, batches, [each.words for each in rounds[:-1]])


def _signal(round: Round, curve: Curve | None, worth: float, last_las: float | None) -> Json:
    row: Json = {"round": round.number, "words": round.words, "signal": EARLY, "las": round.las}
    if round.las is not None and last_las is not None:
        row["forgone"] = last_las - round.las
    if curve is None:
        return row
    row["next_words"] = int(round.sizes(range(len(round.corrected))).sum())
    for key, samples in (
        ("accuracy", 1 - curve.error),
        ("gain", curve.next_gain(row["next_words"])),
        ("yield", curve.gain(1000)),
        ("doubling", curve.gain(round.words)),
    ):
        row[key], row[f"{key}_interval"] = estimate(samples)
    row["chance_of_plateau"] = chance = float((curve.gain(1000)[1:] < worth / 100).mean())
    slow = row["yield"] < worth / 100
    row["signal"] = (PLATEAU if chance >= _SURE else LEVELLING) if slow else IMPROVING
    return row


def _advice(now: Json, cost: Json, worth: float) -> list[str]:
    if now["signal"] == EARLY:
        return [
            f"It is too early to say. The signal needs {_LEAST_WORDS} corrected words on which two "
            "earlier models can be compared, and some that were drawn at random."
        ]

    def points(key: str) -> str:
        gain, low, high = (cell_text(x, "precise") for x in (now[key], *now[f"{key}_interval"]))
        return f"{gain} points (95% interval {low} to {high})"

    verdict = {
        IMPROVING: "The parser is still improving.",
        LEVELLING: "The parser seems to be levelling off; another round would tell.",
        PLATEAU: "The parser is on a plateau: further rounds add treebank, but little accuracy.",
    }[now["signal"]]
    time = f" and about {cost['minutes']:,.0f} minutes" if cost["minutes"] else ""
    return [
        f"{verdict} By how earlier models fare on later batches, 1,000 more words would buy "
        f"{points('yield')}. They count as worth it at {worth:g} points, which "
        f"{1 - now['chance_of_plateau']:.0%} of the resamples reach.",
        f"One more round of {now['next_words']:,} words{time} would add {points('gain')}, with the "
        f"luck of training. Doubling the treebank would add {points('doubling')}.",
        "Models are compared on the same sentences, so harder, actively chosen batches do not look "
        "like a worse model. This is advice: Emenda never ends a project.",
    ]


def _tables(result: Analysis, costs: Sequence[Json], signals: Sequence[Json]) -> None:
    round, words = Column("round", "Round", "count"), Column("words", "Words so far", "count")
    result.table(
        "rounds",
        "The cost of each round",
        [
            round,
            Column("sentences", "Sentences", "count"),
            Column("chosen", "Actively chosen", "count"),
            Column("batch_words", "Words", "count"),
            words,
            Column("minutes", "Minutes", "decimal"),
            Column("minutes_a_sentence", "Minutes a sentence", "ratio"),
            Column("rate", "Correction rate %", "percent"),
            Column("rate_interval", "95% interval", "percent"),
            Column("random_rate", "Of those drawn at random %", "percent"),
        ],
        costs,
        "Minutes are active time in the editor. The correction rate is the share of words whose "
        "head or relation was changed.",
    )
    result.table(
        "signals",
        "The stop signal after each round",
        [
            *(round, words, Column("signal", "Signal")),
            Column("yield", "Gain from 1,000 words", "points"),
            Column("gain", "Gain from one more round", "points"),
            Column("gain_interval", "95% interval", "points"),
            Column("las", "LAS on gold", "percent"),
            Column("forgone", "LAS forgone by stopping", "points"),
        ],
        signals,
        "Each signal uses only the corrections made by then, and no gold. Gains are forecasts, in "
        "points of the words whose head and relation are right.",
    )
