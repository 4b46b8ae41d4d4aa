"""Applies a rule to a sentence."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from emenda_treebank.errors import InputError
from emenda_treebank.labels import read_features, write_features
from emenda_treebank.search.columns import item_name
from emenda_treebank.search.commands import Rule
from emenda_treebank.search.editing import Edit, Wishes, cell_of
from emenda_treebank.sentence import COLUMNS, MISSING, Row, Sentence, key_of
from emenda_treebank.structure import tree_fault
from emenda_treebank.validation import findings_up_to


class Change(NamedTuple):
    word: int
    form: str
    column: str
    old: str
    new: str


def rewritten(sentence: Sentence, rule: Rule, matches: Iterable[Sequence[int]]) -> Sentence:
    """Each match gives its nodes' IDs. All see the sentence as it is, so their order is nothing.

    Raises `InputError` if two matches disagree, or the result is not a tree.
    """
    pattern, words = rule.request.pattern, list(sentence.words)
    wishes: Wishes = {}
    for ids in matches:
        edit = Edit(words, dict(zip(pattern.nodes, ids, strict=True)), pattern.edges)
        for command in rule.commands:
            command(edit)
        for (number, name), value in edit.wishes().items():
            if wishes.setdefault((number, name), value) != value:
                raise InputError(f"two matches give word {number} different values of {name}.")
    for (number, name), value in wishes.items():
        words[number - 1] = _with_value(words[number - 1], name, value)
    result = sentence.with_words(
        old._replace(misc=new.misc) for old, new in zip(sentence.words, words, strict=True)
    ).with_annotation(word[2:8] for word in words)
    moved = [words[number - 1] for number, name in wishes if name in ("head", "deprel")]
    if moved and (fault := tree_fault(result)):
        raise InputError(f"the tree would break: {fault[1]}")
    for word in moved:
        if (word.head == "0") != (word.deprel.partition(":")[0] == "root"):
            raise InputError(f"word {word.id} would be `{word.deprel}` with head {word.head}.")
    return result


def changes_between(old: Sentence, new: Sentence) -> list[Change]:
    return [
        Change(int(was.id), was.form, column, getattr(was, column), getattr(now, column))
        for was, now in zip(old.words, new.words, strict=True)
        if was != now
        for column in (*COLUMNS, "misc")
        if getattr(was, column) != getattr(now, column)
    ]


def foreign_labels(changes: Iterable[Change]) -> list[str]:
    """The new tags and relations, like `deprel=dobj`, with which a sentence is not valid UD."""
    new = {(each.column, each.new) for each in changes if each.column in ("upos", "deprel")}
    return sorted(f"{column}={label}" for column, label in new if _is_foreign(column, label))


@lru_cache(1000)
def _is_foreign(column: str, label: str) -> bool:
    head, word = Row("1", "a", upos="X", head="0", deprel="root"), Row("2", "b", upos="X")
    word = word._replace(head="1", deprel="dep")._replace(**{column: label})
    trial = Sentence(["# sent_id = 1", "# text = a b"], [head, word])
    return any(each.test != "root-is-not-0" for each in findings_up_to(2, trial))


def _with_value(word: Row, name: str, value: str) -> Row:
    if name in COLUMNS:
        return word._replace(**{name: value or MISSING})
    key, cell = item_name(name), cell_of(word, name)
    if read_features(getattr(word, cell)).get(key, "") == value:
        return word
    if cell == "feats":
        features = read_features(word.feats) | {key: value}
        return word._replace(feats=write_features({k: v for k, v in features.items() if v}))
    # MISC keeps its order, and items that are no features.
    items = [each for each in word.misc.split("|") if each != MISSING]
    place = next((at for at, each in enumerate(items) if key_of(each) == key), len(items))
    items[place : place + 1] = [f"{key}={value}"] * bool(value)
    return word._replace(misc="|".join(items) or MISSING)
