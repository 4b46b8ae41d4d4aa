"""Makes a model of Stanza's files that were trained elsewhere."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, cast, get_args

import stanza
import torch
from stanza.resources import common as catalogue

from emenda_parser.manifest import Dependency, Processor, StanzaManifest, TrainingData, lexicon_rows
from emenda_parser.settings import TrainingSettings
from emenda_parser.stanza_engine.layout import RESOURCES, part_name
from emenda_parser.stanza_engine.model import StanzaModel
from emenda_parser.stanza_engine.parts import Part, dump_part
from emenda_parser.stanza_engine.stanza_log import listening
from emenda_parser.weights import parse_torch_file
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Lexicon

_PACKAGE_NAME = re.compile(r"([A-Za-z][A-Za-z0-9_-]{0,40})(?:/([A-Za-z0-9][A-Za-z0-9_+-]{0,80}))?")


class Package(NamedTuple):
    name: str
    language: str
    processors: Mapping[Processor, Mapping[Dependency, str]]
    parts: Mapping[str, Part]
    """By `part_name`."""

    def to_model(self, *, licence: str = "", lexicon: Lexicon | None = None) -> StanzaModel:
        parts = {name: dump_part(part) for name, part in sorted(self.parts.items())}
        digest = hashlib.sha256()
        for data in parts.values():
            digest.update(data)
        try:
            manifest = StanzaManifest(
                settings=TrainingSettings(engine="stanza"),
                data=TrainingData(
                    name=self.name, licence=licence, sha256=digest.hexdigest(), sentences=0, words=0
                ),
                lexicon=lexicon_rows(lexicon),
                language=self.language,
                processors={name: dict(needs) for name, needs in self.processors.items()},
                imported=True,
            )
            return StanzaModel(manifest, parts, torch.device("cpu"))
        except ValueError as error:
            raise InputError(f"{self.name}: this does not make a model: {error}.") from None


def read_package(name: str, folder: Path | None = None) -> Package:
    """`la/ittb`, or `la` for the default package: from a Stanza folder, or else downloaded."""
    if not (match := _PACKAGE_NAME.fullmatch(name)):
        raise InputError(f"{name!r} names no Stanza package. Give LANGUAGE/PACKAGE, as in la/ittb.")
    language, package = match[1].lower(), (match[2] or "default").lower()
    with listening():
        if folder is None:
            folder = Path(catalogue.DEFAULT_MODEL_DIR)
            _download(language, package, folder)
        language, listed = _look_up(language, package, folder)
    processors: dict[Processor, dict[Dependency, str]] = {}
    parts: dict[str, Part] = {}
    for processor, (own, needs) in listed.items():
        processors[processor] = needs
        wanted = {part_name(language, *each): part_name(language, *each) for each in needs.items()}
        wanted[part_name(language, processor)] = part_name(language, processor, own)
        parts |= {
            stored: _read_part(folder / x) for stored, x in wanted.items() if stored not in parts
        }
    return Package(f"Stanza's {language}/{package}", language, processors, parts)


def _download(language: str, package: str, folder: Path) -> None:
    try:
        catalogue.download_resources_json(str(folder))
        language, listed = _look_up(language, package, folder)
        chosen = {processor: own for processor, (own, _) in listed.items()}
        stanza.download(language, str(folder), None, chosen, download_json=False)
    except InputError:
        raise
    except Exception as error:  # Stanza's own, and those of the HTTP clients that it uses
        raise InputError(
            f"Stanza's {language}/{package} cannot be downloaded ({type(error).__name__}). Check "
            "the network, or give the folder of a copy with --folder."
        ) from error


def _look_up(
    language: str, package: str, folder: Path
) -> tuple[str, dict[Processor, tuple[str, dict[Dependency, str]]]]:
    """The language's code, and each processor's own file and those that it needs."""
    try:
        resources = catalogue.load_resources_json(str(folder))
    except (OSError, ValueError):
        raise InputError(
            f"{folder}: there is no readable {RESOURCES} here. Give the folder that "
            "`stanza.download` filled, or use `emenda stanza convert` for loose files."
        ) from None
    try:
        if language not in resources:
            raise InputError(f"Stanza has no language {language!r} in {folder / RESOURCES}.")
        language = resources[language].get("alias", language)
        listed = catalogue.maintain_processor_list(resources, language, package, None)
        found = {
            cast(Processor, processor): (specs[0].package, dict(specs[0].dependencies or ()))
            for processor, specs in catalogue.add_dependencies(resources, language, listed)
            if processor in get_args(Processor) and specs[0].package != "identity"
        }
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{folder / RESOURCES}: Stanza did not write this file.") from None
    if "depparse" not in found:
        known = resources[language].get("packages") or resources[language].get("depparse", ())
        raise InputError(
            f"Stanza has no parser in {language}/{package}. The packages are: {', '.join(known)}."
        )
    return language, found


def _read_part(path: Path) -> Part:
    try:
        return parse_torch_file(path.read_bytes())
    except FileNotFoundError:
        raise InputError(f"{path} is missing. Download the whole package.") from None
    except ValueError as error:
        raise InputError(
            f"{path}: {error}. If an older Stanza wrote it, use `emenda stanza convert`."
        ) from None
