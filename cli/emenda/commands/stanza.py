"""The commands that make a model file of what Stanza trained elsewhere."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emenda.commands.on_files import Licence, ModelOut
from emenda.commands.options import LexiconFile, group
from emenda.output import output
from emenda.terminal import say, say_notes
from emenda_treebank.errors import Notes

if TYPE_CHECKING:
    from emenda_parser.stanza_engine.packages import Package

app = group("Make a model file of Stanza's own files, for `emenda model add` or `emenda parse`.")


@app.command("import")
def import_package(
    package: Annotated[
        str, typer.Argument(help="Such as `la/ittb`, or `la` for a language's default.")
    ],
    out: ModelOut,
    folder: Annotated[
        Path | None,
        typer.Option(help="A folder that `stanza.download` filled: nothing is fetched."),
    ] = None,
    lexicon: LexiconFile = None,
    licence: Licence = "",
) -> None:
    """Make a model of one of Stanza's published packages."""
    from emenda_parser.stanza_engine.packages import read_package

    _write(lambda: read_package(package, folder), out, lexicon, licence)


@app.command()
def convert(
    paths: Annotated[list[Path], typer.Argument(help="One model's `.pt` files, or their folders.")],
    out: ModelOut,
    lexicon: LexiconFile = None,
    licence: Licence = "",
) -> None:
    """Make a model of the files that Stanza's trainers write, Stanza 1.2.1's included."""
    from emenda_parser.stanza_engine.conversion import convert_files

    _write(lambda: convert_files(paths), out, lexicon, licence)


def _write(read: "Callable[[], Package]", out: Path, lexicon: Path | None, licence: str) -> None:
    from emenda_treebank.lexicon_files import read_lexicon_file

    notes = Notes()
    entries = read_lexicon_file(lexicon, notes) if lexicon else None
    say_notes(notes.messages())
    with output(out, replaces_its_kind=True) as file:
        model = read().to_model(licence=licence, lexicon=entries)
        model.save(file)
    say(f"Wrote {out}, with Stanza's {', '.join(model.manifest.processors)}.")
