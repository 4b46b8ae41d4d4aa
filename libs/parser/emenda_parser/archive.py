"""The container of a model: a zip file of a manifest and weights."""

import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from typing import IO

from emenda_treebank.errors import InputError

MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
ENCODERS = "encoders.safetensors"

_IN_MEMORY = 2**27
_MAX_JSON_BYTES = 2**29
_MAX_BYTES = 2**34
_MAX_EXPANSION = 20
ZIP_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


def member_part(part: str, member: int) -> str:
    """The name of `WEIGHTS` or `ENCODERS` for a member of an ensemble, counted from 0."""
    return part.replace(".", f"-{member + 1}.") if member else part


def write_archive(file: IO[bytes], parts: Iterable[tuple[str, bytes]]) -> None:
    """Write the same bytes for the same parts, whatever the date, system or zlib."""
    # A zip written straight to a pipe is laid out differently from one in a file.
    with tempfile.SpooledTemporaryFile(_IN_MEMORY) as buffer:
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in parts:
                member = zipfile.ZipInfo(name)
                member.create_system, member.external_attr = 3, 0o644 << 16
                archive.writestr(member, data)
        buffer.seek(0)
        shutil.copyfileobj(buffer, file)


class Archive:
    """A model file, open for reading. `source` names it in errors."""

    def __init__(self, file: IO[bytes], source: str) -> None:
        self.source = source
        file = file if file.seekable() else io.BytesIO(file.read())
        self._size = file.seek(0, io.SEEK_END)
        try:
            self._zip = zipfile.ZipFile(file)
        except ZIP_FAULTS:
            raise self.foreign("it is not a zip file, or it was cut short") from None

    def __contains__(self, name: str) -> bool:
        return name in self._zip.NameToInfo

    def read(self, name: str) -> bytes:
        try:
            member = self._zip.getinfo(name)
        except KeyError:
            raise self.foreign(f"it holds no {name}") from None
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self.foreign(f"{name} is compressed in an unusual way")
        most = _MAX_JSON_BYTES if name.endswith(".json") else _MAX_BYTES
        if member.file_size > min(most, _MAX_EXPANSION * self._size):
            raise self.foreign(f"{name} would unpack to {member.file_size:,} bytes")
        try:
            with self._zip.open(member) as part:
                # Asking for a length stops the unpacking there, even if the zip's directory lies.
                return part.read(member.file_size + 1)
        except ZIP_FAULTS:
            raise self.damaged(f"{name} cannot be unpacked") from None

    def foreign(self, cause: str) -> InputError:
        return InputError(
            f"{self.source}: this is not an Emenda model: {cause}. "
            "Give a file that `emenda train` wrote."
        )

    def damaged(self, cause: str) -> InputError:
        return InputError(
            f"{self.source}: the model is damaged: {cause}. Copy it again, or train a new one."
        )
