"""Reads a request piece by piece, and says where it goes wrong."""

import regex

from emenda_treebank.errors import InputError
from emenda_treebank.sentence import compose

MAX_LENGTH = 5000

NAME = r"[^\W\d]\w*\$?"
KEY = r"\w+(?:(?:-|::?)\w+)*"
STRING = r'"(?:[^"\\\n]|\\.)*"'
_BARE = r"-?\d+(?:\.\d+)?(?![\w:@-])|\w+(?:[:@-]\w+)*"
_BLANK = regex.compile(r"(?:\s|%[^\n]*)*+")


class Scanner:
    def __init__(self, text: str) -> None:
        self._text = compose(checked(text))
        self.at = 0
        self._skip(0)

    @property
    def ended(self) -> bool:
        return self.at == len(self._text)

    def sees(self, pattern: str) -> str:
        found = regex.match(pattern, self._text, pos=self.at)
        return found[0] if found else ""

    def take(self, pattern: str) -> str:
        """What stands next if it fits the pattern, and otherwise the empty string."""
        found = self.sees(pattern)
        self._skip(len(found))
        return found

    def need(self, pattern: str, what: str) -> str:
        if found := self.take(pattern):
            return found
        if self.sees('"') and not self.sees(STRING):
            raise self.fault("this quotation mark is never closed.")
        if self.sees("['‘’“”„«]"):
            raise self.fault('put text between straight double quotation marks, as in "this".')
        ahead = "the request ends" if self.ended else "there is `" + self.sees(r"\w{1,30}|.") + "`"
        raise self.fault(f"{what} should come here, but {ahead}.")

    def value(self) -> str:
        if quoted := self.take(STRING):
            return regex.sub(r'\\(["\\])', r"\1", quoted[1:-1])
        at, bare = self.at, self.need(_BARE, "a value")
        if self._text.startswith(("-", ".", "*", "'", "’"), at + len(bare)):
            raise self.fault(
                'put a value with punctuation between quotation marks, as in "a.b-", and a regular '
                "expression between slashes, as in /a.*/.",
                at,
            )
        return bare

    def fault(self, cause: str, at: int | None = None) -> InputError:
        return _fault(self._text[: self.at if at is None else at], cause)

    def unsupported(self, what: str, at: int | None = None) -> InputError:
        return self.fault(f"{what} is outside the part of Grew's syntax that Emenda reads.", at)

    def _skip(self, length: int) -> None:
        self.at += length
        if blank := _BLANK.match(self._text, self.at):
            self.at = blank.end()


def checked(text: str) -> str:
    """Refuse what is too long for a request, or could not be sent or stored."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The request is over {MAX_LENGTH:,} characters long. Shorten it.")
    if odd := regex.search(r"[\0\p{Cs}]", text):
        raise _fault(text[: odd.start()], "this is not a character of any text.")
    return text


def _fault(before: str, cause: str) -> InputError:
    lines = before.split("\n")
    return InputError(f"Line {len(lines)}, column {len(lines[-1]) + 1}: {cause}")


def quoted(value: str) -> str:
    """The inverse of `Scanner.value`."""
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
