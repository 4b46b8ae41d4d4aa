"""Reads a request."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from emenda_treebank.search.clauses import (
    EDGE_FEATURES,
    LABEL,
    Attached,
    Block,
    Comparison,
    Feature,
    Has,
    Link,
    Request,
)
from emenda_treebank.search.conditions import Condition, read_condition, read_values
from emenda_treebank.search.metadata import metadata_key
from emenda_treebank.search.scanner import KEY, NAME, STRING, Scanner
from emenda_treebank.sentence import MAX_WORDS

MAX_NODES = 12
_ITEM = r"(?:pattern|without|with|global)\b"


def read_request(text: str) -> Request:
    scanner = Scanner(text)
    request = read_items(scanner)
    if scanner.sees(r"commands\b"):
        raise scanner.fault("`commands` belong in a rewrite, and this is a search.")
    if not scanner.ended:
        scanner.need(_ITEM, "`pattern`, `with`, `without` or `global`")
    return request


def read_items(scanner: Scanner) -> Request:
    """As many items as stand next, and at least one."""
    pattern, filters = _BlockReader(scanner), list[_BlockReader]()
    if scanner.sees(r"(?:rule|strat|package|import|include)\b"):
        raise scanner.unsupported(f"`{scanner.sees(NAME)}`")
    item = scanner.need(_ITEM, 'an item such as `pattern { X [lemma="…"] }`')
    while item:
        if item.startswith("with"):
            filters.append(_BlockReader(scanner, forbidden=item == "without"))
        reader = filters[-1] if item.startswith("with") else pattern
        read_braces(scanner, reader.read_global if item == "global" else reader.read_clause)
        item = scanner.take(_ITEM)
    whole = pattern.finish(Block())
    return Request(whole, [each.finish(whole) for each in filters])


def read_braces(scanner: Scanner, read_one: Callable[[], None]) -> None:
    scanner.need(r"\{", "`{`")
    while not scanner.take(r"\}"):
        if not scanner.take(";"):
            read_one()


def read_dotted(scanner: Scanner) -> tuple[str, str]:
    """The two halves of `X.lemma` or `e.label`."""
    owner = scanner.need(NAME, "the name of a node")
    scanner.need(r"\.", "`.` and a feature")
    return owner, _feature_name(scanner)


def _feature_name(scanner: Scanner) -> str:
    at, name = scanner.at, scanner.need(r"\w+", "the name of a feature")
    if name in ("textform", "wordform", "__id__", "__RAW_MISC__"):
        raise scanner.unsupported(f"the feature `{name}`", at)
    if scanner.sees(r"\[\w+\]\s*(?:=|<>)"):
        raise scanner.fault(f"write a layer with two underscores, as in `{name}__psor`.")
    return name


def resolved(
    scanner: Scanner,
    at: int,
    owner: str,
    name: str,
    nodes: Sequence[str],
    edges: Mapping[str, Link],
) -> Feature:
    if owner in edges:
        if name not in EDGE_FEATURES:
            raise scanner.fault(f"an edge has `label`, `1` and `2`, but no `{name}`.", at)
        return Feature(edges[owner].second, EDGE_FEATURES[name])
    if owner not in nodes:
        known = f" There are: {', '.join([*nodes, *edges])}." if nodes else ""
        raise scanner.fault(f"the pattern has no node or edge `{owner}`.{known}", at)
    return Feature(owner, name)


class _BlockReader:
    def __init__(self, scanner: Scanner, *, forbidden: bool = False) -> None:
        self._scanner = scanner
        self._block = Block(forbidden=forbidden)
        self._mentioned: dict[str, int] = {}
        self._declared: set[str] = set()
        # A clause may use a name that a later one declares.
        self._waiting: list[Callable[[], None]] = []
        self._nodes: list[str] = []
        self._edges: dict[str, Link] = {}

    def finish(self, outer: Block) -> Block:
        block, scanner = self._block, self._scanner
        self._edges = outer.edges | block.edges
        block.nodes = [n for n in self._mentioned if n in self._declared and n not in outer.nodes]
        self._nodes = outer.nodes + block.nodes
        for name in self._edges.keys() & self._nodes:
            what = f"using the edge `{name}` as a node"
            raise scanner.unsupported(what, self._mentioned.get(name))
        if len(self._nodes) > MAX_NODES:
            at = self._mentioned[self._nodes[MAX_NODES]]
            raise scanner.fault(f"a request may join up to {MAX_NODES} nodes.", at)
        for step in self._waiting:
            step()
        return block

    def read_global(self) -> None:
        scanner = self._scanner
        if shape := scanner.take(r"is_(?:not_)?projective\b"):
            self._block.projective.append("not" not in shape)
        elif shape := scanner.sees(r"is_(?:not_)?(?:tree|forest|cyclic)\b"):
            raise scanner.unsupported(f"`{shape}`")
        else:
            self._read_metadata()

    def read_clause(self) -> None:
        scanner, at = self._scanner, self._scanner.at
        if scanner.sees(r"!?\s*meta\s*\."):
            self._read_metadata()
        elif scanner.sees(r"(?:length|delta)\s*\("):
            self._read_distance()
        elif scanner.sees(rf"!?\s*{NAME}\s*\."):
            self._read_constraint()
        elif scanner.sees(rf"{NAME}\s*><"):
            one, _, other = scanner.take(NAME), scanner.take("><"), scanner.need(NAME, "an edge")
            self._waiting.append(partial(self._add_crossing, at, one, other))
        elif scanner.sees(rf"{NAME}\s*:"):
            name, _ = scanner.take(NAME), scanner.take(":")
            if name in self._block.edges:
                raise scanner.fault(f"two edges are named `{name}`.", at)
            if (edge := self._read_edge(self._node())) is None:
                raise scanner.unsupported("a name for an edge with `*` at one end", at)
            self._block.edges[name] = edge
        elif scanner.take(r"\*"):
            self._read_edge(None)
        elif scanner.sees(_ITEM + r"\s*\{") or not scanner.sees(NAME):
            scanner.need(r"\}", "a clause or `}`")
        else:
            self._read_after(self._node())

    def _node(self) -> str:
        at, name = self._scanner.at, self._scanner.need(NAME, "the name of a node")
        self._mentioned.setdefault(name, at)
        self._declared.add(name)
        return name

    def _read_after(self, node: str) -> None:
        scanner, pairs = self._scanner, self._block.of_pairs
        if scanner.sees(r"\["):
            alternatives = [self._read_features()]
            while scanner.take(r"\|"):
                alternatives.append(self._read_features())
            self._block.of_words.append(Has(node, tuple(alternatives)))
        elif scanner.take("->>"):
            pairs.append(Link("ancestor", node, self._node()))
        elif scanner.sees("<>"):
            raise scanner.unsupported("`<>` between edges")
        elif order := scanner.take("<<?|>>?"):
            first, second = (node, self._node())[:: 1 if "<" in order else -1]
            pairs.append(Link("delta", first, second, 1, 1 if len(order) == 1 else MAX_WORDS))
        else:
            self._read_edge(node)

    def _read_features(self) -> tuple[Condition, ...]:
        scanner, conditions = self._scanner, []
        scanner.need(r"\[", "`[`")
        while not scanner.take(r"\]"):
            conditions.append(self._read_condition(_feature_name))
            if not scanner.sees(r"\]"):
                scanner.need(",", "`,` or `]`")
        return tuple(conditions)

    def _read_condition(self, read_name: Callable[[Scanner], str]) -> Condition:
        absent, name = self._scanner.take("!"), read_name(self._scanner)
        return Condition(name, "!") if absent else read_condition(self._scanner, name)

    def _read_metadata(self) -> None:
        def read_name(scanner: Scanner) -> str:
            scanner.take(r"meta\s*\.")
            name = scanner.value() if scanner.sees(STRING) else scanner.need(KEY, "a name or `}`")
            return metadata_key(name)

        self._block.of_metadata.append(self._read_condition(read_name))

    def _read_edge(self, head: str | None) -> Link | None:
        scanner, block = self._scanner, self._block
        label: tuple[Condition, ...] = ()
        if scanner.need(r"->(?!>)|-\[", "`[`, `->`, `-[`, `<` or `<<`") == "-[":
            label = self._read_label()
            scanner.need(r"\]->", "`]->`")
        if head and scanner.take(r"\*"):
            block.of_words.append(Attached(head, label, to_head=False))
            return None
        dependent = self._node()
        block.of_words.append(Attached(dependent, label, to_head=True))
        if head is None:
            return None
        block.of_pairs.append(edge := Link("head", head, dependent))
        return edge

    def _read_label(self) -> tuple[Condition, ...]:
        def read_name(scanner: Scanner) -> str:
            if other := scanner.sees(r"(?![12]\b)\w+"):
                raise scanner.unsupported(f"the edge feature `{other}`")
            return scanner.need("[12]", "`1` or `2`")

        scanner = self._scanner
        if scanner.sees(r"\^?E:"):
            raise scanner.unsupported("an enhanced dependency")
        if not scanner.sees(r"!|\w+\s*(?:=|<>)"):
            return (read_values(scanner, LABEL, "<>" if scanner.take(r"\^") else "="),)
        conditions = [self._read_condition(read_name)]
        while scanner.take(","):
            conditions.append(self._read_condition(read_name))
        return tuple(conditions)

    def _read_distance(self) -> None:
        scanner = self._scanner
        signed, _ = scanner.take(NAME) == "delta", scanner.take(r"\(")
        first, _, second = self._node(), scanner.need(",", "`,`"), self._node()
        scanner.need(r"\)", "`)`")
        operator = scanner.need("[<>]=?|=", "`=`, `<`, `<=`, `>` or `>=`")
        number = int(scanner.need(r"-?[0-9]{1,4}\b", "a whole number of words"))
        low = -MAX_WORDS if "<" in operator else number + (operator == ">")
        high = MAX_WORDS if ">" in operator else number - (operator == "<")
        self._block.of_pairs.append(Link("delta" if signed else "length", first, second, low, high))

    def _read_constraint(self) -> None:
        scanner, block = self._scanner, self._block
        absent, one = scanner.take("!"), self._mention()
        if not absent and scanner.sees(rf"(?:=|<>)\s*{NAME}\s*\."):
            equal, other = scanner.take("=|<>") == "=", self._mention()
            self._waiting.append(lambda: block.of_pairs.append(Comparison(one(), other(), equal)))
            return
        condition = Condition("", "!") if absent else read_condition(scanner, "")

        def add() -> None:
            node, name = one()
            block.of_words.append(Has(node, ((replace(condition, name=name),),)))

        self._waiting.append(add)

    def _mention(self) -> Callable[[], Feature]:
        at, (owner, name) = self._scanner.at, read_dotted(self._scanner)
        self._mentioned.setdefault(owner, at)
        return lambda: resolved(self._scanner, at, owner, name, self._nodes, self._edges)

    def _add_crossing(self, at: int, one: str, other: str) -> None:
        if one not in self._edges or other not in self._edges:
            raise self._scanner.fault("`><` stands between two named edges, as `e: X -> Y`.", at)
        ends = self._edges[one].second, self._edges[other].second
        self._block.of_pairs.append(Link("crossing", *ends))
