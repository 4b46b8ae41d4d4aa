"""Opens the files that come back from an annotator: CoNLL-U, brat, and zips of either."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from emenda_treebank.brat.reading import Drawing, read_brat
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.reader import read_conllu
from emenda_treebank.sentence import Sentence

MAX_UNPACKED_MB = 200
_READ = (".ann", ".conllu")


@dataclass(frozen=True)
class Returned:
    source: str
    sentences: Sequence[Sentence] = ()
    drawings: Sequence[Drawing] = ()


def open_returned(file: IO[bytes], source: str, notes: Notes) -> Iterator[Returned]:
    suffix = PurePosixPath(source).suffix.lower()
    if suffix == ".zip":
        for name, content in _unpack(file, source):
            yield from open_returned(io.BytesIO(content), f"{source}/{name}", notes)
        return
    if suffix == ".ann":
        returned = Returned(source, drawings=read_brat(file, source, notes))
    else:
        returned = Returned(source, sentences=list(read_conllu(file, source, notes)))
    if not (returned.sentences or returned.drawings):
        raise InputError.at(source, 1, "the file holds no sentences.")
    yield returned


def _unpack(file: IO[bytes], source: str) -> list[tuple[str, bytes]]:
    """In memory: a member's name is never used as a path. Hidden files are a system's own."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = [
                member
                for member in sorted(archive.infolist(), key=lambda member: member.filename)
                if (path := PurePosixPath(member.filename)).suffix.lower() in _READ
                and not path.name.startswith(".")
            ]
            if sum(member.file_size for member in members) > MAX_UNPACKED_MB << 20:
                raise InputError(f"{source}: it unpacks to more than {MAX_UNPACKED_MB} MB.")
            if not members:
                raise InputError(f"{source}: the archive holds no .ann or .conllu file.")
            return [(member.filename, _read(archive, member)) for member in members]
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise InputError(f"{source}: the zip is damaged, encrypted or of a rare kind.") from None


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError  # `zipfile` does not bound what the other methods unpack
    with archive.open(member) as content:
        return content.read(member.file_size + 1)
