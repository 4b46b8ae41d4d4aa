"""Carries a rule's commands out at one match, without touching the sentence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from emenda_treebank.errors import InputError
from emenda_treebank.labels import FEATURE, FEATURE_NAME, TAG_NAMES, read_features
from emenda_treebank.search.clauses import EDGE_FEATURES, LABEL, Link
from emenda_treebank.search.columns import CELLS, IN_MISC, item_name
from emenda_treebank.sentence import MISSING, Row

Wishes = dict[tuple[int, str], str]
"""New values, by a word's ID and a column or a feature. The empty string removes one."""

_OF_AN_EDGE = tuple(EDGE_FEATURES.values())
_SHAPES = {
    "lemma": (r"\S+(?: \S+)*", "a lemma"),
    "upos": ("|".join(TAG_NAMES), "a universal tag"),
    "xpos": (r"\S+", "a tag"),
    LABEL: (r"[^\W\d]+(?::\w+)*", "a relation"),
    "1": (r"[^\W\d]+", "a relation without a subtype"),
    "2": (r"\w+(?::\w+)*", "a subtype"),
}


def check_value(name: str, value: str | None) -> None:
    """Refuse what must not be written. None stands for a value that is not known yet."""
    if name == "form" or item_name(name) in ("SpaceAfter", "SpacesAfter"):
        raise InputError("a rewrite leaves the text as it is. Revise the transcription instead.")
    if name in _SHAPES:
        shape, what = _SHAPES[name]
    elif name.startswith(IN_MISC) or re.fullmatch(FEATURE_NAME, item_name(name)):
        shape, what = r"[^\s|]+(?: [^\s|]+)*", "a feature's value"
    else:
        raise InputError(f"`{name}` is not lemma, upos, xpos, deprel or a feature like `Case`.")
    if value == "" and name in (LABEL, "1"):
        raise InputError("an edge keeps a label. Use `del_edge` and `add_edge` to move it.")
    if value and not re.fullmatch(shape, value):
        raise InputError(f"{value!r} is not {what}.")


def cell_of(word: Row, name: str) -> str:
    """The cell that holds a feature: MISC if it is asked for or only it has the feature."""
    key = item_name(name)
    only_there = key in read_features(word.misc) and key not in read_features(word.feats)
    return "misc" if name.startswith(IN_MISC) or only_there else "feats"


@dataclass(eq=False)
class _Edge:
    head: int
    dependent: int
    label: str


class Edit:
    """Each command sees what the ones before it did. What cannot be done raises `InputError`."""

    def __init__(
        self, words: Sequence[Row], nodes: Mapping[str, int], edges: Mapping[str, Link]
    ) -> None:
        self._words, self._nodes = words, nodes
        self._wishes: Wishes = {}
        attached = (word for word in words if word.head != MISSING)
        self._edges = [_Edge(int(word.head), int(word.id), word.deprel) for word in attached]
        self._named = {name: self._into(nodes[link.second])[0] for name, link in edges.items()}

    def read(self, owner: str, name: str) -> str:
        if name in _OF_AN_EDGE:
            label = self._edge(owner).label
            value = label if name == LABEL else label.partition(":")[0 if name == "1" else 2]
        else:
            word = self._word(owner)
            own = getattr(word, name if name in CELLS else cell_of(word, name))
            value = own if name in CELLS else read_features(own).get(item_name(name), "")
            value = self._wishes.get((int(word.id), name), value)
        if value in ("", MISSING) and name != "form":
            raise InputError(f"{owner} has no {name} to copy.")
        return value

    def write(self, owner: str, name: str, value: str) -> None:
        check_value(name, value)
        if name in _OF_AN_EDGE:
            edge = self._edge(owner)
            main, _, subtype = edge.label.partition(":")
            parts = {LABEL: [value], "1": [value, subtype], "2": [main, value]}[name]
            edge.label = ":".join(filter(None, parts))
            return
        word = self._word(owner)
        item = f"{item_name(name)}={value}"
        in_feats = name not in CELLS and cell_of(word, name) == "feats"
        if value and in_feats and not FEATURE.fullmatch(item):
            raise InputError(f"FEATS cannot hold {item}. For MISC, write {owner}.{IN_MISC}{name}.")
        if in_feats:
            value = ",".join(sorted(set(value.split(",")), key=str.lower))
        self._wishes[int(word.id), name] = value

    def add(self, name: str, head: str, dependent: str, label: str) -> None:
        edge = self._named[name] = _Edge(self._nodes[head], int(self._word(dependent).id), label)
        if not any(vars(each) == vars(edge) for each in self._edges):
            self._edges.append(edge)

    def delete(self, name: str) -> None:
        self._edges = [each for each in self._edges if each is not self._named[name]]

    def delete_between(self, head: str, dependent: str, label: str) -> None:
        for edge in self._into(self._nodes[dependent]):
            if edge.head == self._nodes[head] and label in ("", edge.label):
                self._edges.remove(edge)

    def shift(self, old: str, new: str, *, inward: bool, outward: bool) -> None:
        """As in Grew, an edge between two nodes of the pattern stays."""
        source, target, matched = self._nodes[old], int(self._word(new).id), self._nodes.values()
        for edge in self._edges:
            if outward and edge.head == source and edge.dependent not in matched:
                edge.head = target
            elif inward and edge.dependent == source and edge.head not in matched:
                edge.dependent = target

    def wishes(self) -> Wishes:
        wishes, into = dict(self._wishes), dict[int, _Edge]()
        for edge in self._edges:
            if into.setdefault(edge.dependent, edge) is not edge:
                raise InputError(f"word {edge.dependent} would have two heads.")
        for number, word in enumerate(self._words, 1):
            if (new := into.get(number)) is None:
                if word.head != MISSING:
                    raise InputError(f"word {number} would have no head.")
                continue
            if not new.label:
                raise InputError(f"word {number} would have no relation.")
            cells = {"head": str(new.head), LABEL: new.label}
            wishes |= {(number, k): v for k, v in cells.items() if v != getattr(word, k)}
        return wishes

    def _word(self, node: str) -> Row:
        if not self._nodes[node]:
            raise InputError(f"{node} is the anchor above the root here, and not a word.")
        return self._words[self._nodes[node] - 1]

    def _into(self, word: int) -> list[_Edge]:
        return [edge for edge in self._edges if edge.dependent == word]

    def _edge(self, owner: str) -> _Edge:
        if owner in self._named:
            return self._named[owner]
        if not (edges := self._into(self._nodes[owner])):
            raise InputError(f"{owner} has no head, and so no relation.")
        return edges[-1]
