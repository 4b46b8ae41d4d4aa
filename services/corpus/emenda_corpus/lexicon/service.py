"""The corpus service's calls for the lexicon."""

from pathlib import PurePath

from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_common.rpc_server import Context
from emenda_common.stubs import lexicon_pb2 as pb
from emenda_common.stubs.corpus_pb2 import ImportLexiconRequest, ImportLexiconResponse
from emenda_common.stubs.lexicon_pb2_grpc import LexiconServiceServicer
from emenda_corpus.corpora import lock_of
from emenda_corpus.lexicon import editing, word_lists
from emenda_corpus.lexicon.browsing import Browser
from emenda_corpus.lexicon.unknown import UnknownWords
from emenda_corpus.lexicon.versions import Versions, find_version, history
from emenda_treebank.errors import Notes
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.lexicon_files import read_lexicon

PAGE, MAX_PAGE = 50, 500


class LexiconService(LexiconServiceServicer):
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs
        self._versions = Versions(blobs)
        self._browser = Browser(blobs, self._versions)
        self._unknown = UnknownWords()

    def import_file(self, request: ImportLexiconRequest) -> ImportLexiconResponse:
        """Where two entries disagree, the newer comes first."""
        with self._blobs.open(request.file.content_blob) as file:
            new = read_lexicon(file, request.file.name, notes := Notes())
        action = (
            f"{'replaced by' if request.replace else 'imported'} {PurePath(request.file.name).name}"
        )
        with self._database.write(lock_of(request.corpus)) as session:
            old = Lexicon() if request.replace else self._versions.latest(session, request.corpus)
            merged = new.before(old) if old else new
            self._versions.save(session, request.corpus, merged, request.annotator, action)
        return ImportLexiconResponse(
            added=len(merged) - len(old), entries=len(merged), notes=notes.messages()
        )

    def ListEntries(self, request: pb.ListEntriesRequest, _: Context) -> pb.ListEntriesResponse:
        with self._database.read() as session:
            return self._browser.entries(session, request, _page(request.offset, request.limit))

    def EditLexicon(self, request: pb.EditLexiconRequest, _: Context) -> pb.EditLexiconResponse:
        with self._database.write(lock_of(request.corpus)) as session:
            return pb.EditLexiconResponse(outcome=editing.edit(session, self._versions, request))

    def BuildLexicon(self, request: pb.BuildLexiconRequest, _: Context) -> pb.BuildLexiconResponse:
        with self._database.read() as session:
            found = editing.from_corrections(session, request.corpus, request.at_least)
        with self._database.write(lock_of(request.corpus)) as session:
            outcome = editing.build(session, self._versions, request, found)
        return pb.BuildLexiconResponse(outcome=outcome)

    def ListLexiconVersions(
        self, request: pb.ListLexiconVersionsRequest, _: Context
    ) -> pb.ListLexiconVersionsResponse:
        with self._database.read() as session:
            latest = find_version(session, request.corpus)
            return pb.ListLexiconVersionsResponse(
                versions=history(session, request.corpus, _page(request.offset, request.limit)),
                total=latest.number if latest else 0,
            )

    def RestoreLexicon(
        self, request: pb.RestoreLexiconRequest, _: Context
    ) -> pb.RestoreLexiconResponse:
        corpus, action = request.corpus, f"restored version {request.version}"
        with self._database.write(lock_of(corpus)) as session:
            lexicon = self._versions.lexicon_of(find_version(session, corpus, request.version))
            outcome = self._versions.save(session, corpus, lexicon, request.annotator, action)
        return pb.RestoreLexiconResponse(outcome=outcome)

    def ListUnknownWords(
        self, request: pb.ListUnknownWordsRequest, _: Context
    ) -> pb.ListUnknownWordsResponse:
        page = _page(request.offset, request.limit)
        with self._database.read() as session:
            lexicon = self._versions.latest(session, request.corpus)
            return self._unknown.list(session, request.corpus, lexicon, page)

    def SetWordList(self, request: pb.SetWordListRequest, _: Context) -> pb.SetWordListResponse:
        content = word_lists.read_uploads(self._blobs, request, notes := Notes())
        with self._database.write(lock_of(request.corpus)) as session:
            row = word_lists.set_list(session, self._blobs, request, content)
        return pb.SetWordListResponse(word_list=word_lists.view(row), notes=notes.messages())

    def RemoveWordList(
        self, request: pb.RemoveWordListRequest, _: Context
    ) -> pb.RemoveWordListResponse:
        with self._database.write(lock_of(request.corpus)) as session:
            word_lists.remove_list(session, request.corpus, request.word_list)
        return pb.RemoveWordListResponse()

    def ListWordLists(
        self, request: pb.ListWordListsRequest, _: Context
    ) -> pb.ListWordListsResponse:
        with self._database.read() as session:
            rows = word_lists.lists_of(session, request.corpus)
        return pb.ListWordListsResponse(word_lists=map(word_lists.view, rows))


def _page(offset: int, limit: int) -> slice:
    start = max(offset, 0)
    return slice(start, start + min(limit if limit > 0 else PAGE, MAX_PAGE))
