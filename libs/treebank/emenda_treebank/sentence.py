"""A CoNLL-U sentence that keeps every line and cell as it was written."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

MISSING = "_"
MAX_WORDS = 5000
"""The longest sentence that is read. A parser's work grows with the square of the length."""

COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel")
"""The columns that a model predicts and a person corrects, in file order."""

_ATTRIBUTE = re.compile(r"#\s*(sent_id|text)\s*=(.*)", re.DOTALL)
_COMMENTS = re.compile(r"(?:#[^\n]*\n)*")
_FORM = re.compile(r"^\d+\t([^\t]*)", re.MULTILINE)


class Row(NamedTuple):
    """The ten cells of a word, a multiword token or an empty node."""

    id: str
    form: str
    lemma: str = MISSING
    upos: str = MISSING
    xpos: str = MISSING
    feats: str = MISSING
    head: str = MISSING
    deprel: str = MISSING
    deps: str = MISSING
    misc: str = MISSING

    @property
    def space_after(self) -> bool:
        return "SpaceAfter=No" not in self.misc.split("|")

    @property
    def edge(self) -> str:
        """The DEPS that would repeat the basic tree."""
        return MISSING if MISSING in (self.head, self.deprel) else f"{self.head}:{self.deprel}"

    @property
    def is_punctuation(self) -> bool:
        """Judged by the tag where there is one, and by the characters otherwise."""
        if self.upos != MISSING:
            return self.upos == "PUNCT"
        return all(unicodedata.category(character)[0] == "P" for character in self.form)


@dataclass(frozen=True, slots=True)
class Sentence:
    """Comment lines, then rows. `line` is where the sentence begins in its file."""

    comments: Sequence[str]
    rows: Sequence[Row]
    line: int = field(default=0, compare=False)

    @property
    def words(self) -> Sequence[Row]:
        """The syntactic words: the rows that are neither multiword tokens nor empty nodes."""
        if self.rows[-1].id == str(len(self.rows)):
            return self.rows
        return [row for row in self.rows if row.id.isdigit()]

    def tokens(self) -> Iterator[Row]:
        """The rows that stand in the text: multiword tokens, and the words outside them."""
        covered = 0
        for row in self.rows:
            if "-" in row.id:
                covered = int(row.id.partition("-")[2])
                yield row
            elif row.id.isdigit() and int(row.id) > covered:
                yield row

    @property
    def sent_id(self) -> str | None:
        return self._attribute("sent_id")

    @property
    def text(self) -> str | None:
        return self._attribute("text")

    @property
    def characters(self) -> str:
        """The text without its spaces, which is the same however it is split into tokens."""
        return compose("".join("".join(token.form for token in self.tokens()).split()))

    @property
    def has_tree(self) -> bool:
        return all(word.head != MISSING and word.deprel != MISSING for word in self.words)

    @property
    def has_enhanced_graph(self) -> bool:
        """Whether DEPS says more than the basic tree does."""
        return any(row.deps not in (MISSING, row.edge) for row in self.rows)

    def line_of(self, row: Row) -> int:
        return self.line + len(self.comments) + self.rows.index(row)

    def spell_out(self) -> str:
        """The text as the tokens and their `SpaceAfter` give it."""
        return "".join(token.form + " " * token.space_after for token in self.tokens()).rstrip(" ")

    def with_attribute(self, name: str, value: str) -> "Sentence":
        """Set the `sent_id` or `text` comment, in place if it is there."""
        comments = list(self.comments)
        names = [attribute_name(comment) for comment in comments]
        if name in names:
            comments[names.index(name)] = f"# {name} = {value}"
        else:
            place = names.index("text") if "text" in names else len(comments)
            comments.insert(place, f"# {name} = {value}")
        return replace(self, comments=comments)

    def with_words(self, words: Iterable[Row]) -> "Sentence":
        """Replace the words one for one, around the multiword tokens and empty nodes."""
        if self.words is self.rows:
            return Sentence(self.comments, list(words), self.line)
        new = iter(words)
        rows = [next(new) if row.id.isdigit() else row for row in self.rows]
        return Sentence(self.comments, rows, self.line)

    def with_annotation(self, annotation: Iterable[Sequence[str]]) -> "Sentence":
        """Give each word new values for `COLUMNS`.

        DEPS that merely repeats the basic tree follows it; an enhanced graph is kept.
        """
        words = [
            Row._make((*word[:2], *cells, *word[8:]))
            for word, cells in zip(self.words, annotation, strict=True)
        ]
        if any(word.deps != MISSING for word in words) and not self.has_enhanced_graph:
            words = [w if w.deps == MISSING else Row(*w[:8], w.edge, w.misc) for w in words]
        return self.with_words(words)

    def forms_only(self) -> "Sentence":
        """The sentence as a model under test may see it: no annotation, glosses or notes."""
        return Sentence(
            [comment for comment in self.comments if attribute_name(comment)],
            [
                Row(row.id, row.form, misc=MISSING if row.space_after else "SpaceAfter=No")
                for row in self.rows
                if "." not in row.id
            ],
            self.line,
        )

    def to_conllu(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "\n"])

    @classmethod
    def from_conllu(cls, block: str) -> "Sentence":
        """The inverse of `to_conllu`, for text that Emenda wrote. Files go through the reader."""
        lines = block[:-2].split("\n")
        comments = [line for line in lines if line[0] == "#"]
        return cls(comments, [Row(*line.split("\t")) for line in lines[len(comments) :]])

    def _attribute(self, name: str) -> str | None:
        for comment in self.comments:
            if (match := _ATTRIBUTE.match(comment)) and match[1] == name:
                return match[2].strip() or None
        return None


def blocks_of(conllu: str) -> list[str]:
    """The sentences of text that Emenda wrote, each as `from_conllu` takes it."""
    return [f"{block}\n\n" for block in conllu.split("\n\n")[:-1]]


def split_comments(block: str) -> tuple[list[str], str]:
    """A sentence's comments and the rest, without the cost of reading its rows."""
    end = match.end() if (match := _COMMENTS.match(block)) else 0
    return block[:end].split("\n")[:-1], block[end:]


def forms_in(conllu: str) -> set[str]:
    """The folded forms of its words, without the cost of reading its rows."""
    return set(map(fold, set(_FORM.findall(conllu))))


def attribute_name(comment: str) -> str | None:
    """`sent_id` or `text` if the comment gives that attribute."""
    match = _ATTRIBUTE.match(comment)
    return match[1] if match else None


def key_of(item: str) -> str:
    """What stands before the `=` of a comment or a MISC item, or all of it if it has none."""
    return item.partition("=")[0].strip("# ")


def compose(text: str) -> str:
    """The spelling by which text is compared: composed and decomposed accents are equal."""
    return unicodedata.normalize("NFC", text)


def fold(form: str) -> str:
    """The spelling by which a form is looked up: composed, and in lower case."""
    return compose(form.lower())
