"""The corpus service's calls for search."""

from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_common.stubs.search_pb2_grpc import SearchServiceServicer


class SearchService(SearchServiceServicer):
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs
