"""The corrected words that models which never saw them confidently annotate otherwise."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from emenda_treebank.analysis.parses import TITLES, Parse, said
from emenda_treebank.analysis.result import Analysis, Column, in_context
from emenda_treebank.sentence import COLUMNS, MISSING, Row, Sentence

QUEUED = 0.05
"""The share of the words that the queue holds at most."""


class _Word(NamedTuple):
    sentence: Sentence
    place: int
    given: Row
    predicted: Row
    confidence: Sequence[float]


def review_queue(
    corrected: Sequence[Sentence], parse: Parse, rechecked: Collection[str | None] = ()
) -> Analysis:
    """`parse` may be older than the corrections. What has been `rechecked` is not queued again."""
    by_id = {each.sent_id: (each, sure) for each, sure in zip(*parse, strict=True)}
    words = []
    for sentence in corrected:
        parsed, confidence = by_id.get(sentence.sent_id, (None, ()))
        if parsed and [w.form for w in parsed.words] == [w.form for w in sentence.words]:
            both = zip(sentence.words, parsed.words, confidence, strict=True)
            words += [_Word(sentence, place, *row) for place, row in enumerate(both)]
    disputes: dict[int, tuple[tuple[float, float], str]] = {}
    for column in ("upos", "head", "deprel"):
        for at, weight in _disputes(words, column).items():
            disputes[at] = max((weight, column), disputes.get(at, (weight, column)))
    ranked = sorted(disputes.items(), key=lambda item: item[1], reverse=True)
    ranked = ranked[: max(int(QUEUED * len(words)), 20)]
    rows = [
        {
            "sent_id": word.sentence.sent_id,
            "word": word.place + 1,
            "context": in_context(word.sentence, word.place),
            "column": TITLES[column],
            "annotated": said(word.sentence, word.given, column),
            "predicted": said(word.sentence, word.predicted, column),
            "agreement": agreement,
        }
        for at, ((agreement, _), column) in ranked
        if (word := words[at]).sentence.sent_id not in rechecked
    ]
    result = Analysis("Review queue", figures={"words": len(words), "queued": len(rows)})
    result.findings.append(
        f"Cross-validated models dispute the tag, head or relation of {len(disputes):,} of "
        f"{len(words):,} corrected words. The queue has {len(rows):,}, the likeliest slips first. "
        "A sentence leaves it when it is accepted again in the editor."
    )
    result.table(
        "queue",
        "Words to look at again",
        [
            *(Column("sent_id", "Sentence", "sentence"), Column("context", "Word")),
            *(Column("column", "In"), Column("annotated", "Annotated")),
            *(Column("predicted", "The model says"), Column("agreement", "Sure %", "percent")),
        ],
        rows,
        "“Sure” is how often the annotators agree with the model where it is this confident.",
    )
    return result


def _disputes(words: Sequence[_Word], column: str) -> dict[int, tuple[float, float]]:
    """Each with the model's confidence, calibrated so that columns can be compared, and raw."""
    from scipy.optimize import isotonic_regression  # slow to import

    index = COLUMNS.index(column)
    judged = sorted(
        (word.confidence[index], getattr(word.given, column) == getattr(word.predicted, column), at)
        for at, word in enumerate(words)
        if getattr(word.given, column) != MISSING
        and (column != "deprel" or word.given.head == word.predicted.head)
    )
    if not judged:
        return {}
    confidence, agrees, _ = np.array(judged).T
    _, level, sizes = np.unique(confidence, return_inverse=True, return_counts=True)
    calibrated = isotonic_regression(np.bincount(level, agrees) / sizes, weights=sizes).x[level]
    return {
        at: (sure, raw)
        for (raw, agreed, at), sure in zip(judged, calibrated.tolist(), strict=True)
        if not agreed
    }
