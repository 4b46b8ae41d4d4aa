"""What is known of each sentence: its status, its document, and that document's metadata."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from emenda_treebank.labels import plain
from emenda_treebank.provenance import begins_document, document_comments
from emenda_treebank.raw.cells import as_id
from emenda_treebank.search.columns import Column, Words
from emenda_treebank.search.dates import DATE, PERIODS, Period, period_of
from emenda_treebank.sentence import Sentence, compose, key_of

STATUS, DOCUMENT = "status", "document"
OWN_KEYS = (STATUS, DOCUMENT, "sent_id", "text")
"""No document's metadata takes the place of these."""

Metadata = Mapping[str, Mapping[str, str]]
"""Each document's values by their keys, under its ID as `as_id` spells it."""


@lru_cache(10_000)
def metadata_key(name: str) -> str:
    """As a request names it: `Place of issue` is `place_of_issue`."""
    return plain(name.removeprefix("meta::")).replace(" ", "_")


class Opening(NamedTuple):
    """Where a document begins among some sentences, or says more of itself."""

    sentence: int
    document: str | None
    """None if the document goes on."""
    values: dict[str, str]


def opening_at(place: int, comments: Sequence[str]) -> list[Opening]:
    """One or none. A document without an ID takes its first sentence's."""
    if not (own := document_comments(comments)):
        return []
    pairs = {key_of(each): compose(each.partition("=")[2].strip()) for each in own}
    values = {metadata_key(k): v for k, v in pairs.items() if k.startswith("meta::") and v}
    document = None
    if begins_document(own):
        document = pairs.get("newdoc id") or pairs.get("newdoc") or Sentence(comments, ()).sent_id
    return [Opening(place, document, values)]


class Documents:
    """Follows the documents through a corpus's tables, in their order."""

    def __init__(self, joined: Metadata) -> None:
        self._joined = joined
        self._current = ""
        self.written: dict[str, dict[str, str]] = {}
        """Each document so far, with what its comments say."""

    def follow(self, openings: Iterable[Opening], sentences: int) -> Column:
        """The document of each of the next sentences."""
        names, starts = [self._current], [0]
        for place, document, values in openings:
            if document is not None:
                self._current = document
                names.append(document)
                starts.append(place)
            self.written[self._current] = values | self.written.get(self._current, {})
        return Column(np.repeat(np.arange(len(names)), np.diff([*starts, sentences])), names)

    def values(self, document: str) -> dict[str, str]:
        """A joined table's come before the comments', and so does its year before their date."""
        joined = self._joined.get(as_id(document), {})
        dated = {DATE: date} if (date := date_in(joined)) else {}
        return {**self.written.get(document, {}), **joined, **dated}

    def value(self, document: str, key: str) -> str:
        values = self.values(document)
        if key in (DATE, *PERIODS) and (period := period_of(date_in(values))):
            return _spelled(period, key)
        return values.get(key, "")

    def keys(self) -> list[str]:
        """Of all the documents so far."""
        keys = dict.fromkeys(key for document in self.written for key in self.values(document))
        if DATE in keys or "year" in keys:
            keys = dict.fromkeys((DATE, *PERIODS)) | keys
        return [key for key in keys if key not in OWN_KEYS]


def date_in(values: Mapping[str, str]) -> str:
    return values.get(DATE) or values.get("year", "")


@lru_cache(50_000)
def _spelled(period: Period, key: str) -> str:
    return str(period) if key == DATE else period.within(key)


@dataclass(frozen=True)
class Stretch:
    """Consecutive sentences, ready to be searched."""

    words: Words
    statuses: Column
    documents: Column
    known: Documents

    def metadata(self, key: str) -> Column:
        """Each sentence's value: its document's, or else that of its own comment."""
        if key in (STATUS, DOCUMENT):
            return self.statuses if key == STATUS else self.documents
        name = r"[ _.-]".join(map(re.escape, key.split("_")))
        comment = re.compile(rf"^#[ \t]*{name}[ \t]*=(.*)", re.MULTILINE | re.IGNORECASE)
        own = Column(np.zeros(len(self.words.starts), np.int32), [""])
        if key not in OWN_KEYS:
            own = self.documents.mapped(lambda document: self.known.value(document, key))
        if all(own.values):
            return own
        found = map(comment.search, self.words.comments)
        return own.otherwise(
            Column.of([compose(each[1].strip()) if each else "" for each in found])
        )
