"""Decides what a release holds: the sentences that pass the validator's level 2, once fitted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from emenda_treebank import validation
from emenda_treebank.errors import InputError
from emenda_treebank.provenance import begins_document
from emenda_treebank.release.fitting import Fitter, before_a_break, plain_id
from emenda_treebank.release.parts import PARTS, Source, divide
from emenda_treebank.sentence import COLUMNS, MISSING, Sentence, compose, key_of

REQUIRED_LEVEL = 2
ENHANCED_SHARE = 0.01
"""With fewer sentences whose DEPS says more than their tree, those are slips and not graphs."""

_BREAKS = ("newdoc", "newpar")


@dataclass(frozen=True)
class Facts:
    corpus: str
    language: str
    treebank: str
    licence: str = ""
    genre: str = ""
    contact: str = ""
    documents: int = 1
    unfinished: int = 0
    """Sentences to review, and gold to annotate."""

    @property
    def prefix(self) -> str:
        return f"{self.language}_{self.treebank}"


class Fault(NamedTuple):
    sent_id: str
    """As the corpus has it."""
    released: bool
    level: int | None
    word: str
    test: str
    message: str


class Released(NamedTuple):
    source: Source
    conllu: str
    own_id: str
    sent_id: str
    words: int
    characters: str


@dataclass
class Contents:
    parts: dict[str, list[Released]] = field(default_factory=dict)
    method: str = ""
    faults: list[Fault] = field(default_factory=list)
    moved: Counter[str] = field(default_factory=Counter)
    filled: set[str] = field(default_factory=set)
    """The columns that some word has a value in."""
    enhanced: bool = False
    level: int = 3
    """The highest that was checked."""

    def released(self) -> Iterator[Released]:
        return (each for part in self.parts.values() for each in part)


def select(facts: Facts, sources: Sequence[Source]) -> Contents:
    if not sources:
        raise InputError(f"{facts.corpus} has no corrected or gold sentence to release.")
    selection = _Selection(facts, sources)
    kept = [released for each in sources if (released := selection.take(each))]
    contents = selection.contents
    if not kept:
        first = next(
            each for each in contents.faults if each.level and each.level <= REQUIRED_LEVEL
        )
        raise InputError(
            f"No sentence of {facts.corpus} passes the validator's level {REQUIRED_LEVEL}. "
            f"In {first.sent_id}: {first.message}"
        )
    parts, contents.method = divide([each.source for each in kept], facts.documents)
    for name in PARTS:
        if name in parts:
            contents.parts[name] = [e for e, part in zip(kept, parts, strict=True) if part == name]
    return contents


class _Selection:
    def __init__(self, facts: Facts, sources: Sequence[Source]) -> None:
        self._ids: set[str] = set()
        graphs = 0
        for source in sources:
            sentence = Sentence.from_conllu(source.conllu)
            graphs += sentence.has_enhanced_graph
            self._ids.add(sentence.sent_id or "")
        registered = validation.is_registered(facts.language)
        self._language = facts.language if registered else "ud"
        self.contents = Contents(
            enhanced=graphs >= ENHANCED_SHARE * len(sources), level=5 if registered else 3
        )
        self._fitter = Fitter(facts.language, enhanced=self.contents.enhanced)

    def take(self, source: Source) -> Released | None:
        original = Sentence.from_conllu(source.conllu)
        own_id, notes = original.sent_id or "", []
        sent_id = self._free_id(own_id)
        sentence, moved = self._fitter.fit(original, sent_id, lambda *note: notes.append(note))
        found = self._findings(sentence)
        passes = all(each.level > REQUIRED_LEVEL for each in found)
        self.contents.faults += [
            *(
                Fault(own_id, passes, level, _word_at(sentence, line), test, message)
                for level, line, test, message in found
            ),
            *(Fault(own_id, passes, None, "", *note) for note in notes),
        ]
        if not passes:
            return None
        words = sentence.words
        self.contents.moved.update(moved)
        for column in set(COLUMNS) - self.contents.filled:
            if any(getattr(word, column) != MISSING for word in words):
                self.contents.filled.add(column)
        return Released(
            source, sentence.to_conllu(), own_id, sent_id, len(words), sentence.characters
        )

    def _findings(self, sentence: Sentence) -> list[validation.Finding]:
        if not sentence.has_tree:
            return [
                validation.Finding(REQUIRED_LEVEL, 0, "no-tree", "A head or a relation is missing.")
            ]
        found = validation.findings_up_to(self.contents.level, sentence, self._language)
        if found and found[0].test == "unreadable":
            found += validation.findings_up_to(REQUIRED_LEVEL, sentence, self._language)
        return found

    def _free_id(self, own_id: str) -> str:
        if (stem := plain_id(own_id)) == own_id:
            return own_id
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        self._ids.add(sent_id := next(name for name in names if name not in self._ids))
        return sent_id


def _word_at(sentence: Sentence, line: int) -> str:
    place = line - len(sentence.comments)
    return " ".join(sentence.rows[place][:2]) if 0 <= place < len(sentence.rows) else ""


def texts(part: Sequence[Released], *, with_documents: bool) -> Iterator[str]:
    """Whichever of a document's sentences comes first in a part says that the document begins."""
    previous, document = None, None
    for each in part:
        sentence = Sentence.from_conllu(each.conllu)
        opens = with_documents and each.source.document is not document
        if opens and not begins_document(sentence.comments):
            opening = [*map(compose, each.source.document.comments)] or ["# newdoc"]
            sentence = replace(sentence, comments=[*opening, *sentence.comments])
        if previous:
            breaks = any(key_of(comment).startswith(_BREAKS) for comment in sentence.comments)
            yield (before_a_break(previous) if breaks else previous).to_conllu()
        previous, document = sentence, each.source.document
    if previous:
        yield before_a_break(previous).to_conllu()
