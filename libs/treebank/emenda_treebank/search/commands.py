"""Reads a rule: a request, and the commands to carry out at each of its matches."""

from collections.abc import Callable
from dataclasses import dataclass

from emenda_treebank.errors import InputError
from emenda_treebank.search.clauses import LABEL, Link, Request
from emenda_treebank.search.editing import Edit, check_value
from emenda_treebank.search.requests import (
    read_braces,
    read_dotted,
    read_items,
    resolved,
)
from emenda_treebank.search.scanner import NAME, Scanner

Command = Callable[[Edit], None]
_NOT_READ = r"(?:add_node|del_node|append_feats|prepend_feats|unorder|insert)\b"


@dataclass(frozen=True)
class Rule:
    request: Request
    commands: list[Command]


def read_rule(text: str) -> Rule:
    """With or without Grew's `rule name { … }` around it."""
    scanner = Scanner(text)
    wrapped = scanner.take(rf"rule\s+{NAME}\s*\{{")
    request = read_items(scanner)
    at, _ = scanner.at, scanner.need(r"commands\b", "`commands { … }`")
    reader = _CommandReader(scanner, request)
    read_braces(scanner, lambda: reader.commands.append(reader.read()))
    if wrapped:
        scanner.need(r"\}", "`}`")
    if not scanner.ended:
        raise scanner.fault("a rewrite is one rule, which ends with its commands.")
    if not reader.commands:
        raise scanner.fault("there are no commands. Give one like `X.upos = NOUN`.", at)
    return Rule(request, reader.commands)


class _CommandReader:
    def __init__(self, scanner: Scanner, request: Request) -> None:
        self._scanner = scanner
        self._nodes = request.pattern.nodes
        self._edges = dict(request.pattern.edges)
        self.commands: list[Command] = []

    def read(self) -> Command:
        scanner = self._scanner
        if other := scanner.sees(_NOT_READ):
            raise scanner.unsupported(f"`{other}`")
        if scanner.take(r"del_feat\b"):
            at, target = scanner.at, self._feature()
            self._check(target[1], "", at)
            return lambda edit: edit.write(*target, "")
        if scanner.take(r"del_edge\b"):
            return self._read_deletion()
        if scanner.take(r"add_edge\b"):
            return self._read_addition()
        if shift := scanner.take(r"shift(?:_in|_out)?\b"):
            old = self._node()
            if scanner.sees(r"=\["):
                raise scanner.unsupported("a shift of some labels only")
            _, new = scanner.need("==>", "`==>`"), self._node()
            inward, outward = shift != "shift_out", shift != "shift_in"
            return lambda edit: edit.shift(old, new, inward=inward, outward=outward)
        if not scanner.sees(rf"{NAME}\s*\."):
            scanner.need(r"\}", "a command or `}`")
        return self._read_assignment()

    def _read_assignment(self) -> Command:
        scanner = self._scanner
        at, target, _ = scanner.at, self._feature(), scanner.need("=", "`=`")
        parts: list[tuple[str, str] | str] = []
        while not parts or scanner.take(r"\+"):
            parts.append(self._feature() if scanner.sees(rf"{NAME}\s*\.") else scanner.value())
            if scanner.sees(r"\["):
                raise scanner.unsupported("a slice")
        texts = [part for part in parts if isinstance(part, str)]
        self._check(target[1], "".join(texts) if texts == parts else None, at)

        def assign(edit: Edit) -> None:
            values = (part if isinstance(part, str) else edit.read(*part) for part in parts)
            edit.write(*target, "".join(values))

        return assign

    def _read_deletion(self) -> Command:
        scanner, at = self._scanner, self._scanner.at
        if scanner.sees(rf"{NAME}\s*-"):
            head, label, dependent = self._edge()
            return lambda edit: edit.delete_between(head, dependent, label)
        if (name := scanner.need(NAME, "an edge")) not in self._edges:
            raise scanner.fault(f"no edge is named `{name}`. Name it, as `{name}: X -> Y`.", at)
        return lambda edit: edit.delete(name)

    def _read_addition(self) -> Command:
        scanner, at, name = self._scanner, self._scanner.at, ""
        if scanner.sees(rf"{NAME}\s*:"):
            name, _ = scanner.take(NAME), scanner.take(":")
            if name in (*self._nodes, *self._edges):
                raise scanner.fault(f"the name `{name}` is taken.", at)
        head, label, dependent = self._edge()
        if name:
            self._edges[name] = Link("head", head, dependent)
        elif not label:
            raise scanner.fault("the new edge needs a label, as in `X -[obj]-> Y`.", at)
        return lambda edit: edit.add(name, head, dependent, label)

    def _edge(self) -> tuple[str, str, str]:
        scanner, head, label = self._scanner, self._node(), ""
        if scanner.need(r"->|-\[", "`->` or `-[`") == "-[":
            at, label, _ = scanner.at, scanner.value(), scanner.need(r"\]->", "`]->`")
            self._check(LABEL, label, at)
        return head, label, self._node()

    def _node(self) -> str:
        at, name = self._scanner.at, self._scanner.need(NAME, "the name of a node")
        return resolved(self._scanner, at, name, "", self._nodes, {}).node

    def _feature(self) -> tuple[str, str]:
        at, (owner, name) = self._scanner.at, read_dotted(self._scanner)
        return owner, resolved(self._scanner, at, owner, name, self._nodes, self._edges).name

    def _check(self, name: str, value: str | None, at: int) -> None:
        try:
            check_value(name, value)
        except InputError as error:
            raise self._scanner.fault(str(error), at) from None
