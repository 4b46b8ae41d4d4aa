"""Corpora as wholes: their settings, sizes and lexicons."""

from collections.abc import Mapping
from typing import Any, get_args

from sqlalchemy import LargeBinary, cast, func, select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.corpus_settings import CorpusSettings, changed
from emenda_common.errors import NotFound
from emenda_common.messages import to_struct
from emenda_common.stubs import corpus_pb2 as pb
from emenda_common.tables import BlobReference
from emenda_common.validation import check_corpus_name
from emenda_common.vocabulary import Selection
from emenda_corpus.tables import CorpusRow, LexiconRow, RevisionRow, SentenceRow


def lock_of(corpus: str) -> str:
    """Every write to a corpus holds this lock, so a snapshot never sees half a save."""
    return f"corpus {corpus}"


def find_corpus(session: Session, name: str) -> CorpusRow:
    if (corpus := session.get(CorpusRow, name)) is None:
        raise NotFound(f"There is no corpus {name!r}. `emenda corpus list` shows those there are.")
    return corpus


def find_or_make_corpus(session: Session, name: str) -> CorpusRow:
    if (corpus := session.get(CorpusRow, name)) is None:
        check_corpus_name(name)
        session.add(corpus := CorpusRow(corpus=name, settings={}))
        session.flush()
    return corpus


def change_settings(corpus: CorpusRow, changes: Mapping[str, Any]) -> None:
    corpus.settings = changed(corpus.settings, changes)


def settings_of(corpus: CorpusRow) -> dict[str, Any]:
    return CorpusSettings.model_validate(corpus.settings).model_dump(mode="json")


def describe(session: Session, corpus: CorpusRow) -> pb.Corpus:
    sizes = session.execute(
        select(SentenceRow.status, func.count(), func.sum(SentenceRow.words))
        .filter_by(corpus=corpus.corpus)
        .group_by(SentenceRow.status)
    )
    counted: dict[str, Any] = {
        status: pb.Size(sentences=count, words=words) for status, count, words in sizes
    }
    lexicon = current_lexicon(session, corpus.corpus)
    return pb.Corpus(
        name=corpus.corpus,
        lexicon_entries=lexicon.entries if lexicon else 0,
        settings=to_struct(settings_of(corpus)),
        **{status: counted.get(status, pb.Size()) for status in get_args(Selection)},
    )


def measure_storage(session: Session, blobs: BlobStore) -> pb.MeasureStorageResponse:
    sizes = {each.key: each.size for each in blobs.objects.list("blobs/")}
    report = pb.MeasureStorageResponse()
    for corpus, blob in session.execute(select(BlobReference.corpus, BlobReference.blob)):
        report.blob_bytes[corpus] += sizes.get(blob, 0)
    sqlite = session.get_bind().dialect.name == "sqlite"
    text = RevisionRow.conllu
    size = func.length(cast(text, LargeBinary)) if sqlite else func.octet_length(text)
    query = select(RevisionRow.corpus, func.sum(size)).group_by(RevisionRow.corpus)
    report.record_bytes.update((corpus, total) for corpus, total in session.execute(query))
    return report


def current_lexicon(session: Session, corpus: str) -> LexiconRow | None:
    versions = select(LexiconRow).filter_by(corpus=corpus).order_by(LexiconRow.number.desc())
    return session.scalar(versions.limit(1))
