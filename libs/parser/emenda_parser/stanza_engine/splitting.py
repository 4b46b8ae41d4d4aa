"""Stanza's tokenizer in the place of Emenda's splitter, so that every raw format can use it."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from emenda_treebank.splitting.splitter import Declared, Splitter, Token


class StanzaSplitter(Splitter):
    """What a corpus declares of its language does not reach Stanza."""

    def __init__(self, processors: Mapping[str, Any], lock: threading.Lock) -> None:
        super().__init__()
        self._processors = processors
        self._lock = lock

    def _tokens_in(self, text: str, declared: Declared) -> Iterator[Token]:
        for sentence in self._split(text):
            for token in sentence.tokens:
                words = [word.text.strip() for word in token.words]
                if len(words) < 2 or not all(words):
                    # From the text itself, because Stanza replaces a very long token with a mark.
                    words = [text[token.start_char : token.end_char]]
                yield Token(token.start_char, token.end_char, words)

    def sentences(
        self, text: str, tokens: Sequence[Token], declared: Declared
    ) -> Iterator[Sequence[Token]]:
        last_characters = {sentence.tokens[-1].end_char for sentence in self._split(text)}
        ends = [place for place, token in enumerate(tokens, 1) if token.end in last_characters]
        return (tokens[a:b] for a, b in pairwise([0, *ends, len(tokens)]) if a < b)

    def _split(self, text: str) -> Sequence[Any]:
        if not text.strip():
            return []
        with self._lock:
            document = self._processors["tokenize"].process(text)
            if "mwt" in self._processors:
                document = self._processors["mwt"].process(document)
        sentences: Sequence[Any] = document.sentences
        return sentences
