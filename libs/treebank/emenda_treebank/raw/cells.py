"""How what a file says of a word or a document is written in CoNLL-U."""

from collections.abc import Iterable, Mapping

import regex

from emenda_treebank.labels import FEATURE, TAG_NAMES, TAGS, plain, read_features
from emenda_treebank.raw.passages import Document
from emenda_treebank.sentence import MISSING

TRANSCRIPTION = "Transcription"

_ESCAPES = {"\\": "\\\\", "|": "\\p", " ": "\\s", "\n": "\\n"}
_CHARACTERS = {escape: character for character, escape in _ESCAPES.items()}
_BLANKS = regex.compile(r"[\s\p{Cc}]+")


def one_line(text: str) -> str:
    return text if text.isalnum() else _BLANKS.sub(" ", text).strip()


def escape(text: str) -> str:
    """A value for MISC, with the escapes that UD uses in `SpacesAfter`."""
    spaced = _BLANKS.sub(lambda blanks: "\n" if "\n" in blanks[0] else " ", text).strip()
    return spaced.translate(str.maketrans(_ESCAPES))


def unescape(value: str) -> str:
    return regex.sub(r"\\.", lambda match: _CHARACTERS.get(match[0], match[0]), value)


def misc_cell(items: Iterable[str]) -> str:
    return "|".join(items) or MISSING


def as_id(text: str) -> str:
    """UD keeps spaces out of an ID, and the slash for parallel treebanks."""
    return regex.sub(r"[ /]+", "-", one_line(text))


def document_comments(document: Document) -> list[str]:
    metadata = ((one_line(name), one_line(value)) for name, value in document.metadata.items())
    return [
        f"# newdoc id = {as_id(document.id)}",
        *(
            f"# meta::{as_id(name.replace('=', ' '))} = {value}"
            for name, value in metadata
            if value
        ),
    ]


class OwnLabels:
    """The UPOS tag and features that a file's own labels stand for."""

    def __init__(self, declared: Mapping[str, str]) -> None:
        self._exact = declared
        self._plain = TAGS | {plain(label): meaning for label, meaning in declared.items()}

    def meaning(self, label: str) -> tuple[str, dict[str, str]] | None:
        if FEATURE.fullmatch(label):
            return MISSING, read_features(label)
        if (meaning := self._exact.get(label) or self._plain.get(plain(label) or label)) is None:
            return None
        items = meaning.replace("|", " ").split()
        tag = next((item for item in items if item in TAG_NAMES), MISSING)
        return tag, read_features("|".join(items))
