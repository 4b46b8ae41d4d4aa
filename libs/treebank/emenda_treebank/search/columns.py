"""Sentences as columns of numbers, which NumPy can search."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emenda_treebank.labels import read_features
from emenda_treebank.sentence import MISSING, Row, compose, split_comments

Numbers = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]

CELLS = ("form", "lemma", "upos", "xpos", "feats", "deprel", "misc")
IN_MISC = "__MISC__"
"""Before a feature's name, it looks in MISC only."""

_ANCHOR = "0" + "\t" * 9 + "\n"
_NOT_A_WORD = re.compile(r"\n[0-9]+[-.][^\n]*")


@dataclass(frozen=True)
class Column:
    """Each row's value, as a place in `values`. An absent value is the empty string."""

    codes: Numbers
    values: Sequence[str]

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Column":
        places = {value: place for place, value in enumerate(dict.fromkeys(cells))}
        return cls(np.fromiter(map(places.__getitem__, cells), np.int32, len(cells)), list(places))

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def mapped(self, change: Callable[[str], str]) -> "Column":
        changed = Column.of([change(value) for value in self.values])
        return Column(changed.codes[self.codes], changed.values)

    def otherwise(self, other: "Column") -> "Column":
        """With the other's value wherever this has none."""
        present = np.array([value != "" for value in self.values])[self.codes]
        codes = np.where(present, self.codes, other.codes + len(self.values))
        return Column(codes, [*self.values, *other.values])

    def cells(self, rows: Numbers | slice) -> list[str]:
        return list(map(self.values.__getitem__, self.codes[rows].tolist()))


@dataclass(frozen=True)
class Table:
    """A row for each word, and before each sentence one for its anchor, the head of its root."""

    numbers: Numbers
    """[column, row]: a code for each of `CELLS`, the word's ID, and its head's or -1."""
    texts: Sequence[str]
    """The values of each of `CELLS`, then each sentence's comments, with nulls between them. As
    single strings they would take several times the memory."""

    @classmethod
    def of(cls, blocks: Iterable[str]) -> "Table":
        """From one or more sentences as `Sentence.to_conllu` writes them."""
        comments, lines = [], []
        for block in blocks:
            own, rows = split_comments(block)
            comments.append("\n".join(own))
            lines += [_ANCHOR, rows[:-1]]
        cells = _NOT_A_WORD.sub("", "".join(lines))[:-1].replace("\n", "\t").split("\t")
        columns = {name: Column.of(cells[place::10]) for place, name in enumerate(Row._fields)}
        numbers = [columns[name].codes for name in CELLS]
        for column in (columns["id"], columns["head"]):
            parsed = [int(each) if each.isdecimal() else -1 for each in column.values]
            numbers.append(np.array(parsed, np.int32)[column.codes])
        texts = [*(columns[name].values for name in CELLS), comments]
        return cls(np.stack(numbers), ["\0".join(each) for each in texts])

    def to_bytes(self) -> bytes:
        texts = json.dumps(self.texts, ensure_ascii=False).encode()
        return texts + b"\n" + self.numbers.astype("<i4").tobytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Table":
        texts, _, numbers = content.partition(b"\n")
        return cls(np.frombuffer(numbers, "<i4").reshape(len(CELLS) + 2, -1), json.loads(texts))


class Words:
    """A table while it is searched. What is worked out from it lasts only as long as this does."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._features: dict[str, Column] = {}
        self.ids: Numbers = table.numbers[-2]
        self.starts: Numbers = np.flatnonzero(self.ids == 0)
        """The row of each sentence's anchor."""
        self.lengths: Numbers = np.diff(self.starts, append=len(self.ids)) - 1

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def sentences(self) -> Numbers:
        return np.repeat(np.arange(len(self.starts)), self.lengths + 1)

    @cached_property
    def heads(self) -> Numbers:
        """The row of each row's head, or -1."""
        own = self.table.numbers[-1]
        return np.where(own < 0, -1, np.arange(len(own)) - self.ids + own)

    @cached_property
    def comments(self) -> list[str]:
        return self.table.texts[-1].split("\0")

    def written(self, cell: str) -> Column:
        """One of `CELLS`, as it stands in the sentences."""
        place = CELLS.index(cell)
        return Column(self.table.numbers[place], self.table.texts[place].split("\0"))

    def feature(self, name: str) -> Column:
        """A column, a part of the relation, or an item of FEATS or else of MISC. Composed."""
        if name not in self._features:
            self._features[name] = self._feature(name)
        return self._features[name]

    def feature_names(self) -> set[str]:
        """Of FEATS, as a request writes them."""
        items = set(self.table.texts[CELLS.index("feats")].replace("\0", "|").split("|"))
        names = read_features("|".join(items))
        return {name.replace("[", "__").removesuffix("]") for name in names}

    def _feature(self, name: str) -> Column:
        if name in CELLS:
            column = self.written(name)
            values = list(column.values)
            if name != "form" and MISSING in values:
                values[values.index(MISSING)] = ""
            return Column(column.codes, compose("\0".join(values)).split("\0"))
        if name in ("1", "2"):
            part = 0 if name == "1" else 2
            return self.feature("deprel").mapped(lambda label: label.partition(":")[part])
        key, column = item_name(name), Column(np.zeros(len(self), np.int32), [""])
        for cell in ("misc",) if name.startswith(IN_MISC) else ("misc", "feats"):
            if f"{key}=" in self.table.texts[CELLS.index(cell)]:
                own = self.feature(cell).mapped(lambda items: read_features(items).get(key, ""))
                column = own.otherwise(column)
        return column


def item_name(name: str) -> str:
    """As FEATS or MISC has it: Grew's `Number__psor` is `Number[psor]`."""
    return re.sub(r"(?<=.)__(\w+)$", r"[\1]", name.removeprefix(IN_MISC))
