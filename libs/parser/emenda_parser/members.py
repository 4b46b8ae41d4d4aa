"""An ensemble's members are trained apart, and their files joined. Neither step needs torch."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import IO

from emenda_parser.archive import ENCODERS, MANIFEST, WEIGHTS, Archive, member_part, write_archive
from emenda_parser.manifest import Manifest, NetworkManifest, manifest_of
from emenda_parser.settings import TrainingSettings
from emenda_treebank.errors import InputError


def member_settings(settings: TrainingSettings) -> list[TrainingSettings]:
    """The settings of each member's own run: the same, but for the seed."""
    if settings.members == 1:
        return [settings]
    return [
        settings.model_copy(update={"members": 1, "seed": (settings.seed + member) % 2**63})
        for member in range(settings.members)
    ]


def join_members(files: Sequence[IO[bytes]], out: IO[bytes], source: str = "member") -> None:
    """Write the ensemble of the models that `member_settings` gave, which come in its order."""
    archives = [Archive(file, f"{source} {number}") for number, file in enumerate(files, 1)]
    first = manifest_of(archives[0])
    settings = TrainingSettings(**first.settings.model_dump() | {"members": len(files)})
    for archive, own in zip(archives, member_settings(settings), strict=True):
        if not isinstance(first, NetworkManifest) or manifest_of(archive) != _with(first, own):
            raise InputError(
                f"{archive.source}: it does not belong in this ensemble. Members are single "
                "networks with the same data and settings, and seeds that follow one another."
            )

    def parts() -> Iterator[tuple[str, bytes]]:
        yield MANIFEST, _with(first, settings).to_bytes()
        shared = None
        for member, archive in enumerate(archives):
            yield member_part(WEIGHTS, member), archive.read(WEIGHTS)
            if settings.encoders:
                # Frozen encoders are the same in every member, and are stored once.
                digest = hashlib.sha256(encoders := archive.read(ENCODERS)).digest()
                if digest != shared:
                    yield member_part(ENCODERS, member), encoders
                shared = shared or digest

    write_archive(out, parts())


def _with(manifest: Manifest, settings: TrainingSettings) -> Manifest:
    # Read back, so that settings are equal whether they were chosen or came from a preset.
    return manifest.model_copy(update={"settings": TrainingSettings(**settings.model_dump())})
