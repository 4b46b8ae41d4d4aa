"""What the blob store needs of a place that keeps files, and a folder as such a place."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple, Protocol

from emenda_common.errors import Unavailable


class Listed(NamedTuple):
    key: str
    written: datetime
    size: int


class Objects(Protocol):
    """Every method raises `Unavailable` when the place cannot be used."""

    def write(self, key: str, file: IO[bytes]) -> None:
        """Store a file from its start, durably. A reader sees all of it or none."""

    def open(self, key: str) -> IO[bytes] | None:
        """A seekable file, or None if there is none."""

    def delete(self, key: str) -> None: ...

    def list(self, prefix: str) -> Iterator[Listed]:
        """What lies in a folder and below it."""

    def check(self) -> None: ...


class FolderObjects:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, key: str, file: IO[bytes]) -> None:
        path = self._folder / key
        with self._guard():
            self.check()
            path.parent.mkdir(parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=self._folder / "transfers")
            try:
                with os.fdopen(handle, "wb") as out:
                    shutil.copyfileobj(file, out, 1 << 20)
                    out.flush()
                    os.fsync(handle)
                Path(draft).replace(path)
            finally:
                Path(draft).unlink(missing_ok=True)
            if os.name == "posix":  # elsewhere a folder cannot be opened
                for folder in (path.parent, path.parent.parent):
                    handle = os.open(folder, os.O_RDONLY)
                    os.fsync(handle)
                    os.close(handle)

    def open(self, key: str) -> IO[bytes] | None:
        with self._guard(), suppress(FileNotFoundError):
            return (self._folder / key).open("rb")
        return None

    def delete(self, key: str) -> None:
        with self._guard():
            (self._folder / key).unlink(missing_ok=True)

    def list(self, prefix: str) -> Iterator[Listed]:
        for path in (self._folder / prefix).rglob("*"):
            with self._guard(), suppress(FileNotFoundError):
                if path.is_file():
                    key, facts = path.relative_to(self._folder).as_posix(), path.stat()
                    yield Listed(key, datetime.fromtimestamp(facts.st_mtime, UTC), facts.st_size)

    def check(self) -> None:
        with self._guard():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._folder / "transfers").mkdir(exist_ok=True)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unavailable(f"The blob folder cannot be used: {error.strerror}.") from error
