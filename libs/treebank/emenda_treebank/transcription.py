"""Carries annotation over to a revised transcription of a sentence."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from emenda_treebank.alignment import matches
from emenda_treebank.sentence import MISSING, Row, Sentence, compose
from emenda_treebank.tokens import Token, assemble, tokens_of


def spelling(sentence: Sentence) -> list[str]:
    return [compose(token.form) for token in sentence.tokens()]


def differences(old: Sentence, new: Sentence) -> list[tuple[str, str]]:
    """The text in stretches, each as it was and as it is."""
    before, after = spelling(old), spelling(new)
    if before == after:
        before, after = ([word.form for word in each.words] for each in (old, new))
    opcodes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [(" ".join(before[a:b]), " ".join(after[c:d])) for _, a, b, c, d in opcodes]


def carried_over(annotated: Sentence, old: Sentence, new: Sentence) -> Sentence:
    """Make the changes from the `old` transcription to the `new` in a version `annotated` since.

    Where the transcription has not changed, the annotator's words stand, however they were split
    or respelt. A token that takes the place of one other keeps that one's place in the tree.
    """
    mine, theirs = _real(tokens_of(annotated)), _real(tokens_of(new, prefix="new "))
    base, my_forms, their_forms = spelling(old), spelling(annotated), spelling(new)
    in_mine, in_theirs = matches(my_forms, base), matches(their_forms, base)
    anchors = [(b, in_mine[b], in_theirs[b]) for b in sorted(in_mine.keys() & in_theirs.keys())]
    tokens = [token for token in tokens_of(annotated) if not token.words]
    b0 = m0 = t0 = 0
    for b, m, t in [*anchors, (len(base), len(mine), len(theirs))]:
        if base[b0:b] == their_forms[t0:t] or my_forms[m0:m] == their_forms[t0:t]:
            tokens += mine[m0:m]
        else:
            if t0 and tokens and tokens[-1].words and tokens[-1].gap != theirs[t0 - 1].gap:
                tokens[-1].set_gap(theirs[t0 - 1].gap)
            tokens += _replacing(mine[m0:m], theirs[t0:t])
        tokens += mine[m : m + 1]
        b0, m0, t0 = b + 1, m + 1, t + 1
    return assemble(annotated.comments, tokens)[0]


def _real(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.words]


def _replacing(mine: Sequence[Token], theirs: Sequence[Token]) -> list[Token]:
    same = matches(*([compose(t.surface.form) for t in each] for each in (mine, theirs)))
    one_for_one = len(mine) == len(theirs)
    tokens = []
    for place, token in enumerate(theirs):
        if place in same:
            tokens.append(mine[same[place]])
        elif one_for_one and place not in same.values() and not (token.span or mine[place].span):
            was, word = mine[place].words[0], token.words[0]
            kept = word._replace(id=was.id, head=was.head, deprel=was.deprel, deps=was.deps)
            tokens.append(replace(token, words=[kept], empty_nodes=mine[place].empty_nodes))
        else:
            tokens.append(replace(token, words=[*map(_loose, token.words)], empty_nodes=[]))
        if tokens[-1].gap != token.gap:
            tokens[-1].set_gap(token.gap)
    return tokens


def _loose(word: Row) -> Row:
    return word._replace(head=MISSING, deprel=MISSING, deps=MISSING)
