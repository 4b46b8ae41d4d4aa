"""Treebanks from elsewhere that a corpus learns from: for a base model, or as auxiliaries."""

import io
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_common.errors import Conflict, NotFound
from emenda_common.stubs import corpus_pb2 as pb
from emenda_common.validation import check_name
from emenda_corpus import arrivals, exports, gold
from emenda_corpus.corpora import find_corpus, lock_of
from emenda_corpus.tables import CORRECTED, AuxiliaryRow, SentenceRow
from emenda_treebank.auxiliary.differences import compare, suggested_mapping
from emenda_treebank.auxiliary.mapping import LabelMapping, read_mapping
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.reader import read_conllu
from emenda_treebank.sentence import Sentence


class OtherTreebanks:
    """None is trained on with a sentence that has the text of one of the corpus's gold."""

    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs

    def store(self, corpus: str, files: Sequence[pb.Upload], notes: Notes) -> tuple[str, pb.Size]:
        gold_texts, size = self._gold(corpus), pb.Size()

        def texts() -> Iterator[str]:
            for upload in files:
                name = upload.name
                with (
                    tempfile.TemporaryFile() as spool,
                    self._blobs.open(upload.content_blob) as file,
                ):
                    arrived = arrivals.read_file(
                        read_conllu(file, name, notes), name, CORRECTED, spool, notes
                    )
                    for each in arrived.sentences:
                        if each.fingerprint in gold_texts:
                            notes.add(name, each.line, "has the text of a gold sentence: left out")
                            continue
                        size.sentences += 1
                        size.words += each.words
                        yield arrived.conllu(each)
            if not size.sentences:
                raise InputError("The treebank has no sentence to train on.")

        return self._blobs.put_text(texts()), size

    def set(self, request: pb.SetAuxiliaryRequest) -> pb.SetAuxiliaryResponse:
        check_name(request.treebank, "a treebank")
        _mapping(request.rules)
        notes, key = Notes(), {"corpus": request.corpus, "name": request.treebank}
        stored = self.store(request.corpus, request.files, notes) if request.files else None
        with self._database.write(lock_of(request.corpus)) as session:
            if stored:
                blob, size = stored
                session.merge(
                    AuxiliaryRow(**key, content=blob, sentences=size.sentences, words=size.words)
                )
            row = _find(session, request.corpus, request.treebank)
            row.licence = request.licence if request.HasField("licence") else row.licence
            row.rules = request.rules if request.HasField("rules") else row.rules
        return pb.SetAuxiliaryResponse(auxiliary=_view(row), notes=notes.messages())

    def remove(self, corpus: str, name: str) -> None:
        with self._database.write(lock_of(corpus)) as session:
            session.delete(_find(session, corpus, name))

    def views(self, corpus: str) -> list[pb.Auxiliary]:
        return [_view(row) for row in self._rows(corpus)]

    def compare(self, corpus: str, name: str) -> pb.CompareAuxiliaryResponse:
        query = exports.ACCEPTED.where(
            SentenceRow.corpus == corpus, SentenceRow.status == CORRECTED
        )
        with self._database.read() as session:
            row = _find(session, corpus, name)
            own = [Sentence.from_conllu(each) for each in session.scalars(query)]
        if not own:
            raise Conflict(f"The corpus {corpus} has no corrected sentence to compare {name} with.")
        found = compare(own, self._mapped(row))
        return pb.CompareAuxiliaryResponse(
            differences=[pb.Convention(**asdict(each)) for each in found],
            suggested=suggested_mapping(found).rules,
        )

    def prepare(self, corpus: str) -> Iterator[pb.Treebank]:
        """Gold may have grown since a treebank was added."""
        gold_texts = self._gold(corpus)
        for row in self._rows(corpus):
            kept = (s for s in self._mapped(row) if arrivals.digest(s.characters) not in gold_texts)
            blob = self._blobs.put_text(each.to_conllu() for each in kept)
            yield pb.Treebank(name=row.name, licence=row.licence, conllu_blob=blob)

    def _mapped(self, row: AuxiliaryRow) -> Iterator[Sentence]:
        with self._blobs.open(row.content) as file:
            yield from _mapping(row.rules).apply(read_conllu(file, row.name))

    def _rows(self, corpus: str) -> Sequence[AuxiliaryRow]:
        with self._database.read() as session:
            find_corpus(session, corpus)
            rows = session.scalars(select(AuxiliaryRow).filter_by(corpus=corpus))
            return sorted(rows, key=lambda row: row.name)

    def _gold(self, corpus: str) -> frozenset[str]:
        with self._database.read() as session:
            find_corpus(session, corpus)
            return frozenset(gold.fingerprints(session, corpus))


def _find(session: Session, corpus: str, name: str) -> AuxiliaryRow:
    find_corpus(session, corpus)
    if (row := session.get(AuxiliaryRow, (corpus, name))) is None:
        raise NotFound(f"The corpus {corpus} has no auxiliary treebank {name!r}.")
    return row


def _mapping(rules: str) -> LabelMapping:
    return read_mapping(io.BytesIO(rules.encode()), "the mapping")


def _view(row: AuxiliaryRow) -> pb.Auxiliary:
    size = pb.Size(sentences=row.sentences, words=row.words)
    return pb.Auxiliary(name=row.name, licence=row.licence, size=size, rules=row.rules)
