"""Reads a corpus's uploads, splitting raw text as the corpus has learned to."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import PurePath
from typing import IO, Any

from sqlalchemy import select

from emenda_common.blobs import BlobStore, digest_of
from emenda_common.corpus_settings import CorpusSettings, changed
from emenda_common.database import Database
from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus import arrivals, exports
from emenda_corpus.tables import CORRECTED, UNANNOTATED, CorpusRow, FileRow, SentenceRow
from emenda_treebank.any_file import beginning_of, format_of, read_any
from emenda_treebank.errors import Notes
from emenda_treebank.preparation.rules import Rules, Tally
from emenda_treebank.sentence import Sentence
from emenda_treebank.splitting.splitter import MAX_TRAINING_WORDS, Splitter


class Reading:
    """The uploads of one call. The corpus need not exist yet."""

    def __init__(
        self,
        database: Database,
        blobs: BlobStore,
        corpus: str,
        changes: Mapping[str, Any],
        notes: Notes,
    ) -> None:
        self._database = database
        self._blobs = blobs
        self._corpus = corpus
        self._notes = notes
        self._stored = lru_cache(4)(lambda blob: Splitter.from_bytes(blobs.read(blob)))
        with database.read() as session:
            row = session.get(CorpusRow, corpus)
            split = select(FileRow.name, FileRow.splitter).filter_by(corpus=corpus)
            earlier = session.execute(
                split.order_by(FileRow.number).where(FileRow.splitter.is_not(None))
            )
            self._splitters = {PurePath(name).name: blob for name, blob in earlier}
        settings = CorpusSettings.model_validate(changed(row.settings if row else {}, changes))
        self._settings, self._rules = settings.text, Rules(settings.preparation)
        self.tally = Tally()

    def read(
        self, upload: pb.Upload, status: str, spool: IO[bytes], like: str = ""
    ) -> arrivals.ArrivedFile:
        """A file is split as its namesake was, or the file that it is `like`, so that the
        sentences that they share are recognised whatever has been learned since."""
        name, notes = upload.name, self._notes
        with self._blobs.open(upload.content_blob) as file:
            raw = format_of(name, beginning_of(file), self._settings) != "conllu"
            blob = (
                (self._splitters.get(PurePath(like or name).name) or self._learned) if raw else None
            )
            splitter = self._stored(blob) if blob else None
            sentences = read_any(
                file, name, notes, settings=self._settings, splitter=splitter, make_ids=False
            )
            if self._rules and status == UNANNOTATED:  # other files are a person's work
                sentences = map(self._prepared, sentences)
            arrived = arrivals.read_file(sentences, name, status, spool, notes, raw=raw)
        arrived.digest, arrived.splitter = digest_of(upload.content_blob) if raw else None, blob
        return arrived

    def _prepared(self, sentence: Sentence) -> Sentence:
        sentence, effects = self._rules.apply(sentence)
        self.tally.add(effects.values())
        return sentence

    @cached_property
    def _learned(self) -> str:
        query = exports.ACCEPTED.where(
            SentenceRow.corpus == self._corpus, SentenceRow.status == CORRECTED
        )
        sentences, room = [], MAX_TRAINING_WORDS
        with self._database.read() as session, session.execute(query) as rows:
            for conllu, words in rows:
                if (room := room - words) < 0:
                    break
                sentences.append(Sentence.from_conllu(conllu))
        return self._blobs.put_bytes(Splitter.train(sentences).to_bytes())
