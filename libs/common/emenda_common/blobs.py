"""Immutable blobs, named by SHA-256 and checked when read.

A reference is a key that ends in the content's hash. `blobs/` holds what records refer to.
`transfers/` holds what only passes between services, each under a key of its own, so that it can
be deleted after use without taking the same content from someone else.
"""

import hashlib
import io
import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import IO

from emenda_common.errors import Failure, Unavailable
from emenda_common.objects import FolderObjects, Objects
from emenda_common.settings import Settings
from emenda_treebank.errors import InputError

TRASH = "trash/"
_REFERENCE = re.compile(r"(blobs/[0-9a-f]{2}/|transfers/[0-9a-f]{16}-)[0-9a-f]{64}")


def digest_of(reference: str) -> str:
    return reference[-64:]


class BlobStore:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects

    @classmethod
    def from_settings(cls, settings: Settings) -> "BlobStore":
        if not settings.s3_url:
            return cls(FolderObjects(settings.home))
        from emenda_common.s3 import S3Objects  # slow to import

        return cls(S3Objects(settings))

    def put(self, file: IO[bytes], *, transfer: bool = False) -> str:
        file.seek(0)
        digest = _hash(file)
        folder = f"transfers/{secrets.token_hex(8)}-" if transfer else f"blobs/{digest[:2]}/"
        # Written even if it is there already, which mends a damaged copy.
        self.objects.write(folder + digest, file)
        return folder + digest

    def put_bytes(self, content: bytes, *, transfer: bool = False) -> str:
        return self.put(io.BytesIO(content), transfer=transfer)

    def put_text(self, pieces: Iterable[str], *, transfer: bool = False) -> str:
        with tempfile.TemporaryFile() as file:
            file.writelines(piece.encode() for piece in pieces)
            return self.put(file, transfer=transfer)

    def open(self, reference: str) -> IO[bytes]:
        """A seekable file whose content has been checked. The caller closes it."""
        if not _REFERENCE.fullmatch(reference):
            raise InputError(f"{reference!r} is not a blob reference.")
        file = self.objects.open(reference) or self.objects.open(TRASH + reference)
        if file is None:
            raise Failure(f"The blob {reference} is missing. `emenda restore --repair` mends it.")
        if _hash(file) != digest_of(reference):
            file.close()
            raise Failure(f"The blob {reference} is damaged. `emenda restore --repair` mends it.")
        return file

    def read(self, reference: str) -> bytes:
        with self.open(reference) as file:
            return file.read()

    @contextmanager
    def using(self, transfer: str) -> Iterator[str]:
        """Delete a transfer after the block."""
        try:
            yield transfer
        finally:
            if transfer.startswith("transfers/"):
                with suppress(Unavailable):  # `sweep` gets it later
                    self.objects.delete(transfer)

    def sweep(self, age: timedelta = timedelta(days=1)) -> None:
        """Delete the transfers that a crash left behind, and caches that are 30 times as old."""
        for prefix, oldest in (("transfers/", age), ("caches/", 30 * age)):
            for key, written, _ in self.objects.list(prefix):
                if written < datetime.now(UTC) - oldest:
                    self.objects.delete(key)


def _hash(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(1 << 20):
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()
