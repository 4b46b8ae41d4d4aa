"""Changes to a sentence's words and to its ends, which keep the rest of its annotation."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from emenda_treebank.alignment import matches
from emenda_treebank.errors import InputError
from emenda_treebank.provenance import without_transcription
from emenda_treebank.sentence import MISSING, Row, Sentence, attribute_name, key_of
from emenda_treebank.tokens import Token, assemble, tokens_of, without_spacing

_ABOUT_THE_START = ("newdoc", "newpar")


class Retokenising:
    """One sentence while its words change. Each method takes IDs as the sentence first had them."""

    def __init__(self, sentence: Sentence) -> None:
        self._comments = sentence.comments
        self._tokens = tokens_of(sentence)
        self._merged: dict[str, str] = {}

    def result(self) -> tuple[Sentence, dict[str, str]]:
        """The sentence, and the new ID of each word that is still there."""
        return assemble(self._comments, self._tokens, self._merged)

    def respell(self, word: str, form: str) -> None:
        token, place = self._find(word)
        token.words[place] = token.words[place]._replace(form=_form(form))

    def insert(self, word: str, form: str, *, before: bool = False) -> None:
        """Add a token beside the one that holds `word`."""
        token, _ = self._find(word)
        new = Token([Row(f"beside {word}", _form(form))])
        if not before:
            new.set_gap(token.gap)
            token.set_gap("" if new.surface.is_punctuation else " ")
        self._tokens.insert(self._place_of(token) + (not before), new)

    def delete(self, word: str) -> None:
        """Its dependents go to its head. If it is the root, the first of them takes its place."""
        token, place = self._find(word)
        gone = token.words.pop(place)
        heir = gone.head
        if gone.head == "0":
            children = [w for each in self._tokens for w in each.words if w.head == word]
            heir = min(children, key=lambda child: child.is_punctuation).id if children else ""
            if children:
                owner, place = self._find(heir)
                root = owner.words[place]._replace(head="0", deprel=gone.deprel)
                owner.words[place] = root._replace(deps=gone.deps)
        self._merged[word] = heir
        if token.span and len(token.words) == 1:
            self._dissolve(token)
        elif not token.words:
            earlier = [each for each in self._tokens[: self._place_of(token)] if each.words]
            if earlier and earlier[-1].gap != token.gap and gone.is_punctuation:
                earlier[-1].set_gap(earlier[-1].gap or token.gap)
            elif earlier and earlier[-1].gap and not token.gap:
                earlier[-1].set_gap("")

    def split(self, word: str, parts: Sequence[str]) -> None:
        """Make several words of one, whose annotation the first keeps."""
        token, place = self._find(word)
        old, forms = token.words[place], [_form(part) for part in parts]
        if len(forms) < 2 or "".join("".join(forms).split()) != "".join(old.form.split()):
            raise InputError(
                f"Put a space where “{old.form}” is to be split, and keep its letters."
            )
        words = [old._replace(form=forms[0])]
        words += [Row(f"{word} part {number}", form) for number, form in enumerate(forms[1:])]
        if token.span:
            token.words[place : place + 1] = words
            return
        pieces, rest = [Token([each]) for each in words], old.form
        for piece in pieces[:-1]:
            after = rest[len(piece.surface.form) :]
            rest = after.lstrip()
            piece.set_gap(after[: len(after) - len(rest)])
        pieces[-1].set_gap(token.gap)
        pieces[-1].empty_nodes = token.empty_nodes
        place = self._place_of(token)
        self._tokens[place : place + 1] = pieces

    def merge(self, word: str) -> None:
        """Make one word of this and the next. The one nearer the root keeps its annotation."""
        token, place = self._find(word)
        first = token.words[place]
        if place + 1 < len(token.words):
            second, gap = token.words.pop(place + 1), ""
        else:
            following = self._after(token)
            if token.span or following.span:
                raise InputError("Undo the multiword token first: the two words are in two tokens.")
            second, gap = following.words.pop(), token.gap
            token.empty_nodes += following.empty_nodes
            self._tokens.remove(following)
        depth = {each.id: self._depth(each, second) for each in (first, second)}
        lower, higher = (first, second) if depth[second.id] < depth[first.id] else (second, first)
        token.words[place] = higher._replace(form=first.form + " " * bool(gap) + second.form)
        self._merged[lower.id] = higher.id
        if not token.span:
            token.set_gap(following.gap)
        elif len(token.words) == 1:
            token.words[0] = token.words[0]._replace(form=token.span.form)
            self._dissolve(token)

    def set_token(self, word: str, form: str, words: Sequence[str]) -> None:
        """Spell the token that holds `word` as `form`, and give it these words.

        Words that it has, or that follow it and are named here, keep their annotation.
        """
        token, _ = self._find(word)
        forms = [_form(each) for each in words]
        if len(forms) < 2 or len(_form(form).split()) > 1:
            raise InputError("A multiword token has no space in it, and at least two words.")
        while not token.span and [w.form for w in token.words] == forms[: len(token.words)]:
            place = self._place_of(token) + 1
            following = self._tokens[place] if place < len(self._tokens) else Token([])
            wanted = forms[len(token.words) : len(token.words) + 1]
            if following.span or not wanted or [w.form for w in following.words] != wanted:
                break
            token.words += following.words
            token.gap = following.gap
            token.empty_nodes += self._tokens.pop(place).empty_nodes
        old = [without_spacing(each) for each in token.words]
        same = matches([each.form for each in old], forms)
        spare = [each for place, each in enumerate(old) if place not in same.values()]
        token.words = []
        for place, each in enumerate(forms):
            kept = old[same[place]] if place in same else spare.pop(0) if spare else None
            token.words.append((kept or Row(f"{word} part {place}", each))._replace(form=each))
        token.span = (token.span or Row("", ""))._replace(form=_form(form))
        if token.span.space_after != bool(token.gap):
            token.set_gap(token.gap)

    def ungroup(self, word: str) -> None:
        """Make a token of each word of a multiword token. The text keeps its spelling if it can."""
        token, _ = self._find(word)
        if not token.span:
            raise InputError("The word is in no multiword token.")
        joined = "".join(each.form for each in token.words) == token.span.form
        pieces = [Token([each]) for each in token.words]
        for piece in pieces:
            piece.set_gap(token.gap if piece is pieces[-1] else "" if joined else " ")
        pieces[-1].empty_nodes = token.empty_nodes
        place = self._place_of(token)
        self._tokens[place : place + 1] = pieces

    def _dissolve(self, token: Token) -> None:
        token.span = None
        token.set_gap(token.gap)

    def _find(self, word: str) -> tuple[Token, int]:
        for token in self._tokens:
            for place, each in enumerate(token.words):
                if each.id == word:
                    return token, place
        raise InputError(f"The sentence has no word {word}.")

    def _place_of(self, token: Token) -> int:
        return next(place for place, each in enumerate(self._tokens) if each is token)

    def _after(self, token: Token) -> Token:
        if token is self._tokens[-1]:
            raise InputError("The last word has no next word to be merged with.")
        return self._tokens[self._place_of(token) + 1]

    def _depth(self, word: Row, detached: Row) -> int:
        """Steps to the root. A word with no way there is deeper than any with one."""
        heads = {w.id: w.head for token in self._tokens for w in token.words}
        heads[detached.id] = detached.head
        node, steps = word.id, 0
        while node in heads and steps <= len(heads):
            node, steps = heads[node], steps + 1
        return steps if node == "0" else steps + len(heads)


def _form(text: str) -> str:
    form = " ".join(text.split())
    if not form or any(unicodedata.category(each) in ("Cc", "Cs") for each in form):
        raise InputError("A word needs at least one character, and no control character.")
    return form


def split_sentence(sentence: Sentence, word: int) -> tuple[Sentence, Sentence]:
    """Begin a second sentence at a word. In the half without the root, the first word whose head
    is in the other half becomes the root, and any other such word is left without a head."""
    tokens = tokens_of(sentence)
    starts = [token.words[0].id if token.words else "" for token in tokens]
    if word < 2 or str(word) not in starts:
        raise InputError("A sentence can be split only between two of its tokens.")
    cut = starts.index(str(word))
    own = [each for each in sentence.comments if attribute_name(each)]
    return _rooted(without_transcription(sentence.comments), tokens[:cut]), _rooted(
        own, tokens[cut:]
    )


def _rooted(comments: Sequence[str], tokens: Sequence[Token]) -> Sentence:
    words = [word for token in tokens for word in token.words]
    inside = {word.id for word in words} | {MISSING}
    orphans = [word for word in words if word.head not in inside]
    sentence, ids = assemble(comments, tokens)
    if not orphans or any(word.head == "0" for word in orphans):
        return sentence
    root = ids[min(orphans, key=lambda word: word.is_punctuation).id]
    with_deps = any(word.deps != MISSING for word in words)
    return sentence.with_words(
        word._replace(head="0", deprel="root", deps="0:root" if with_deps else MISSING)
        if word.id == root
        else word
        for word in sentence.words
    )


def split_like(other: Sentence, sentence: Sentence, word: int) -> tuple[Sentence, Sentence]:
    """Split another version of a sentence where it best fits `sentence` split at `word`.

    A version with no such place, being one token, stands for both halves.
    """
    same = matches([each.form for each in other.words], [each.form for each in sentence.words])
    later = [old + 1 for new, old in same.items() if new + 1 >= word]
    starts = [int(token.id.partition("-")[0]) for token in other.tokens()][1:]
    if not starts:
        return other, other
    wanted = min(later, default=len(other.words))
    first, second = split_sentence(other, min(starts, key=lambda start: abs(start - wanted)))
    # The new root is the annotator's decision, so this version does not get the credit for it.
    old_root = {each.form for each in other.words if each.head == "0"}
    return _unrooted(first, keep=old_root), _unrooted(second, keep=old_root)


def _unrooted(sentence: Sentence, keep: set[str]) -> Sentence:
    return sentence.with_words(
        word._replace(head=MISSING, deprel=MISSING, deps=MISSING)
        if word.head == "0" and word.form not in keep
        else word
        for word in sentence.words
    )


def merge_sentences(first: Sentence, second: Sentence) -> Sentence:
    """One sentence with the comments of both. The second's root is left without a head."""
    keys = {key_of(each) for each in first.comments}
    comments = without_transcription(first.comments)
    for comment in without_transcription(second.comments):
        if attribute_name(comment) or comment in comments:
            continue
        if key_of(comment).startswith(_ABOUT_THE_START):
            if key_of(comment).startswith("newdoc"):
                raise InputError("The next sentence begins another document.")
        elif "=" in comment and key_of(comment).startswith("text") and key_of(comment) in keys:
            place = [key_of(each) for each in comments].index(key_of(comment))
            comments[place] += " " + comment.partition("=")[2].strip()  # a translation goes on
        else:
            comments.append(comment)
    if any(word.head == "0" for word in first.words):
        second = replace(second, rows=[_detached(row) for row in second.rows])
    return assemble(comments, tokens_of(first) + tokens_of(second, prefix="second "))[0]


def _detached(row: Row) -> Row:
    return row._replace(head=MISSING, deprel=MISSING, deps=MISSING) if row.head == "0" else row
