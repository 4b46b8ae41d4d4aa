"""Hits in their context, for people and for spreadsheets."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from emenda_treebank.search.metadata import DOCUMENT, STATUS, Stretch
from emenda_treebank.search.queries import Found
from emenda_treebank.sentence import Row, Sentence

CONTEXT_WORDS = 12
SHOWN_CELLS = ("form", "lemma", "upos", "xpos", "feats", "deprel")


class Node(NamedTuple):
    name: str
    id: int
    """0 for the anchor."""
    form: str
    start: int
    """Where its form begins in the line, in characters, or -1 if it is not shown."""


class Hit(NamedTuple):
    """Its line is `left`, `keyword` and `right`, which have their own spaces."""

    sent_id: str
    document: str
    status: str
    left: str
    keyword: str
    right: str
    nodes: list[Node]


def hits_of(found: Found, names: Sequence[str], chosen: slice) -> Iterator[Hit]:
    """The keyword is the first-named node that is a word. Without nodes, all is `right`."""
    stretch, words = found.stretch, found.stretch.words
    sentences, matches = found.matches.sentences[chosen], found.matches.rows[chosen]
    if not len(sentences):
        return
    forms, spaced = words.written("form").cells(slice(None)), _spaced(stretch)
    for sentence, rows in zip(sentences.tolist(), matches.tolist(), strict=True):
        anchor = int(words.starts[sentence])
        end = anchor + int(words.lengths[sentence]) + 1
        middle = next((row for row in rows if row != anchor), anchor)
        reach = CONTEXT_WORDS if names else end
        first, last = max(anchor + 1, middle - reach), min(end, middle + reach + 1)
        before = "… " * (first > anchor + 1)
        starts = {
            row: len(before + "".join(spaced[first:row])) for row in rows if first <= row < last
        }
        after = spaced[middle][len(forms[middle]) :] + "".join(spaced[middle + 1 : last])
        yield Hit(
            Sentence(words.comments[sentence].split("\n"), ()).sent_id or "",
            stretch.documents[sentence],
            stretch.statuses[sentence],
            before + "".join(spaced[first:middle]),
            forms[middle],
            after.strip(" " if middle == anchor else "").rstrip(" ") + " …" * (last < end),
            [
                Node(name, row - anchor, forms[row], starts.get(row, -1))
                for name, row in zip(names, rows, strict=True)
            ],
        )


def hit_rows(
    results: Iterable[Found], names: Sequence[str], keys: Sequence[str]
) -> Iterator[Sequence[object]]:
    """A header, and a row for every hit with its nodes' cells and the metadata of `keys`."""
    cells = [f"{name}.{cell}" for name in names for cell in ("id", *SHOWN_CELLS)]
    yield ["sent_id", DOCUMENT, STATUS, "left", "keyword", "right", *cells, *keys]
    for found in results:
        words, (sentences, rows, _) = found.stretch.words, found.matches
        if not len(sentences):
            continue
        columns: list[Sequence[object]] = []
        for own in rows.T:
            columns += [
                words.ids[own].tolist(),
                *(words.written(c).cells(own) for c in SHOWN_CELLS),
            ]
        columns += [found.stretch.metadata(key).cells(sentences) for key in keys]
        for hit, *rest in zip(hits_of(found, names, slice(None)), *columns, strict=True):
            yield [*hit[:3], hit.left.strip(), hit.keyword, hit.right.strip(), *rest]


def _spaced(stretch: Stretch) -> list[str]:
    """Each word's form, with the space after it."""
    forms, misc = stretch.words.written("form"), stretch.words.written("misc")
    spaces = np.array([Row("", "", misc=each).space_after for each in misc.values])[misc.codes]
    pairs = zip(forms.cells(slice(None)), spaces.tolist(), strict=True)
    return [form + " " * space for form, space in pairs]
