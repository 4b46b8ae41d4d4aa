"""Where sentences end. An end has the index of the token that follows it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import regex

from emenda_treebank.sentence import fold
from emenda_treebank.splitting.tokens import Span, shape
from emenda_treebank.splitting.weights import Example, Weights, fit, log_odds

_PRIOR = 2.0
_PENALTY = 0.3
_LONGEST_ABBREVIATION = 3
_CLOSER = regex.compile(r"[\p{Pe}\p{Pf}\"']+")
_STOP = regex.compile(r"\p{STerm}$")
_GOES_ON = regex.compile(r"[\p{Ll}\p{N}\p{Pe},;:»”\p{STerm}]")


@dataclass(frozen=True)
class SentenceEnds:
    weights: Weights = field(default_factory=dict)
    last_shapes: frozenset[str] = frozenset()
    """The kinds of token that have ended a sentence. After any other, the rule stands."""
    lower_case: bool | None = None
    """Whether sentences begin without a capital. Before training, each text shows it."""

    @classmethod
    def train(cls, text: str, tokens: Sequence[Span], ends: Collection[int]) -> "SentenceEnds":
        """No feature pairs words from both sides, so the sentences need not be neighbours."""
        gaps = _Gaps(text, tokens, None)
        shapes = frozenset(gaps.shapes[at - 1] for at in gaps if at in ends)
        examples = (
            Example(gaps.features(at), gaps.prior(at), at in ends)
            for at in gaps
            if gaps.shapes[at - 1] in shapes or gaps.prior(at) > 0
        )
        return cls(fit(examples, penalty=_PENALTY), shapes, gaps.lower_case if ends else None)

    def ends(
        self, text: str, tokens: Sequence[Span], always: str, abbreviations: Collection[str]
    ) -> Iterator[int]:
        gaps = _Gaps(text, tokens, self.lower_case)
        for at in gaps:
            last = gaps.forms[gaps.last(at)]
            if last in abbreviations:
                continue
            score = gaps.prior(at)
            if self.weights and (score > 0 or gaps.shapes[at - 1] in self.last_shapes):
                score = log_odds(self.weights, gaps.features(at), score)
            if score > 0 or (len(last) == 1 and last in always):
                yield at


class _Gaps:
    """The spaces between tokens."""

    def __init__(self, text: str, tokens: Sequence[Span], lower_case: bool | None) -> None:
        self._tokens = tokens
        self._written = [text[start:end] for start, end in tokens]
        # Two more at the end stand for what lies beyond either edge.
        self.forms = [*map(fold, self._written), "", ""]
        self.shapes = [*map(_shape, self._written), "", ""]
        self.lower_case = self._lacks_capitals() if lower_case is None else lower_case

    def _lacks_capitals(self) -> bool:
        """Judged by the full stops after words that are too long for abbreviations."""
        firsts = [
            self._written[at][0]
            for at in self
            if self.forms[at - 1] == "." and len(self.forms[at - 2]) > _LONGEST_ABBREVIATION
        ]
        return sum(map(str.islower, firsts)) > max(2, len(firsts) / 2)

    def __iter__(self) -> Iterator[int]:
        tokens = self._tokens
        return (at for at in range(1, len(tokens)) if tokens[at - 1][1] < tokens[at][0])

    def last(self, at: int) -> int:
        """The token before the gap, behind any closing quotes and brackets."""
        last = at - 1
        while last > max(0, at - 5) and self._closes(last):
            last -= 1
        return last

    def _closes(self, at: int) -> bool:
        form = self.forms[at]
        if form[0].isalpha() or not _CLOSER.fullmatch(form):
            return False
        return self._tokens[at - 1][1] == self._tokens[at][0] or form[0] not in "\"'"

    def prior(self, at: int) -> float:
        """A stop ends a sentence, but before lower case or a number only after a long word."""
        last, following = self.last(at), self._written[at]
        if self.forms[last][0].isalnum() or not _STOP.search(self.forms[last]):
            return -_PRIOR
        length = len(self.forms[last - 1])
        if self.lower_case and following[0].islower() and length > 2:
            return _PRIOR
        if self.forms[at - 1] == "." and following[0].isalnum() and length > _LONGEST_ABBREVIATION:
            return _PRIOR
        return -_PRIOR if _GOES_ON.match(following) else _PRIOR

    def features(self, at: int) -> list[str]:
        forms, shapes, last = self.forms, self.shapes, self.last(at)
        end = shapes[last] if last == at - 1 else f"{shapes[last]} {shapes[at - 1]}"
        word = last if end[0].isalnum() else last - 1
        return [
            f"end\t{end}",
            f"shapes\t{end}\t{shapes[at]}",
            f"before\t{shapes[word]}{min(len(forms[word]), 4)}\t{end}\t{shapes[at]}",
            f"word\t{forms[word]}\t{end}",
            f"ending\t{forms[word][-2:]}\t{end}",
            f"next\t{end}\t{self._written[at]}",
            f"first\t{self._written[at]}",
            f"two\t{end}\t{forms[at]}\t{forms[at + 1]}",
        ]


def _shape(token: str) -> str:
    return shape(token) + "." * (token[0].isalnum() and token[-1] == ".")
