"""A sentence as tokens that can be changed and moved, and putting it together again.

While tokens are being changed, a row's ID is only a name, which heads and DEPS refer to.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from emenda_treebank.errors import InputError
from emenda_treebank.sentence import MAX_WORDS, MISSING, Row, Sentence, key_of

_SPACING = ("SpaceAfter", "SpacesAfter")


@dataclass
class Token:
    words: list[Row]
    span: Row | None = None
    """The row of a multiword token."""
    gap: str = " "
    """What stands between it and the next token in the text."""
    empty_nodes: list[Row] = field(default_factory=list)
    """Those that follow it. Before a sentence's first word, they have a token with no words."""

    @property
    def surface(self) -> Row:
        return self.span or self.words[0]

    def set_gap(self, gap: str) -> None:
        """Change the gap, and `SpaceAfter` with it."""
        self.gap = gap
        row = without_spacing(self.surface)
        row = row if gap else with_misc(row, "SpaceAfter=No")
        if self.span:
            self.span = row
        else:
            self.words[0] = row


def without_spacing(row: Row) -> Row:
    items = [item for item in row.misc.split("|") if key_of(item) not in _SPACING]
    return row._replace(misc="|".join(items) or MISSING)


def with_misc(row: Row, item: str) -> Row:
    return row._replace(misc=item if row.misc == MISSING else f"{row.misc}|{item}")


def tokens_of(sentence: Sentence, *, prefix: str = "") -> list[Token]:
    """With a `prefix` to every ID, the tokens of several sentences can stand together."""
    tokens: list[Token] = []
    covered = 0
    for original in sentence.rows:
        row = _relabelled(original, prefix) if prefix else original
        if "-" in original.id:
            tokens.append(Token([], row))
            covered = int(original.id.partition("-")[2])
        elif "." in original.id:
            if not tokens:
                tokens.append(Token([], gap=""))
            tokens[-1].empty_nodes.append(row)
        elif int(original.id) <= covered:
            tokens[-1].words.append(row)
        else:
            tokens.append(Token([row]))
    _find_gaps([token for token in tokens if token.words], sentence.text or "")
    return tokens


def _relabelled(row: Row, prefix: str) -> Row:
    def named(old: str) -> str:
        return old if old in ("0", MISSING) else prefix + old

    deps = "|".join(named(head) + colon + label for head, colon, label in _edges(row))
    return row._replace(id=prefix + row.id, head=named(row.head), deps=deps or MISSING)


def _edges(row: Row) -> list[tuple[str, str, str]]:
    return [] if row.deps == MISSING else [edge.partition(":") for edge in row.deps.split("|")]


def _find_gaps(tokens: Sequence[Token], text: str) -> None:
    """From the text as far as the tokens spell it, and from `SpaceAfter` beyond that."""
    for token in tokens:
        form = token.surface.form
        if text.startswith(form) and (rest := text[len(form) :]).strip():
            text = rest.lstrip()
            token.gap = rest[: len(rest) - len(text)]
        else:
            text, token.gap = "", " " * token.surface.space_after


def assemble(
    comments: Sequence[str], tokens: Sequence[Token], merged: Mapping[str, str] | None = None
) -> tuple[Sentence, dict[str, str]]:
    """The sentence with its IDs, heads, DEPS and text put right, and each row's new ID.

    What referred to a word that is `merged` into another refers to that one. A head that is gone
    becomes missing, and an enhanced edge from one is dropped.
    """
    rows: list[Row] = []
    ids: dict[str, str] = {}
    words = empty_nodes = 0
    for token in tokens:
        if token.span:
            rows.append(token.span._replace(id=f"{words + 1}-{words + len(token.words)}"))
        for word in token.words:
            words, empty_nodes = words + 1, 0
            ids[word.id] = str(words)
            rows.append(word._replace(id=str(words)))
        for node in token.empty_nodes:
            empty_nodes += 1
            ids[node.id] = f"{words}.{empty_nodes}"
            rows.append(node._replace(id=ids[node.id]))
    if not 0 < words <= MAX_WORDS:
        raise InputError(f"A sentence needs at least one word, and at most {MAX_WORDS:,}.")
    targets = (
        {"0": "0"} | ids | {old: ids[new] for old, new in (merged or {}).items() if new in ids}
    )
    text = "".join(token.surface.form + token.gap for token in tokens if token.words).strip()
    sentence = Sentence(comments, [_redirected(row, targets) for row in rows])
    return (sentence if sentence.text == text else sentence.with_attribute("text", text)), ids


def _redirected(row: Row, targets: Mapping[str, str]) -> Row:
    head = targets.get(row.head, MISSING)
    lost = row.head != MISSING and head in (MISSING, row.id)
    edges = {
        (targets[old], label) for old, _, label in _edges(row) if targets.get(old, row.id) != row.id
    }
    misc = [
        f"CopyOf={targets.get(item[7:], item[7:])}" if item.startswith("CopyOf=") else item
        for item in row.misc.split("|")
    ]
    return row._replace(
        head=MISSING if lost else head,
        deprel=MISSING if lost else row.deprel,
        deps=_deps(edges),
        misc="|".join(misc),
    )


def _deps(edges: Iterable[tuple[str, str]]) -> str:
    ordered = sorted(edges, key=lambda edge: ([*map(int, edge[0].split("."))], edge[1]))
    return "|".join(f"{head}:{label}" for head, label in ordered) or MISSING
