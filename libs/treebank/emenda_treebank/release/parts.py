"""Divides a treebank into train, dev and test, so that a sentence stays where it is as it grows."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

TRAIN, DEV, TEST = PARTS = ("train", "dev", "test")
MODEL, IMPORTED, BY_HAND = "model", "imported", "by hand"
ENOUGH_DOCUMENTS = 30
BLOCK = 5
FEWEST_SENTENCES = 50


@dataclass(frozen=True, slots=True)
class Document:
    place: int
    """Of its first sentence."""
    comments: Sequence[str]


@dataclass(frozen=True, slots=True)
class Source:
    """A corrected or gold sentence, as its corpus has it."""

    conllu: str
    place: int
    """In the order of import, which nothing later shifts."""
    document: Document
    gold: bool
    origin: str
    """`MODEL` if a model's pre-annotation was corrected, or else `IMPORTED` or `BY_HAND`."""
    annotators: Sequence[str]


def divide(sources: Sequence[Source], documents: int) -> tuple[list[str], str]:
    """Each sentence's part, and the method in words.

    `documents` counts those without any annotation too, so correcting more changes no method.
    """
    whole, gold = documents >= ENOUGH_DOCUMENTS, any(each.gold for each in sources)
    by_tenth = {4: DEV, 9: TRAIN if gold else TEST}
    parts = [TEST if each.gold else by_tenth.get(_tenth(each, whole), TRAIN) for each in sources]
    unit = "documents, each of them whole" if whole else f"runs of {BLOCK} neighbouring sentences"
    if not gold:
        if len(sources) < FEWEST_SENTENCES or not {TRAIN, TEST} <= set(parts):
            return [TEST] * len(
                sources
            ), "The treebank is too small to divide, so all of it is test data."
        return parts, f"Dev and test each take about a tenth of the {unit}."
    method = "The test data is the project's gold set, which its models were not trained on."
    if TRAIN not in parts:
        return [TEST if each.gold else TRAIN for each in sources], method
    if DEV in parts:
        method += f" Of the rest, dev takes about a tenth of the {unit}."
    return parts, method


def _tenth(source: Source, whole: bool) -> int:
    if whole:
        return int(hashlib.sha256(b"%d" % source.document.place).hexdigest(), 16) % 10
    return (source.place - 1) // BLOCK % 10
