"""A corpus's reference word lists."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.errors import NotFound
from emenda_common.stubs import lexicon_pb2 as pb
from emenda_common.validation import check_name
from emenda_corpus.corpora import find_corpus
from emenda_corpus.lexicon.tables import WordListRow
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.languages import INDETERMINATE, stored_words
from emenda_treebank.sentence import compose, fold
from emenda_treebank.word_lists import read_word_list

MAX_LABEL_LENGTH = 60


def lists_of(session: Session, corpus: str) -> Sequence[WordListRow]:
    find_corpus(session, corpus)
    query = select(WordListRow).filter_by(corpus=corpus).order_by(WordListRow.place)
    return session.scalars(query).all()


def view(row: WordListRow) -> pb.WordList:
    return pb.WordList(name=row.name, label=row.label, words=row.words, words_blob=row.content)


def read_uploads(blobs: BlobStore, request: pb.SetWordListRequest, notes: Notes) -> bytes:
    check_name(request.word_list, "a word list")
    if not request.files:
        raise InputError("A word list needs a file.")
    words: set[str] = set()
    for upload in request.files:
        with blobs.open(upload.content_blob) as file:
            words |= read_word_list(file, upload.name, notes)
    return stored_words(words)


def set_list(
    session: Session, blobs: BlobStore, request: pb.SetWordListRequest, content: bytes
) -> WordListRow:
    lists = lists_of(session, request.corpus)
    others = [each for each in lists if each.name != request.word_list]
    old = next((each for each in lists if each not in others), None)
    label = _label(request.label.strip() or (old.label if old else request.word_list), others)
    places = [0, *(each.place for each in lists)]
    row = WordListRow(
        corpus=request.corpus,
        name=request.word_list,
        place=min(places) - 1 if request.first else old.place if old else max(places) + 1,
        label=label,
        content=blobs.put_bytes(content),
        words=content.count(b"\n"),
    )
    return session.merge(row)


def remove_list(session: Session, corpus: str, name: str) -> None:
    if (row := session.get(WordListRow, (find_corpus(session, corpus).corpus, name))) is None:
        raise NotFound(f"The corpus {corpus} has no word list {name!r}.")
    session.delete(row)


def _label(typed: str, others: Sequence[WordListRow]) -> str:
    """In another case, it is still the label that other lists have."""
    label = compose(" ".join(typed.split()))
    if len(label) > MAX_LABEL_LENGTH or "\0" in label or fold(label) == INDETERMINATE:
        raise InputError(
            f"A label is a language's name of up to {MAX_LABEL_LENGTH} characters, "
            f"other than {INDETERMINATE!r}."
        )
    return next((each.label for each in others if fold(each.label) == fold(label)), label)
