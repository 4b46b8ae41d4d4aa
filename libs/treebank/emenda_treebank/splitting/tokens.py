"""Where tokens end. Text is cut into its smallest pieces, and each cut is kept or undone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import regex

from emenda_treebank.sentence import fold
from emenda_treebank.splitting.weights import Example, Weights, fit, log_odds

Span = tuple[int, int]

_PRIOR = 4.0
_PENALTY = 0.15
# Control characters and invisible ones between words count as space.
_MARKS = r"\p{M}\u00ad\u200c-\u200f\u2060"
_OTHER = rf"(?=[^\s\p{{Cc}}\p{{Cf}}])\X[{_MARKS}]*+"
PIECE = regex.compile(
    rf"[\p{{L}}\p{{Co}}][\p{{L}}\p{{Co}}{_MARKS}]*+|\p{{N}}++[{_MARKS}]*+|{_OTHER}"
)
_LETTERS = rf"[\p{{L}}\p{{Co}}\p{{N}}][\p{{L}}\p{{Co}}\p{{N}}{_MARKS}]*+"
_TOKEN = regex.compile(
    r"https?://[!-~]{0,500}[A-Za-z0-9/]"
    rf"|{_LETTERS}(?:(?:['’‐-]|(?<=\d)[.,](?=\d)){_LETTERS})*+|\.{{2,}}+|{_OTHER}"
)


@lru_cache(1 << 16)
def shape(text: str) -> str:
    """A word's kind of letters, or punctuation itself."""
    if text[:1].isdigit():
        return "9"
    if not text[:1].isalpha():
        return text[:2]
    return "a" if not text[0].isupper() else "A" if text.isupper() else "Aa"


@dataclass(frozen=True)
class TokenCuts:
    weights: Weights = field(default_factory=dict)
    spaced: bool = False
    """Whether a token can hold a space."""

    @classmethod
    def train(cls, text: str, tokens: Sequence[Span]) -> "TokenCuts":
        spaced = any(" " in text[start:end] for start, end in tokens)
        starts, pieces = {start for start, _ in tokens}, _Pieces(text)
        examples = (
            Example(pieces.features(at), pieces.prior(at), pieces.spans[at][0] in starts)
            for at in pieces.doubtful(spaced=spaced)
        )
        return cls(fit(examples, penalty=_PENALTY), spaced)

    def tokens(self, text: str, abbreviations: Collection[str]) -> list[Span]:
        if self.weights:
            pieces = _Pieces(text)
            joined = {
                at
                for at in pieces.doubtful(spaced=self.spaced)
                if log_odds(self.weights, pieces.features(at), pieces.prior(at)) < 0
            }
            spans: list[Span] = []
            for at, (start, end) in enumerate(pieces.spans):
                spans.append((spans.pop()[0] if at in joined else start, end))
        else:
            spans = [match.span() for match in _TOKEN.finditer(text)]
        return _with_abbreviations(text, spans, abbreviations) if abbreviations else spans


def _with_abbreviations(text: str, spans: list[Span], abbreviations: Collection[str]) -> list[Span]:
    joined: list[Span] = []
    for start, end in spans:
        for back in range(min(8, len(joined)) if text[end - 1] == "." else 0, 0, -1):
            if fold(text[joined[-back][0] : end]) in abbreviations:
                start = joined[-back][0]
                del joined[-back:]
                break
        joined.append((start, end))
    return joined


class _Pieces:
    """A cut has the index of the piece that follows it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._rule = {match.start() for match in _TOKEN.finditer(text)}
        self.spans = [match.span() for match in PIECE.finditer(text)]
        forms = [text[start:end] for start, end in self.spans]
        # One more at the end stands for what lies beyond either edge.
        self._forms = [*map(fold, forms), ""]
        self._shapes = [*map(shape, forms), ""]
        self._gaps = [" " * (self.spans[at - 1][1] != s) for at, (s, _) in enumerate(self.spans)]
        self._gaps.append(" ")

    def doubtful(self, *, spaced: bool) -> Iterator[int]:
        for at in range(1, len(self.spans)):
            if not self._gaps[at] or (
                spaced
                and self._text[self.spans[at - 1][1] : self.spans[at][0]] == " "
                and self._shapes[at - 1].isalnum()
                and self._shapes[at].isalnum()
            ):
                yield at

    def prior(self, at: int) -> float:
        return _PRIOR if self.spans[at][0] in self._rule else -_PRIOR

    def features(self, at: int) -> list[str]:
        forms, shapes, gaps = self._forms, self._shapes, self._gaps
        left, gap, right = forms[at - 1], gaps[at], forms[at]
        pair = f"{shapes[at - 1]}{gap}{shapes[at]}"
        before = "" if gaps[at - 1] else shapes[at - 2]
        after = "" if gaps[at + 1] else shapes[at + 1]
        features = [
            f"s\t{pair}",
            f"around\t{before}\t{pair}\t{after}",
            f"l\t{left}{gap}\t{shapes[at]}",
            f"r\t{shapes[at - 1]}\t{gap}{right}",
            f"lr\t{left}{gap}\t{right}",
        ]
        if not gap:
            length = min(len(left), 5)
            features += [
                f"length\t{length}\t{pair}",
                f"next\t{length}\t{pair}{gaps[at + 1]}{shapes[at + 1]}",
                f"word\t{forms[at - 2] if before else ''}\t{left}\t{shapes[at]}\t{after}",
            ]
        return features
