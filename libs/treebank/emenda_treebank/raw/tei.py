"""Reads TEI XML as documents and passages, with its editorial elements in Leiden's brackets."""

from collections import deque
from collections.abc import Collection, Generator, Iterator
from itertools import islice
from typing import IO

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.raw.cells import one_line
from emenda_treebank.raw.editorial import EDITORIAL, add_gap
from emenda_treebank.raw.passages import (
    GAP,
    MAX_PASSAGE,
    TOO_LONG,
    Document,
    Edit,
    Passage,
    Remark,
    Word,
)
from emenda_treebank.raw.tei_header import read_metadata
from emenda_treebank.raw.xml_events import Event, content, read_events
from emenda_treebank.reader import id_prefix
from emenda_treebank.text_settings import TextSettings

_Parts = Iterator[Document | Passage]

_TEXTS = {"TEI", "TEI.2"}
_CORPORA = {"teiCorpus", "teiCorpus.2"}
_BLOCKS = {
    *("text", "front", "body", "back", "div", *(f"div{n}" for n in range(1, 8))),
    *("p", "ab", "head", "lg", "item", "row", "sp", "speaker", "stage", "u", "note"),
    *("opener", "closer", "salute", "signed", "dateline", "byline", "trailer", "postscript"),
}
_SPACED = {"l", "cell", "label", "space"}
_BREAKS = {"lb", "cb", "pb", "gb"}
_KEPT = {
    "supplied": ("[", "]", "Supplied"),
    "ex": ("(", ")", "Expanded"),
    "add": ("\\", "/", "Added"),
    "unclear": ("", "", "Unclear"),
    "expan": ("", "", "Expanded"),
}
_LEFT_OUT = {"del": ("⟦", "⟧"), "surplus": ("{", "}")}
_HYPHENS = "-‐\u00ad¬=⸗"
_MOST_IN_CHOICE = 100_000


def read_passages(file: IO[bytes], source: str, notes: Notes, settings: TextSettings) -> _Parts:
    events = read_events(file, source)
    root = next(events)
    if root.value not in _TEXTS | _CORPORA:
        cause = f"this is XML but not TEI: it begins with <{root.value}>, not <TEI> or <teiCorpus>."
        raise InputError.at(source, root.line, cause)
    yield from _Reader(source, notes, settings).frame(root, events, {})
    deque(events, maxlen=0)  # what follows the root may be a fault


