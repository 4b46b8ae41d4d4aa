"""Reads and checks uploaded files before any record is touched."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO

from emenda_corpus.tables import GOLD, UNANNOTATED
from emenda_treebank import validation
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.marks import PREDICTED, marked, status_mark
from emenda_treebank.reader import with_id_and_text
from emenda_treebank.sentence import MISSING, Sentence
from emenda_treebank.structure import check_tree, tree_fault

MAX_ID_LENGTH = 400


@dataclass(slots=True)
class Arrival:
    """What is needed to place a sentence. Its text waits in a spool, so memory stays small."""

    line: int
    sent_id: str
    written_id: str
    fingerprint: str
    words: int
    length: int
    start: int
    size: int

    @property
    def origin(self) -> str:
        first_use = self.written_id.partition("\n")[0] or self.written_id
        return digest(f"{first_use}\n{self.fingerprint}")


@dataclass
class ArrivedFile:
    name: str
    spool: IO[bytes]
    has_ids: bool = False
    digest: str | None = None
    splitter: str | None = None
    """These two are as in `FileRow`."""
    sentences: list[Arrival] = field(default_factory=list)

    @property
    def all_have_ids(self) -> bool:
        return not any(each.written_id.startswith("\n") for each in self.sentences)

    def conllu(self, arrival: Arrival) -> str:
        self.spool.seek(arrival.start)
        return self.spool.read(arrival.size).decode()


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def sizes(sentence: Sentence) -> tuple[int, int]:
    """Its words, and those that are not punctuation."""
    words = sentence.words
    return len(words), sum(not word.is_punctuation for word in words)


def read_file(
    read: Iterable[Sentence],
    name: str,
    status: str,
    spool: IO[bytes],
    notes: Notes,
    *,
    raw: bool = False,
) -> ArrivedFile:
    arrived = ArrivedFile(name, spool)
    repeats: Counter[str] = Counter()
    sentences = _checked(read, name, status, notes)
    for number, sentence in enumerate(sentences, 1):
        line, sent_id = sentence.line, sentence.sent_id
        arrived.has_ids |= sent_id is not None
        # Neither a place nor a repeat can equal an ID as written, which holds no line break.
        written_id = sent_id or f"\n{number}"
        repeats[written_id] += 1
        if repeats[written_id] > 1:
            written_id += f"\n{repeats[written_id]}"
        sentence = with_id_and_text(sentence, name, number, Notes() if raw else notes)
        sent_id = sent_id or sentence.sent_id or ""
        if len(sent_id) > MAX_ID_LENGTH:
            raise InputError.at(name, line, f"the sent_id is over {MAX_ID_LENGTH} characters long.")
        start, size = spool.tell(), spool.write(sentence.to_conllu().encode())
        fingerprint = digest(sentence.characters)
        arrived.sentences.append(
            Arrival(line, sent_id, written_id, fingerprint, *sizes(sentence), start, size)
        )
    # In TEI, an ID here and there says nothing of the sentences between.
    arrived.has_ids &= not raw or arrived.all_have_ids
    if not arrived.sentences:
        notes.add(name, 1, "the file holds no sentences")
    return arrived


def check_annotation(sentence: Sentence, name: str) -> None:
    """Refuse what cannot stand as a person's work."""
    check_tree(sentence, name)
    if marked(sentence, PREDICTED):
        mark = status_mark(PREDICTED)
        cause = f"the sentence is a prediction. Once it is checked, remove its line `{mark}`."
        raise InputError.at(name, sentence.line, cause)


def _checked(
    sentences: Iterable[Sentence], name: str, status: str, notes: Notes
) -> Iterator[Sentence]:
    """Refuse what cannot serve as gold or as a correction, and warn of the rest."""
    for_validator: list[Sentence] = []
    for sentence in sentences:
        if status == UNANNOTATED:
            if sentence.has_tree:
                fault = tree_fault(sentence)
                notes.add(name, sentence.line, _BROKEN_TREE if fault else _UNUSED_TREE)
        else:
            check_annotation(sentence, name)
            if status == GOLD and not sentence.has_tree:
                word = next(word for word in sentence.words if word.edge == MISSING)
                cause = f"word {word.id} has no head or no relation, and gold needs whole trees."
                raise InputError.at(name, sentence.line_of(word), cause)
            if status != GOLD and marked(sentence, GOLD):
                cause = "the sentence is marked as gold, which must not be trained on."
                raise InputError.at(name, sentence.line, cause)
            if all(cell == MISSING for word in sentence.words for cell in word[2:8]):
                cause = f"the sentence has no annotation, so it cannot be imported as {status}."
                raise InputError.at(name, sentence.line, cause)
            if len(for_validator) <= validation.CHECKED_SENTENCES:
                for_validator.append(with_id_and_text(sentence, name, 0, Notes()))
        yield sentence
    validation.warn(for_validator, name, notes)


_UNUSED_TREE = "a tree that pre-annotation will replace; import it as corrected to train on it"
_BROKEN_TREE = "a cycle or a second root, which pre-annotation will replace"
