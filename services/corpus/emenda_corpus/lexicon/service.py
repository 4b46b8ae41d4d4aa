"""The corpus service's calls for the lexicon."""

from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_common.stubs.lexicon_pb2_grpc import LexiconServiceServicer


class LexiconService(LexiconServiceServicer):
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs
