"""A stretch of transcription that no sentence runs out of, and what editing does to it."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

GAP = "[...]"
"""The clean form of lost text."""
MAX_PASSAGE = 2_000_000
"""Characters. A passage is split in memory, so a longer one is refused."""
TOO_LONG = f"the paragraph is over {MAX_PASSAGE:,} characters long. Break it up."


class Document(NamedTuple):
    id: str
    metadata: Mapping[str, str]


class Edit(NamedTuple):
    """Part of the transcription that the clean text lacks, or has as a gap."""

    start: int
    end: int
    clean: str = ""
    opens: bool = False
    """Whether it belongs to the token after it rather than the one before."""


class Remark(NamedTuple):
    """An item of MISC for every token that a part of the transcription touches."""

    start: int
    end: int
    name: str
    value: str


class Word(NamedTuple):
    """A part of the transcription that the file declares to be one word."""

    start: int
    end: int
    lemma: str = ""
    tag: str = ""


class _Run(NamedTuple):
    at: int
    length: int
    start: int
    end: int
    line: int


@dataclass
class Passage:
    """All places are indices into `written`."""

    is_sentence: bool = False
    sent_id: str | None = None
    begins_paragraph: bool = True
    length: int = 0
    edits: list[Edit] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    folios: list[tuple[int, str]] = field(default_factory=list)
    _parts: list[str] = field(default_factory=list)
    _runs: list[_Run] = field(default_factory=list)

    @property
    def written(self) -> str:
        if len(self._parts) != 1:
            self._parts = ["".join(self._parts)]
        return self._parts[0]

    def write(self, text: str, start: int, end: int, line: int) -> None:
        """Add text that stands for the file's characters from `start` to `end`."""
        if text:
            self._parts.append(text)
            self._runs.append(_Run(self.length, len(text), start, end, line))
            self.length += len(text)

    def unspaced_end(self, hyphens: str) -> int:
        """Where the text ends, without the space and the one hyphen that it may end in."""
        end = self.length
        for part in reversed(self._parts[-100:]):
            end -= len(part) - len(kept := part.rstrip())
            if kept:
                return end - (kept[-1] in hyphens)
        return end

    def outer_edits(self) -> list[Edit]:
        """The edits in order, without those inside another, such as a gap in a deletion."""
        outer: list[Edit] = []
        for edit in sorted(self.edits, key=lambda edit: (edit.start, -edit.end)):
            if not outer or edit.start >= outer[-1].end:
                outer.append(edit)
        return outer

    def line(self, at: int) -> int:
        return self._run(at).line

    def in_file(self, start: int, end: int) -> tuple[int, int]:
        """Text that is not in the file letter for letter, such as an entity, counts whole."""
        first, last = self._run(start), self._run(end - 1)
        return (
            first.start + (start - first.at) * (first.end - first.start == first.length),
            last.end - (last.at + last.length - end) * (last.end - last.start == last.length),
        )

    def _run(self, at: int) -> _Run:
        return self._runs[bisect_right(self._runs, at, key=attrgetter("at")) - 1]


def edited(passage: Passage) -> tuple[str, list[int] | range]:
    """The clean text, and where each of its characters is written."""
    written = passage.written
    if not passage.edits:
        return written, range(len(written))
    parts: list[str] = []
    places: list[int] = []
    position = 0
    for start, end, clean, _ in [*passage.outer_edits(), Edit(len(written), len(written))]:
        parts += (written[position:start], clean)
        places += range(position, start)
        if clean:
            places += [*[start] * (len(clean) - 1), end - 1]
        position = end
    return "".join(parts), places
