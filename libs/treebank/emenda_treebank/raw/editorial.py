"""Finds a transcription's editorial marks, as a corpus has declared them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import regex

from emenda_treebank.errors import Notes
from emenda_treebank.raw.passages import GAP, Edit, Passage, Remark
from emenda_treebank.text_settings import EditorialSettings

EDITORIAL = "Editorial"

# No text holds the first, and the second counts as space. They hide what is already edited.
_REMOVED, _LOST = "\0", "\1"
_DOTS = r"[.…·](?: ?[.…·]){0,200}+"
_NOTHING_LEGIBLE = regex.compile(r"[\s.…·_—–-]+")
_BRACKET_IN_WORD = regex.compile(r"[(\[](?<=\p{L}.)\p{L}|[)\]](?<=\p{L}.)\p{L}")
_DEEPEST = 20


class _Pair(NamedTuple):
    kind: str
    opening: str
    closing: str


class Editor:
    def __init__(self, settings: EditorialSettings, source: str, notes: Notes) -> None:
        self._note = partial(notes.add, source)
        pairs = [
            _Pair(kind, *(side.strip() for side in mark.split("*")))
            for kind, marks in (
                ("Folio", settings.folios),
                ("Deleted", settings.deleted),
                ("Supplied", settings.supplied),
                ("Expanded", settings.expanded),
                ("Added", settings.added),
            )
            for mark in marks
        ]
        self._pairs = sorted(pairs, key=lambda pair: -len(pair.opening))
        self._line_marks = sorted(settings.line_marks, key=len, reverse=True)
        gaps = [
            _DOTS.join(map(regex.escape, regex.split(r"[.…](?: ?[.…])+|…", gap)))
            if regex.search(r"[^.… ]", gap)
            else r"\.{3,}+|…++"
            for gap in settings.gaps
        ]
        self._gap = regex.compile("|".join(gaps)) if gaps else None
        marks = [*(side for pair in pairs for side in pair[1:]), *settings.line_marks]
        self._mark = regex.compile(_any_of(marks)) if marks else None
        self._broken = (
            regex.compile(
                rf"(?<=[\p{{L}}\p{{M}}{_REMOVED}{_LOST}])(?:{_any_of(settings.broken_words)})"
                rf"[ \t{_REMOVED}]*+\n[\s{_REMOVED}]*+"
            )
            if settings.broken_words
            else None
        )

    def mark_up(self, passage: Passage) -> None:
        """Add the edits, remarks and folios that the passage's marks stand for."""
        if self._gap:
            for match in self._gap.finditer(_unedited(passage)):
                add_gap(passage, *match.span())
        if self._mark:
            self._brackets(passage, self._mark)
        if self._broken:
            for match in self._broken.finditer(_unedited(passage)):
                for part in regex.finditer(f"[^{_REMOVED}]+", match[0]):
                    start, end = (match.start() + place for place in part.span())
                    passage.edits.append(Edit(start, end))
        if found := _BRACKET_IN_WORD.search(_unedited(passage)):
            advice = "a bracket inside a word: if it is the editor's, declare it in text.editorial"
            self._note(passage.line(found.start()), advice)

    def _brackets(self, passage: Passage, mark: regex.Pattern[str]) -> None:
        text = _unedited(passage)
        opened: list[tuple[_Pair, int]] = []
        position = 0

        def stray(at: int) -> None:
            self._note(passage.line(at), "an editorial mark has no partner: kept it as text")

        while found := mark.search(text, position):
            at = found.start()
            here = partial(_stands_at, text, at)
            if (depth := _closed(opened, here)) is not None:
                (pair, start), *unclosed = opened[depth:]
                del opened[depth:]
                for _, place in unclosed:
                    stray(place)
                position = at + len(pair.closing)
                _enclose(passage, text, pair, start, position)
            elif opener := next((each for each in self._pairs if here(each.opening)), None):
                opened.append((opener, at))
                position = at + len(opener.opening)
                if len(opened) > _DEEPEST:
                    stray(opened.pop(0)[1])
            else:
                position = found.end()
                if found[0] in self._line_marks:
                    passage.edits.append(Edit(at, position))
                else:
                    stray(at)
        for _, place in opened:
            stray(place)


def add_gap(passage: Passage, start: int, end: int) -> None:
    passage.edits.append(Edit(start, end, GAP))
    passage.remarks.append(Remark(start, end, EDITORIAL, "Gap"))


def _stands_at(text: str, at: int, mark: str) -> bool:
    return text.startswith(mark, at)


def _closed(opened: list[tuple[_Pair, int]], here: Callable[[str], bool]) -> int | None:
    return next((n for n in reversed(range(len(opened))) if here(opened[n][0].closing)), None)


def _enclose(passage: Passage, text: str, pair: _Pair, start: int, end: int) -> None:
    inner_start, inner_end = start + len(pair.opening), end - len(pair.closing)
    inner = text[inner_start:inner_end]
    if pair.kind == "Expanded" and (len(inner.split()) != 1 or not regex.search(r"\w", inner)):
        return  # an ordinary parenthesis
    if pair.kind == "Supplied" and _NOTHING_LEGIBLE.fullmatch(inner) and inner != ".":
        add_gap(passage, start, end)
    elif pair.kind in ("Folio", "Deleted"):
        passage.edits.append(Edit(start, end))
        if pair.kind == "Folio":
            passage.folios.append((start, passage.written[inner_start:inner_end]))
    else:
        passage.edits += (Edit(start, inner_start, opens=True), Edit(inner_end, end))
        passage.remarks.append(Remark(inner_start, inner_end, EDITORIAL, pair.kind))


def _any_of(marks: Iterable[str]) -> str:
    return "|".join(map(regex.escape, sorted(marks, key=len, reverse=True)))


def _unedited(passage: Passage) -> str:
    def parts() -> Iterator[str]:
        position = 0
        for start, end, clean, _ in passage.outer_edits():
            yield passage.written[position:start] + (_LOST if clean else _REMOVED) * (end - start)
            position = end
        yield passage.written[position:]

    return "".join(parts())
