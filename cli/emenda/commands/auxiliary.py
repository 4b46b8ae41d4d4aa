"""`emenda auxiliary`."""

from pathlib import Path
from typing import Annotated

import typer

from emenda.commands.options import AsJson, Name, files_at, group, server
from emenda.terminal import counted, say_notes, show, table

app = group("Let a corpus's models learn from other treebanks too.")
_Treebank = Annotated[str, typer.Argument(help="Your name for it.", metavar="TREEBANK")]


@app.command()
def add(
    name: Name,
    treebank: _Treebank,
    files: Annotated[list[Path], typer.Argument(help="Its CoNLL-U files.")],
    licence: Annotated[str, typer.Option(help="Its licence, which the models record.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add an auxiliary treebank, or give one new files."""
    with server() as client:
        added = client.auxiliary.add(name, treebank, files_at(files, ".conllu"), licence=licence)
    say_notes(added["notes"])
    words = counted(added["auxiliary"]["size"]["words"], "word")
    show(as_json, added, lambda: f"{name} now also learns from {treebank} ({words}).")


@app.command("list")
def list_(name: Name, as_json: AsJson = False) -> None:
    """List a corpus's auxiliary treebanks."""
    with server() as client:
        found = client.auxiliary.of(name)
    rows = [[each["name"], each["licence"], each["size"]["words"]] for each in found]
    show(
        as_json,
        {"auxiliaries": found},
        lambda: table(["Treebank", "Licence", "Words"], rows, text_columns=2),
    )


@app.command()
def compare(
    name: Name,
    treebank: _Treebank,
    rules: Annotated[bool, typer.Option("--rules", help="Print only the suggested rules.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show where it differs from the corpus's corrections, once it is mapped."""
    with server() as client:
        report = client.auxiliary.differences(name, treebank)
    lines = [
        f"{each['words']:>7,}  {each['summary']}" + f"\n{'':9}{each['rule']}" * bool(each["rule"])
        for each in report["differences"]
    ]
    show(as_json, report, lambda: "\n".join(report["suggested"] if rules else lines))


@app.command("map")
def map_(
    name: Name,
    treebank: _Treebank,
    file: Annotated[Path, typer.Argument(help="The whole mapping, a rule a line.")],
) -> None:
    """Set the mapping that is applied to it before training."""
    from emenda_treebank.auxiliary.mapping import read_mapping

    with file.open("rb") as stream:
        rules = read_mapping(stream, str(file)).rules
    with server() as client:
        client.auxiliary.set_mapping(name, treebank, "\n".join(rules))


@app.command()
def remove(name: Name, treebank: _Treebank) -> None:
    """Stop learning from it, and forget its mapping."""
    with server() as client:
        client.auxiliary.remove(name, treebank)
