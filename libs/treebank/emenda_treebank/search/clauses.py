"""What a request says, once it is read.

In a tree an edge is known by its dependent, so an edge's label is a feature of that node.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from emenda_treebank.search.conditions import Condition

LABEL = "deprel"
EDGE_FEATURES = {"label": LABEL, "1": "1", "2": "2"}
"""The whole label, what stands before its colon, and what stands after."""


class Feature(NamedTuple):
    node: str
    name: str


@dataclass(frozen=True)
class Has:
    """The node meets all the conditions of one of the alternatives."""

    node: str
    alternatives: tuple[tuple[Condition, ...], ...]


@dataclass(frozen=True)
class Attached:
    """The node has a head, or else a dependent, by an edge that meets the conditions."""

    node: str
    label: tuple[Condition, ...]
    to_head: bool


@dataclass(frozen=True)
class Link:
    """Of a `head`, `ancestor` or `crossing`, or a `delta` or `length` between `low` and `high`."""

    kind: Literal["head", "ancestor", "crossing", "delta", "length"]
    first: str
    second: str
    low: int = 0
    high: int = 0


@dataclass(frozen=True)
class Comparison:
    one: Feature
    other: Feature
    equal: bool


@dataclass
class Block:
    """A pattern, a `with` or a `without`."""

    nodes: list[str] = field(default_factory=list)
    """Those that it brings in, in the order in which they are first named."""
    edges: dict[str, Link] = field(default_factory=dict)
    of_words: list[Has | Attached] = field(default_factory=list)
    of_pairs: list[Link | Comparison] = field(default_factory=list)
    of_metadata: list[Condition] = field(default_factory=list)
    projective: list[bool] = field(default_factory=list)
    forbidden: bool = False

    def may_be_anchor(self, node: str) -> bool:
        """Grew's node 0, the root's head, is found only by a node that heads an edge."""
        return any(
            isinstance(each, Link) and each.kind == "head" and each.first == node
            for each in self.of_pairs
        )


@dataclass
class Request:
    pattern: Block
    filters: list[Block]

    def features(self) -> set[str]:
        """The names of all the features that it looks at."""
        names = {each.name for each in self.of_words()}
        for block in (self.pattern, *self.filters):
            for clause in (*block.of_words, *block.of_pairs):
                if isinstance(clause, Comparison):
                    names |= {clause.one.name, clause.other.name}
                elif isinstance(clause, Attached) or (
                    isinstance(clause, Link) and clause.kind not in ("delta", "length")
                ):
                    names.add(LABEL)
        return names

    def of_words(self) -> list[Condition]:
        """All that it asks of words' features and edges' labels."""
        return [
            each
            for block in (self.pattern, *self.filters)
            for clause in block.of_words
            for some in (clause.alternatives if isinstance(clause, Has) else [clause.label])
            for each in some
        ]

    def of_metadata(self) -> list[Condition]:
        return [each for block in (self.pattern, *self.filters) for each in block.of_metadata]
