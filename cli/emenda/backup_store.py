"""Backups in the second store, which several installations may share."""

import re
from typing import IO

from emenda_common.backup_format import Manifest
from emenda_common.errors import Conflict, NotFound
from emenda_common.s3 import S3Objects
from emenda_common.settings import load_settings

_NAME = re.compile(r"emenda-\d{8}T\d{6}Z-(?P<maker>[0-9a-f]+)(?P<incomplete>-incomplete)?\.zip")


class BackupStore:
    def __init__(self) -> None:
        self._objects = S3Objects(load_settings(), "backup")

    def add(self, file: IO[bytes], manifest: Manifest, keep: int) -> str:
        """A backup pushes out only its own installation's, and complete ones only if it is one."""
        lacking = "-incomplete" * bool(manifest.unreadable)
        name = f"emenda-{manifest.created_at:%Y%m%dT%H%M%SZ}-{manifest.installation}{lacking}.zip"
        self._objects.write(name, file)
        rivals = [
            each.string
            for each in self._backups()
            if each["maker"] == manifest.installation and (each["incomplete"] or not lacking)
        ]
        for old in rivals[:-keep]:
            self._objects.delete(old)
        return name

    def latest(self, installation: str, *, complete: bool) -> str:
        """This installation's or, if it has made none, that of the only one that has."""
        latest = {
            each["maker"]: each.string
            for each in self._backups()
            if not (complete and each["incomplete"])
        }
        if installation not in latest and len(latest) > 1:
            names = ", ".join(latest.values())
            raise Conflict(f"Several installations back up to the store. Name one of: {names}.")
        return latest.get(installation) or next(iter(latest.values()), "latest")

    def open(self, name: str) -> IO[bytes]:
        names = [each.string for each in self._backups()]
        if name not in names or (file := self._objects.open(name)) is None:
            recent = ", ".join(names[-5:]) or "none"
            raise NotFound(f"The store has no backup {name!r}. The latest are: {recent}.")
        return file

    def _backups(self) -> list[re.Match[str]]:
        """Oldest first. Whatever else lies in the bucket is left alone."""
        keys = sorted(key for key, *_ in self._objects.list("emenda-"))
        return [match for key in keys if (match := _NAME.fullmatch(key))]
