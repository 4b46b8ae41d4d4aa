"""How a word's cells are spelt in brat, whose type names hold only letters, digits, `_` and `-`."""

import re

from emenda_treebank.sentence import MISSING, Row

ROOT = "ROOT"
UNLABELLED = "unlabelled"
"""The type of a word without a tag, and of an arc without a relation."""

_NAMES = {
    ":": "colon",
    ",": "comma",
    ".": "period",
    "[": "lb",
    "]": "rb",
    "<": "lt",
    ">": "gt",
    "+": "plus",
    "&": "amp",
    "?": "question",
    "!": "exclamation",
}
_CHARACTERS = {name: character for character, name in _NAMES.items()}
_ESCAPE = re.compile(rf"_({'|'.join(_CHARACTERS)}|x[0-9a-f]{{2,5}})_")
_FIELD = re.compile(r"(?:^|\s)(lemma|xpos|feats)\s*=", re.IGNORECASE)


def to_type(label: str) -> str:
    if label == MISSING:
        return UNLABELLED

    def escape(match: re.Match[str]) -> str:
        return f"_{_NAMES.get(match[0], f'x{ord(match[0]):02x}')}_"

    return re.sub(rf"[^A-Za-z0-9_-]|^R(?={ROOT[1:]}$)", escape, label)


def from_type(name: str) -> str:
    if name == UNLABELLED:
        return MISSING
    return _ESCAPE.sub(lambda match: _CHARACTERS.get(match[1]) or chr(int(match[1][1:], 16)), name)


def on_one_line(text: str) -> str:
    """brat ends a line at characters that CoNLL-U lets a cell hold."""
    return " ".join(text.split())


def note_of(word: Row) -> str:
    return on_one_line(f"lemma={word.lemma} xpos={word.xpos}")


def fields_of(note: str) -> tuple[str, dict[str, str]]:
    """What a note says beside its fields, and its fields. Only a lemma can hold a space."""
    remark, *parts = _FIELD.split(note)
    fields = {}
    for name, text in zip(map(str.lower, parts[::2]), parts[1::2], strict=True):
        value = text.strip()
        if name != "lemma":
            value, _, rest = value.partition(" ")
            remark += rest
        fields[name] = value or MISSING
    return remark.strip(), fields
