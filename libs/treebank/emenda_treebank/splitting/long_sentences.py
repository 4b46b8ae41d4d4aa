"""Cuts text in which no sentence ends into parts that can be parsed and corrected."""

from collections.abc import Sequence

from emenda_treebank.splitting.splitter import Token


def cut_to_length(text: str, tokens: Sequence[Token], limit: int) -> list[Sequence[Token]]:
    """Parts of at most `limit` words, each cut at the likeliest place in its second half."""

    def likelihood(at: int) -> tuple[bool, bool, bool, bool, bool, int]:
        last = text[tokens[at - 1].end - 1]
        gap = text[tokens[at - 1].end : tokens[at].start]
        capital = text[tokens[at].start].isupper()
        return bool(gap), last in ".;:", "\n" in gap, not last.isalnum(), capital, at

    parts: list[Sequence[Token]] = []
    begins = words = 0
    for at, token in enumerate(tokens):
        words += len(token.words)
        while words > limit and at > begins:
            cut = max(range((begins + at) // 2 + 1, at + 1), key=likelihood)
            parts.append(tokens[begins:cut])
            words -= sum(len(each.words) for each in parts[-1])
            begins = cut
    return [*parts, tokens[begins:]]
