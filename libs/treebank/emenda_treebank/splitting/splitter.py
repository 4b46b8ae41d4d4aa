"""The splitter: rules at first, and then what corrected sentences teach."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from typing import NamedTuple

from emenda_treebank.errors import InputError
from emenda_treebank.sentence import Sentence, fold
from emenda_treebank.splitting.sentence_ends import SentenceEnds
from emenda_treebank.splitting.tokens import PIECE, Span, TokenCuts
from emenda_treebank.splitting.words import WordCuts, spelt_like
from emenda_treebank.text_settings import TextSettings

FORMAT = 1
MAX_TRAINING_WORDS = 100_000
"""Of a larger treebank, only the first so many words are learned from."""


class Token(NamedTuple):
    start: int
    end: int
    words: Sequence[str]


@dataclass(frozen=True)
class Declared:
    """What the settings say of the language, in the spelling by which it is looked up."""

    sentence_ends: str = ""
    abbreviations: frozenset[str] = frozenset()
    enclitics: frozenset[str] = frozenset()
    words: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: TextSettings) -> "Declared":
        return cls(
            settings.sentence_ends,
            frozenset(fold(each).removesuffix(".") + "." for each in settings.abbreviations),
            frozenset(fold(each).lstrip("-") for each in settings.enclitics),
            {fold(word): [word] for word in settings.whole_words}
            | {fold(token): words.split() for token, words in settings.multiword_tokens.items()},
        )


@dataclass(frozen=True)
class Splitter:
    """`Splitter()` is the rules alone."""

    token_cuts: TokenCuts = field(default_factory=TokenCuts)
    word_cuts: WordCuts = field(default_factory=WordCuts)
    sentence_ends: SentenceEnds = field(default_factory=SentenceEnds)

    @classmethod
    def train(cls, sentences: Iterable[Sentence]) -> "Splitter":
        """Learn from the forms and spaces of sentences, which may be any sample of a text."""
        parts: list[str] = []
        tokens: list[Token] = []
        ends, position = set(), 0
        for sentence in sentences:
            if len(tokens) > MAX_TRAINING_WORDS:
                break
            for form, words, spaced in _tokens_of(sentence):
                tokens.append(Token(position, position + len(form), words))
                parts.append(form + " " * spaced)
                position += len(parts[-1])
            ends.add(len(tokens))
        text, spans = "".join(parts), [(token.start, token.end) for token in tokens]
        return cls(
            TokenCuts.train(text, spans),
            WordCuts.train((text[start:end], words) for start, end, words in tokens),
            SentenceEnds.train(text, spans, ends),
        )

    def tokens(self, text: str, declared: Declared, given: Sequence[Span] = ()) -> list[Token]:
        """`given` are spans, in order, that are known to be one word each."""
        tokens, position = [], 0
        for until, resume in [*given, (len(text), len(text))]:
            for start, end, words in self._tokens_in(text[position:until], declared):
                tokens.append(Token(position + start, position + end, words))
            if resume > until:
                tokens.append(Token(until, resume, [text[until:resume]]))
            position = resume
        return tokens

    def sentences(
        self, text: str, tokens: Sequence[Token], declared: Declared
    ) -> Iterator[Sequence[Token]]:
        spans = [(token.start, token.end) for token in tokens]
        ends = self.sentence_ends.ends(text, spans, declared.sentence_ends, declared.abbreviations)
        return (tokens[a:b] for a, b in pairwise([0, *ends, len(tokens)]) if a < b)

    def _tokens_in(self, text: str, declared: Declared) -> Iterator[Token]:
        for start, end in self.token_cuts.tokens(text, declared.abbreviations):
            yield Token(start, end, self._words(text[start:end], declared))

    def _words(self, token: str, declared: Declared) -> Sequence[str]:
        if declared.words and (words := declared.words.get(fold(token))):
            return spelt_like(token, words)
        if (self.word_cuts.known or declared.enclitics) and " " not in token:
            return self.word_cuts.words(token, declared.enclitics)
        return [token]

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT, **asdict(self)}, default=sorted).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Splitter":
        try:
            stored = json.loads(data)
            if stored["format"] != FORMAT:
                raise InputError("The splitter was made by a newer Emenda. Upgrade to use it.")
            tokens, words, ends = (stored[name] for name in cls.__dataclass_fields__)
            return cls(
                TokenCuts(dict(tokens["weights"]), tokens["spaced"]),
                WordCuts(
                    {token: tuple(parts) for token, parts in words["known"].items()},
                    frozenset(words["proclitics"]),
                    frozenset(words["enclitics"]),
                    dict(words["weights"]),
                ),
                SentenceEnds(
                    dict(ends["weights"]), frozenset(ends["last_shapes"]), ends["lower_case"]
                ),
            )
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError("This is not a splitter, or it is damaged.") from None


def _tokens_of(sentence: Sentence) -> list[tuple[str, list[str], bool]]:
    """Each token's form, its words, and whether a space follows.

    Tokens that meet inside a run of letters count as one multiword token.
    """
    words, rows = sentence.words, list(sentence.tokens())
    text, position = sentence.text or "", 0
    tokens: list[tuple[str, list[str], bool]] = []
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        first, _, last = row.id.partition("-")
        form, parts = row.form, [word.form for word in words[int(first) - 1 : int(last or first)]]
        spaced = following is None or row.space_after
        # Some treebanks leave SpaceAfter out, and their text shows where it belongs.
        if text.startswith(form, position):
            position += len(form)
            spaced = following is None or not text.startswith(following.form, position)
            position += spaced
        else:
            text = ""
        if tokens and not tokens[-1][2] and PIECE.fullmatch(tokens[-1][0][-1] + form[0]):
            host, host_parts, _ = tokens.pop()
            form, parts = host + form, host_parts + parts
        tokens.append((form, parts, spaced))
    return tokens
