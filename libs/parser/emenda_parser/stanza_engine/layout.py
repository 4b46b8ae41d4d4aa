"""Where a model's parts lie. An unzipped model is a folder that `stanza.Pipeline` reads."""

import json
from typing import Any

from emenda_parser.manifest import StanzaManifest

RESOURCES = "resources.json"
PACKAGE = "default"
LANGUAGE = "und"
"""Stanza has special cases for some languages and treebanks, and none for this one."""


def part_name(language: str, kind: str, package: str = PACKAGE) -> str:
    return f"{language}/{kind}/{package}.pt"


def part_names(manifest: StanzaManifest) -> list[str]:
    names = {part_name(manifest.language, processor) for processor in manifest.processors}
    for needs in manifest.processors.values():
        names |= {part_name(manifest.language, *each) for each in needs.items()}
    return sorted(names)


def resources(manifest: StanzaManifest) -> bytes:
    """Stanza's index of a folder of models, with this one as the language's default package."""
    language: dict[str, Any] = {
        "lang_name": manifest.language,
        "packages": {PACKAGE: {"lemma": "identity"} | dict.fromkeys(manifest.processors, PACKAGE)},
    }
    for processor, needs in manifest.processors.items():
        listed = [{"model": kind, "package": package} for kind, package in needs.items()]
        language[processor] = {PACKAGE: {"dependencies": listed}}
    return json.dumps({manifest.language: language}, indent=1).encode()
