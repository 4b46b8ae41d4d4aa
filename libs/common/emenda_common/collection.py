"""Deletes the blobs that no record refers to, without racing whoever is about to refer to one.

A writer stores a blob before it records it, and may store one that is there already. So a blob
first moves to `trash/`, where readers still find it. A later pass deletes it or, if a record has
come to refer to it, puts it back.
"""

import io
import logging
from datetime import timedelta

from sqlalchemy import select

from emenda_common.blobs import TRASH
from emenda_common.database import Database, require_current_schema
from emenda_common.objects import Objects
from emenda_common.tables import BlobReference, now, this_installation

_USERS = "installations/"
_log = logging.getLogger("emenda.blobs")


def collect(
    database: Database,
    objects: Objects,
    *,
    age: timedelta = timedelta(days=1),
    in_trash: timedelta = timedelta(days=7),
) -> None:
    """Only what this installation wrote: other records may refer to the rest."""
    with database.read() as session:
        require_current_schema(session)
        installation = this_installation(session)
    own, users = _USERS + installation.id, {each.key for each in objects.list(_USERS)}
    if own not in users:
        objects.write(own, io.BytesIO())
    if others := sorted(users - {own}):
        _log.warning("collecting no blobs: the store has other users", extra={"users": others})
        return
    # Listed before the references are read, so that whatever is recorded meanwhile counts.
    trashed, stored = (
        list(objects.list(TRASH)),
        {each.key: each.written for each in objects.list("blobs/")},
    )
    with database.read() as session:
        wanted = set(session.scalars(select(BlobReference.blob)))
    for key, written, _ in trashed:
        # The copy stays for now, since another collector may be about to delete the original.
        if (blob := key.removeprefix(TRASH)) in wanted and blob not in stored:
            _copy(objects, key, blob)
        elif written < now() - in_trash:
            objects.delete(key)
    # A store may keep only whole seconds.
    since = installation.created_at.replace(microsecond=0)
    for key, written in stored.items():
        unused = key not in wanted and since <= written < now() - age
        if unused and _copy(objects, key, TRASH + key):
            objects.delete(key)


def _copy(objects: Objects, source: str, target: str) -> bool:
    if file := objects.open(source):
        with file:
            objects.write(target, file)
    return file is not None
