"""Which words of two versions of a sentence are the same words."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from emenda_treebank.sentence import MISSING, Row, Sentence, compose


def matches(before: Sequence[str], after: Sequence[str]) -> dict[int, int]:
    """For each place in `after` whose item is kept from `before`, its place there."""
    if before == after:
        return {place: place for place in range(len(after))}
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return {new + step: old + step for old, new, size in blocks for step in range(size)}


def paired(before: Sentence, after: Sentence) -> Iterator[tuple[Row | None, Row]]:
    """Each word of `after`, behind the word that it was in `before`, if any.

    Its head is given by `before`'s numbers, or empty for a new word, so that heads can be compared.
    """
    old, new = before.words, after.words
    same = matches(*([compose(word.form) for word in words] for words in (old, new)))
    old_ids = {"0": "0", MISSING: MISSING} | {new[n].id: old[o].id for n, o in same.items()}
    for place, word in enumerate(new):
        earlier = old[same[place]] if place in same else None
        yield earlier, word._replace(head=old_ids.get(word.head, ""))


def value_of(word: Row, column: str) -> str:
    """A cell as it is compared: neither the order of features nor Unicode composition counts."""
    if column == "feats":
        return "|".join(sorted(word.feats.split("|"), key=str.lower))
    return compose(getattr(word, column))
