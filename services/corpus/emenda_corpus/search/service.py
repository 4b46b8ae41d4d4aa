"""The corpus service's calls for search."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_common.errors import Unavailable
from emenda_common.rpc_server import Context
from emenda_common.stubs import search_pb2 as pb
from emenda_common.stubs.search_pb2_grpc import SearchServiceServicer
from emenda_corpus.search import constructions, documents, finding, rewrites
from emenda_corpus.search.index import Index
from emenda_corpus.transactions import open_corpus
from emenda_treebank.errors import Notes
from emenda_treebank.search.commands import read_rule
from emenda_treebank.search.metadata import Documents, Stretch
from emenda_treebank.search.metadata_files import read_metadata
from emenda_treebank.search.queries import Query

AT_ONCE, WAIT_SECONDS = 2, 10
"""Searches must leave the processor, the memory and the database's connections for saves."""


class SearchService(SearchServiceServicer):
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs
        self._index = Index(blobs)
        self._turns = threading.Semaphore(AT_ONCE)

    def Search(self, request: pb.SearchRequest, _: Context) -> pb.SearchResponse:
        group = request.group if request.HasField("group") else None
        query = Query(request.request, request.by, group)
        page = finding.page_of(request.offset, request.limit)
        with self._turn(), open_corpus(self._database, request.corpus) as session:
            known = self._known(session, request.corpus)

            def stretches() -> Iterator[Stretch]:
                return self._stretches(session, request.corpus, known, request.shard_blobs)

            if request.export:
                return finding.export(query, stretches, known, self._blobs, request)
            return finding.answer(query, stretches, known, page)

    def ImportDocuments(
        self, request: pb.ImportDocumentsRequest, _: Context
    ) -> pb.ImportDocumentsResponse:
        notes, corpus = Notes(), request.corpus
        columns = {"id_column": request.id_column, "date_column": request.date_column}
        with self._turn():
            with self._blobs.open(request.file.content_blob) as file:
                new = read_metadata(file, request.file.name, notes, **columns)
            with open_corpus(self._database, corpus, write=True) as session:
                documents.join(session, self._blobs, corpus, new, replace=request.replace)
            with open_corpus(self._database, corpus) as session:
                known = self._known(session, corpus)
                sizes = documents.sizes_of(self._stretches(session, corpus, known))
        report = documents.report_on(new, sizes, known)
        report.notes.extend(notes.messages())
        return report

    def ListDocuments(
        self, request: pb.ListDocumentsRequest, _: Context
    ) -> pb.ListDocumentsResponse:
        page = finding.page_of(request.offset, request.limit)
        with self._turn(), open_corpus(self._database, request.corpus) as session:
            known = self._known(session, request.corpus)
            sizes = documents.sizes_of(self._stretches(session, request.corpus, known))
        return documents.listing(sizes, known, page)

    def Rewrite(self, request: pb.RewriteRequest, _: Context) -> pb.RewriteResponse:
        rule, page = read_rule(request.rule), finding.page_of(request.offset, request.limit)
        outcomes: rewrites.Outcomes = {}

        def plan(session: Session) -> rewrites.Plan:
            known = self._known(session, request.corpus)
            stretches = self._index.stretches(session, request.corpus, known)
            return rewrites.plan(session, request, rule, stretches, outcomes)

        with self._turn():
            # Also before applying: it does most of the work while saves can still go on.
            with open_corpus(self._database, request.corpus) as session:
                planned, number = plan(session), None
            if request.apply:
                with open_corpus(self._database, request.corpus, write=True) as session:
                    number = rewrites.apply(session, request, planned := plan(session))
            return planned.view(page, number)

    def ListRewrites(self, request: pb.ListRewritesRequest, _: Context) -> pb.ListRewritesResponse:
        with open_corpus(self._database, request.corpus) as session:
            return pb.ListRewritesResponse(rewrites=rewrites.listed(session, request.corpus))

    def UndoRewrite(self, request: pb.UndoRewriteRequest, _: Context) -> pb.UndoRewriteResponse:
        with open_corpus(self._database, request.corpus, write=True) as session:
            return rewrites.undo(session, request)

    def SetConstruction(
        self, request: pb.SetConstructionRequest, _: Context
    ) -> pb.SetConstructionResponse:
        with open_corpus(self._database, request.corpus, write=True) as session:
            notes = constructions.keep(session, request.corpus, request.title, request.request)
        return pb.SetConstructionResponse(notes=notes)

    def RemoveConstruction(
        self, request: pb.RemoveConstructionRequest, _: Context
    ) -> pb.RemoveConstructionResponse:
        with open_corpus(self._database, request.corpus, write=True) as session:
            constructions.remove(session, request.corpus, request.title)
        return pb.RemoveConstructionResponse()

    def ListConstructions(
        self, request: pb.ListConstructionsRequest, _: Context
    ) -> pb.ListConstructionsResponse:
        with open_corpus(self._database, request.corpus) as session:
            listed = constructions.listed(session, request.corpus)
        return pb.ListConstructionsResponse(constructions=listed)

    def _known(self, session: Session, corpus: str) -> Documents:
        return Documents(documents.joined(session, self._blobs, corpus))

    def _stretches(
        self, session: Session, corpus: str, known: Documents, shards: Sequence[str] | None = None
    ) -> Iterator[Stretch]:
        return (stretch for stretch, _ in self._index.stretches(session, corpus, known, shards))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._turns.acquire(timeout=WAIT_SECONDS):
            raise Unavailable("Other searches are keeping Emenda busy. Try again shortly.")
        try:
            yield
        finally:
            self._turns.release()
