"""Writes a command's result whole or not at all."""

import filecmp
import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

from emenda.terminal import say
from emenda_treebank.errors import InputError

_DOCUMENTS = "doc-[0-9]*"


@contextmanager
def output(path: Path | None, *, replaces_its_kind: bool = False) -> Iterator[IO[bytes]]:
    """A file that goes to `path`, or to standard output, only if the block ends well.

    A different file at `path` is renamed, because it may hold someone's corrections. Only a
    model or a backup `replaces_its_kind` without that.
    """
    if path and path.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name.")
    if path is None or str(path) == "-" or (path.exists() and not path.is_file()):
        with tempfile.TemporaryFile() as spool:
            yield spool
            spool.seek(0)
            if path is None or str(path) == "-":
                shutil.copyfileobj(spool, sys.stdout.buffer)
                sys.stdout.flush()
            else:  # a pipe or a device
                with path.open("wb") as device:
                    shutil.copyfileobj(spool, device)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if (
            target.exists()
            and target.stat().st_size
            and not (replaces_its_kind and _kind(target) == _kind(draft))
            and not filecmp.cmp(target, draft, shallow=False)
        ):
            say(f"Kept the earlier {target.name} as {target.rename(_spare_name(target)).name}.")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def unpacked_into(
    folder: Path, what: str = "batch", kin: str = _DOCUMENTS, spared: Collection[str] = ()
) -> Iterator[IO[bytes]]:
    """A file for a zip, by default of brat's documents, which is unpacked if the block ends well.

    Its files that are in the folder already, and their `kin`, move to a folder beside it, unless
    they are the same. Those that are `spared` are not unpacked.
    """
    with tempfile.TemporaryFile() as packed:
        yield packed
        folder.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(packed) as archive:
            new = {name: archive.read(name) for name in archive.namelist() if name not in spared}
            names = {*new, *(path.name for path in folder.glob(kin))}
            old = [name for name in names if (folder / name).is_file()]
            if any((folder / name).read_bytes() != new.get(name) for name in old):
                kept = _spare_name(folder.resolve())
                for name in old:
                    (kept / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(folder / name, kept / name)
                say(f"Kept the earlier documents in {kept}.")
            archive.extractall(folder, new)
    say(f"Wrote the {what} to {folder}.")


def _kind(path: Path) -> set[str]:
    """The names at the top of a zip: every model has the same, and so has every backup."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {name for name in archive.namelist() if "/" not in name}
    except zipfile.BadZipFile:
        return set()


def _spare_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    return next(name for name in names if not name.exists())
