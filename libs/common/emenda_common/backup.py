"""Backs corpora up and restores them, knowing nothing of what their tables mean.

The records travel as an SQLite database, so an old backup goes through the same migrations as an
old installation.
"""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sql
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from emenda_common.backup_format import FORMAT, MANIFEST, RECORDS, Manifest, open_backup
from emenda_common.blobs import BlobStore
from emenda_common.database import Database, require_current_schema
from emenda_common.errors import Conflict, Failure, NotFound, Unavailable
from emenda_common.tables import (
    SHARED,
    BlobReference,
    UtcTime,
    insert_if_absent,
    now,
    this_installation,
)
from emenda_common.validation import check_corpus_name
from emenda_treebank.errors import InputError


def make_backup(database: Database, blobs: BlobStore, corpus: str | None) -> Iterator[bytes]:
    """The archive, piece by piece: the records of one moment, and every blob that they refer to."""
    with _scratch() as path:
        with closing(_records_at(path)) as records, database.read() as live:
            require_current_schema(live)
            names = _chosen(live, corpus, "The installation")
            manifest = Manifest(
                format=FORMAT,
                emenda=version("emenda"),
                installation=this_installation(live).id,
                created_at=now(),
                corpora=names,
                unreadable=[],
            )
            with records.write("backup") as copy:
                copied = names if corpus else [*names, SHARED]
                _copy(live, copy, {name: name for name in copied})
                references = _references(copy, copied)
        sink = _Sink()
        with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            yield from _add(archive, RECORDS, path.open("rb"), sink)
            for reference in references:
                if file := _open_if_sound(blobs, reference):
                    yield from _add(archive, reference, file, sink)
                else:  # one lost model must not leave the corrections without a backup
                    manifest.unreadable.append(reference)
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        yield sink.take()


def restore_backup(
    database: Database, blobs: BlobStore, file: IO[bytes], corpus: str | None, rename: str | None
) -> dict[str, list[str]]:
    """Add the backup's corpora, or one, in a single transaction. Nothing is overwritten."""
    with _scratch() as path, open_backup(file) as (archive, manifest):
        with archive.open(RECORDS) as packed, path.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked, 1 << 20)
        try:
            records = _records_at(path)
        except DatabaseError:
            raise InputError("The database in the backup is damaged.") from None
        with closing(records), records.read() as source:
            names = {name: rename or name for name in _chosen(source, corpus, "The backup")}
            if rename:
                check_corpus_name(rename)
                if len(names) != 1:
                    raise InputError("To restore under another name, choose one corpus.")
            with database.read() as live:
                _require_room(live, names)
            copied = names if corpus or rename else names | {SHARED: SHARED}
            references = _references(source, list(copied))
            for reference in set(references) - set(manifest.unreadable):
                _unpack_blob(archive, reference, blobs)
            with database.write("restore") as live:
                _require_room(live, names)
                _copy(source, live, copied)
    lost = [reference for reference in references if reference in manifest.unreadable]
    return {"corpora": list(names.values()), "unreadable": lost}


def repair_blobs(
    database: Database, blobs: BlobStore, file: IO[bytes], corpus: str | None
) -> dict[str, list[str]]:
    """Put back each blob that the records refer to and that is missing or damaged."""
    with database.read() as live:
        names = _chosen(live, corpus, "The installation")
        references = _references(live, names if corpus else [*names, SHARED])
    report: dict[str, list[str]] = {"repaired": [], "unreadable": []}
    with open_backup(file) as (archive, _):
        held = set(archive.namelist())
        for reference in references:
            if sound := _open_if_sound(blobs, reference):
                sound.close()
            else:
                if reference in held:
                    _unpack_blob(archive, reference, blobs)
                report["repaired" if reference in held else "unreadable"].append(reference)
    return report


def _open_if_sound(blobs: BlobStore, reference: str) -> IO[bytes] | None:
    """A store may answer for a damaged object as it does when it is busy, so it is asked twice."""
    for _ in range(2):
        try:
            return blobs.open(reference)
        except Failure:
            break
        except Unavailable:
            blobs.objects.check()
    return None


def _unpack_blob(archive: zipfile.ZipFile, reference: str, blobs: BlobStore) -> None:
    with archive.open(reference) as packed:
        if blobs.put(packed) != reference:
            raise InputError(f"The blob {reference} in the backup is damaged.")


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, RECORDS)


def _records_at(path: Path) -> Database:
    records = Database(sql.URL.create("sqlite", database=str(path)), scratch=True)
    try:
        records.migrate()
    except BaseException:
        records.close()
        raise
    return records


def _corpora(session: Session) -> list[str]:
    return sorted(session.scalars(sql.text("SELECT corpus FROM corpora")))


def _chosen(session: Session, corpus: str | None, holder: str) -> list[str]:
    names = _corpora(session)
    if corpus and corpus not in names:
        raise NotFound(f"{holder} has no corpus {corpus!r}. It has: {', '.join(names) or 'none'}.")
    return [corpus] if corpus else names


def _require_room(session: Session, names: Mapping[str, str]) -> None:
    require_current_schema(session)
    if taken := sorted(set(_corpora(session)) & set(names.values())):
        raise Conflict(
            f"There is a corpus {taken[0]} already, and a restore never overwrites. "
            "Restore with --corpus NAME --as NEW. Nothing was restored."
        )


def _references(session: Session, corpora: Sequence[str]) -> list[str]:
    query = sql.select(BlobReference.blob).where(BlobReference.corpus.in_(corpora))
    return sorted(set(session.scalars(query)))


def _tables(session: Session) -> dict[str, sql.Table]:
    """The tables whose rows belong to a corpus, each after those that it refers to."""

    def keep_zones(_inspector: object, _table: object, column: dict[str, Any]) -> None:
        if isinstance(column["type"], sql.DateTime):
            column["type"] = UtcTime()

    metadata = sql.MetaData()
    sql.event.listen(metadata, "column_reflect", keep_zones)
    metadata.reflect(session.connection())
    return {table.name: table for table in metadata.sorted_tables if "corpus" in table.c}


def _copy(source: Session, target: Session, names: Mapping[str, str]) -> None:
    origins, destinations = _tables(source), _tables(target)
    for name, destination in destinations.items():
        if (origin := origins.get(name)) is None:  # someone else's table in the same database
            continue
        query = sql.select(origin).where(origin.c.corpus.in_(names))
        rows = source.execute(query.execution_options(yield_per=2000)).mappings()
        for chunk in rows.partitions():
            renamed = [{**row, "corpus": names[row["corpus"]]} for row in chunk]
            own = [row for row in renamed if row["corpus"] != SHARED]
            if own:
                target.execute(sql.insert(destination), own)
            if shared := [row for row in renamed if row["corpus"] == SHARED]:
                target.execute(insert_if_absent(target, destination), shared)


class _Sink(io.RawIOBase):
    """Takes what `zipfile` writes, so that an archive can be sent while it is made."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _add(archive: zipfile.ZipFile, name: str, file: IO[bytes], sink: _Sink) -> Iterator[bytes]:
    with file, archive.open(name, "w", force_zip64=True) as member:
        while chunk := file.read(1 << 20):
            member.write(chunk)
            yield sink.take()
