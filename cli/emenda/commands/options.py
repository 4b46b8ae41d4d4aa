"""What several commands share: options, and the way to the server."""

import getpass
import json
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from emenda.terminal import say
from emenda_common.memory import long_lived
from emenda_treebank.errors import InputError

if TYPE_CHECKING:
    from emenda.client import Client
    from emenda.transport import File
    from emenda_common.settings import Settings

Name = Annotated[str, typer.Argument(help="The corpus.", metavar="NAME")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text for people.")]
Out = Annotated[Path | None, typer.Option(help="Write this file instead of standard output.")]
LexiconFile = Annotated[Path | None, typer.Option(help="A lexicon: JSON, CSV, TSV or .xlsx.")]
Annotator = Annotated[
    str | None, typer.Option(help="Who did the work. By default, your account or your user name.")
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Save as it is, even what undoes a correction.")
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="SETTING=VALUE", help="Change a setting.")
]


def group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def server() -> AbstractContextManager["Client"]:
    """Leave it before writing much to a pipe: the command that hosts it waits for the rest."""
    with long_lived():
        from emenda.connection import connect

    def on_start(settings: "Settings") -> None:
        with long_lived():
            from emenda.hosting import log_in_home

        log_in_home(settings)

    return connect(on_start=on_start, on_wait=lambda what: say(f"Waiting for {what} to end."))


def annotator_or_user(annotator: str | None, client: "Client") -> str:
    """With an account's token, the server knows who it is."""
    if annotator or client.team.me()["account"]:
        return annotator or ""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


def files_at(paths: Sequence[Path], *suffixes: str, otherwise: Sequence[str] = ()) -> "list[File]":
    """Files, `-` for standard input, and a folder's files with the suffixes, or `otherwise`."""

    def inside(folder: Path, wanted: Sequence[str]) -> list[Path]:
        return sorted(each for each in folder.rglob("[!.~]*") if each.suffix.lower() in wanted)

    files: list[File] = []
    for path in paths:
        if str(path) == "-":
            files.append(("stdin", sys.stdin.buffer.read()))
        elif not path.is_dir():
            path.stat()
            files.append(path)
        elif found := inside(path, suffixes) or inside(path, otherwise):
            files += found
        else:
            raise InputError(
                f"{path}: the folder holds no {' or '.join([*suffixes, *otherwise])} file."
            )
    return files


def parse_assignments(assignments: Sequence[str] | None) -> dict[str, Any]:
    """`training.epochs=5` and `quotas=136,46,18` as nested values. An empty value is None."""
    settings: dict[str, Any] = {}
    for assignment in assignments or ():
        path, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"{assignment!r} is not of the form SETTING=VALUE.")
        *groups, name = path.strip().replace("-", "_").split(".")
        inner = settings
        for each in groups:
            if not isinstance(inner.get(each), dict):
                inner[each] = {}
            inner = inner[each]
        inner[name] = _value(text.strip())
    return settings


def _value(text: str) -> Any:
    for spelling in (text, f"[{text.replace('/', ',')}]"):
        try:
            return json.loads(spelling) if text else None
        except ValueError:
            continue
    return text