class _Reader:
    """Each method that takes an element's start reads on through its end."""

    def __init__(self, source: str, notes: Notes, settings: TextSettings) -> None:
        self._source = source
        self._notes = notes
        self._settings = settings
        self._passage = Passage()
        self._document = Document("", {})
        self._documents = 0
        self._joining = False
        self._within: list[str] = []

    def frame(self, start: Event, events: Iterator[Event], metadata: dict[str, str]) -> _Parts:
        """A corpus or a document: its header, and the texts or documents in it."""
        has_text = False
        while (event := next(events)).kind != "end":
            if event.kind == "text":
                continue
            has_text |= event.value in {"text", *_TEXTS, *_CORPORA}
            if event.value == "teiHeader":
                metadata = metadata | read_metadata(content(events))
            elif event.value in _TEXTS | _CORPORA:
                yield from self.frame(event, events, metadata)
            elif event.value == "text":
                self._document = self._named(start, metadata)
                yield self._document
                yield from self._element(event, events)
            else:
                self._skip(event, events)
        if not has_text:
            self._notes.add(self._source, start.line, f"<{start.value}> has no <text>")

    def _named(self, start: Event, metadata: dict[str, str]) -> Document:
        self._documents += 1
        made = id_prefix(self._source) + f"-{self._documents}" * (self._documents > 1)
        return Document(_id_of(start) or made, metadata)

    def _element(self, start: Event, events: Iterator[Event]) -> _Parts:
        name, tei = start.value, self._settings.tei
        abbreviation_mark = name == "am" and "expan" in self._within
        if _is_one_of(start, tei.skip) or name == "include" or abbreviation_mark:
            self._skip(start, events)
        elif name in ("choice", "app"):
            yield from self._choice(start, events)
        elif name in _BREAKS or (name == "milestone" and "break" in start.attributes):
            self._break(start)
            self._skip(start, events)
        elif name == "gap":
            at, (end,) = self._passage.length, deque(content(events), maxlen=1)
            self._write(GAP, start, end.end)
            add_gap(self._passage, at, self._passage.length)
        elif name in _LEFT_OUT and "restore" not in self._within:
            yield from self._left_out(start, events)
        elif name == "s" or name in _BLOCKS or _is_one_of(start, tei.documents):
            yield from self._block(start, events)
        else:
            yield from self._inline(start, events)

    def _children(
        self, start: Event, events: Iterator[Event]
    ) -> Generator[Document | Passage, None, Event]:
        """Returns the element's end."""
        self._within.append(start.value)
        while (event := next(events)).kind != "end":
            if event.kind == "start":
                yield from self._element(event, events)
            elif start.value != "subst" or event.value.strip():
                self._write(event.value, event)
        self._within.pop()
        return event

    def _block(self, start: Event, events: Iterator[Event]) -> _Parts:
        if not {"s", "w", *_LEFT_OUT}.isdisjoint(self._within):
            yield from self._children(start, events)
            return
        sentence, document = start.value == "s", _is_one_of(start, self._settings.tei.documents)
        yield self._finish(paragraph=not sentence)
        if document:
            named = {key: start.attributes.get(key, "") for key in ("type", "n")}
            yield self._named(start, {**self._document.metadata, **named})
        if sentence:
            self._passage.is_sentence, self._passage.sent_id = True, _id_of(start)
        yield from self._children(start, events)
        yield self._finish(paragraph=not sentence)

    def _finish(self, *, paragraph: bool) -> Passage:
        done, self._passage = self._passage, Passage(begins_paragraph=paragraph)
        self._joining = False
        return done

    def _inline(self, start: Event, events: Iterator[Event]) -> _Parts:
        name, passage = start.value, self._passage
        opening, closing, kind = _KEPT.get(name, ("", "", ""))
        self._write(" " * (name in _SPACED), start)
        self._mark(opening, start, opens=True)
        at = passage.length
        end = yield from self._children(start, events)
        if passage is not self._passage:  # it held whole paragraphs, so only the last is at hand
            passage, at = self._passage, 0
        if kind:
            passage.remarks.append(Remark(at, passage.length, EDITORIAL, kind))
        if (
            name in ("w", "pc")
            and "w" not in self._within
            and start.attributes.get("force") != "weak"
        ):
            lemma, tag = (start.attributes.get(key, "") for key in ("lemma", "pos"))
            passage.words.append(Word(at, passage.length, lemma, tag))
        self._mark(closing, end)
        self._write(" " * (name in _SPACED), end)

    def _left_out(self, start: Event, events: Iterator[Event]) -> _Parts:
        opening, closing = _LEFT_OUT[start.value]
        at, joining = self._passage.length, self._joining
        self._write(opening, start)
        end = yield from self._children(start, events)
        self._write(closing, end)
        self._passage.edits.append(Edit(at, self._passage.length))
        self._joining = joining

    def _choice(self, start: Event, events: Iterator[Event]) -> _Parts:
        """Take one reading, and keep the others in MISC."""
        held = list(islice(content(events), _MOST_IN_CHOICE + 1))
        if len(held) > _MOST_IN_CHOICE:
            cause = f"<{start.value}> holds more than {_MOST_IN_CHOICE:,} tags and lines."
            raise InputError.at(self._source, start.line, cause)
        inner, tei = iter(held), self._settings.tei
        readings = [
            [event, *content(inner)]
            for event in inner
            if event.kind == "start" and event.value != "rdgGrp"
        ]
        readings = [each for each in readings if not _is_one_of(each[0], [*tei.skip, "wit"])]
        if not readings:
            return
        ranks = {name: rank for rank, name in enumerate(tei.prefer)}
        chosen = min(readings, key=lambda each: ranks.get(each[0].value, len(ranks)))
        passage, at = self._passage, self._passage.length
        yield from self._element(chosen[0], iter(chosen[1:]))
        for other in readings:
            text = one_line("".join(event.value for event in other if event.kind == "text"))
            if other is not chosen and text and passage is self._passage:
                name = f"Tei{other[0].value.capitalize()}"
                passage.remarks.append(Remark(at, passage.length, name, text[:200]))

    def _break(self, event: Event) -> None:
        """`break="no"` joins the letters on both sides, whatever space stands between."""
        passage = self._passage
        if event.attributes.get("break") == "no" or "w" in self._within:
            kept = passage.unspaced_end(_HYPHENS)
            if kept < passage.length:
                passage.edits.append(Edit(kept, passage.length))
            self._mark("|", event)
            self._joining = True
        else:
            self._write("\n", event)
        if event.value == "pb" and (number := event.attributes.get("n")):
            passage.folios.append((passage.length, number))

    def _mark(self, mark: str, event: Event, *, opens: bool = False) -> None:
        if mark:
            at = self._passage.length
            self._passage.write(mark, event.start, event.end, event.line)
            self._passage.edits.append(Edit(at, at + len(mark), opens=opens))

    def _write(self, text: str, event: Event, end: int | None = None) -> None:
        start = event.start
        if self._joining and text:
            start, text = start + len(text) - len(text.lstrip()), text.lstrip()
            self._joining = not text
        self._passage.write(text, start, end or event.end, event.line)
        if self._passage.length > MAX_PASSAGE:
            raise InputError.at(self._source, event.line, TOO_LONG)

    def _skip(self, start: Event, events: Iterator[Event]) -> None:
        words = sum(event.kind == "text" and not event.value.isspace() for event in content(events))
        if start.value == "include":
            self._notes.add(
                self._source, start.line, "did not follow <xi:include>: import its file"
            )
        elif words and start.value != "am":
            self._notes.add(self._source, start.line, f"left out the text of <{start.value}>")


def _is_one_of(start: Event, names: Collection[str]) -> bool:
    return start.value in names or f"{start.value}:{start.attributes.get('type')}" in names


def _id_of(start: Event) -> str | None:
    return start.attributes.get("xml:id") or start.attributes.get("id")
