"""XML as a stream of events with their places. It reads nothing but the file itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Literal
from xml.parsers import expat

from emenda_treebank.errors import InputError
from emenda_treebank.lines import read_placed_lines

MAX_DEPTH = 100
MAX_TAG = 2_000_000
MAX_ENTITY = 1000
MAX_EXPANSION = 10
"""How many times its own size a file may become when its entities are replaced."""

_CHUNK = 1 << 14
_NESTED_ENTITY = re.compile(r"&(?!#|(?:amp|lt|gt|quot|apos);)")


@dataclass(slots=True)
class Event:
    kind: Literal["start", "end", "text"]
    value: str
    """An element's name without its namespace, or the text."""
    line: int
    start: int
    end: int
    attributes: dict[str, str] = field(default_factory=dict)


def read_events(file: IO[bytes], source: str) -> Iterator[Event]:
    return _Stream(source).read(file)


def content(events: Iterator[Event]) -> Iterator[Event]:
    """After an element's start, its events up to and with its end."""
    depth = 1
    while depth:
        event = next(events)
        depth += (event.kind == "start") - (event.kind == "end")
        yield event


class _Stream:
    def __init__(self, source: str) -> None:
        self._source = source
        self._events: list[Event] = []
        self._open: list[tuple[str, int]] = []
        self._line_starts: dict[int, int] = {}
        self._first_line = 1
        self._unparsed = 0
        self._allowance = 100_000
        self._skipped_lines = 0
        self._unended: list[Event] = []
        self._parser = parser = expat.ParserCreate()
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_NEVER)
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = lambda text: self._add("text", text, {})
        parser.DefaultHandlerExpand = self._other
        parser.EntityDeclHandler = self._check_entity
        parser.ExternalEntityRefHandler = lambda name, *_: self._refuse_entity(name)
        parser.SkippedEntityHandler = self._refuse_entity

    def read(self, file: IO[bytes]) -> Iterator[Event]:
        waiting: list[str] = []
        size, begun = 0, False
        for number, offset, line in read_placed_lines(file, self._source):
            if not begun:  # editors leave space before the declaration, where XML allows none
                offset, line = offset + len(line) - len(line.lstrip()), line.lstrip()
                self._skipped_lines, begun = number - 1, bool(line)
            self._line_starts[number] = offset
            waiting.append(line)
            if (size := size + len(line)) > _CHUNK:
                yield from self._feed("".join(waiting))
                waiting, size = [], 0
        yield from self._feed("".join(waiting))
        self._parse("", final=True)
        yield from self._events

    def _feed(self, text: str) -> Iterator[Event]:
        for start in range(0, len(text), _CHUNK):
            self._parse(text[start : start + _CHUNK], final=False)
            # An event ends where the next begins, so the last ones wait.
            ready = len(self._events) - len(self._unended)
            yield from self._events[:ready]
            del self._events[:ready]
        for passed in range(self._first_line, self._line()):
            self._line_starts.pop(passed, None)
        self._first_line = self._line()

    def _parse(self, text: str, *, final: bool) -> None:
        self._allowance += MAX_EXPANSION * len(text)
        self._unparsed += len(text)
        if self._unparsed > MAX_TAG:
            raise self._fault(f"a tag or a comment is over {MAX_TAG:,} characters long.")
        try:
            self._parser.Parse(text, final)
        except expat.ExpatError as error:
            cause = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
            cause += f" at column {error.offset + 1}."
            if self._open:
                cause += " The open element is <{}>, from line {}.".format(*self._open[-1])
            raise InputError.at(self._source, error.lineno + self._skipped_lines, cause) from None

    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._skipped_lines

    def _place(self) -> int:
        self._unparsed = 0
        place = self._line_starts[self._line()] + self._parser.CurrentColumnNumber
        if self._unended and place > self._unended[-1].start:  # an entity's events share a place
            for event in self._unended:
                event.end = place
            self._unended = []
        elif len(self._unended) == 1 and self._unended[0].kind == "end":
            self._unended = []  # an empty element ends where its one tag does
        return place

    def _other(self, _: str) -> None:
        self._place()

    def _add(
        self, kind: Literal["start", "end", "text"], value: str, attributes: dict[str, str]
    ) -> None:
        self._allowance -= len(value) + sum(map(len, attributes.values()))
        if self._allowance < 0:
            raise self._fault(f"entities make the file over {MAX_EXPANSION} times its size.")
        place = self._place()
        self._events.append(Event(kind, value, self._line(), place, place, attributes))
        self._unended.append(self._events[-1])

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append((name, self._line()))
        if len(self._open) > MAX_DEPTH:
            raise self._fault(f"elements are nested more than {MAX_DEPTH} deep.")
        self._add("start", name.rpartition(":")[2], attributes)

    def _end(self, name: str) -> None:
        self._open.pop()
        self._add("end", name.rpartition(":")[2], {})

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value and not is_parameter and (len(value) > MAX_ENTITY or _NESTED_ENTITY.search(value)):
            cause = f"the entity {name} uses another or is over {MAX_ENTITY:,} characters long."
            raise self._fault(f"{cause} Write its text out.")

    def _refuse_entity(self, name: str | None, *_: object) -> int:
        cause = f"the entity &{name}; stands in another file, and no other file is read."
        raise self._fault(f"{cause} Write its text out.")

    def _fault(self, cause: str) -> InputError:
        return InputError.at(self._source, self._line(), cause)
