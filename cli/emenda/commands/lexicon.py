"""`emenda lexicon`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from emenda.commands.options import AsJson, Name, Out, files_at, group, server
from emenda.output import output
from emenda.terminal import counted, say, say_notes, show, table
from emenda_common.errors import NotFound
from emenda_treebank.errors import InputError

if TYPE_CHECKING:
    from emenda.client import Client

app = group("Build, edit and export a corpus's lexicon, and label its lemmas' languages.")
_Form = Annotated[str, typer.Argument(metavar="FORM")]
_List = Annotated[str, typer.Argument(help="Your name for it.", metavar="LIST")]
_Limit = Annotated[int, typer.Option(min=1, max=500, help="Show so many.")]
_Offset = Annotated[int, typer.Option(min=0, help="Pass over so many first.")]
_Version = Annotated[int | None, typer.Option(min=1, help="An earlier version.")]
_Replace = Annotated[bool, typer.Option("--replace", help="Drop the entries so far.")]
_WithLemma = Annotated[str | None, typer.Option(help="Only the entry with this lemma.")]
_WithTag = Annotated[str | None, typer.Option(help="Only the entry with this tag.")]
_CELLS = ("form", "lemma", "tag", "gloss")


@app.command("import")
def import_(
    name: Name,
    file: Annotated[Path, typer.Argument(help="JSON, CSV, TSV or .xlsx.")],
    replace: _Replace = False,
    as_json: AsJson = False,
) -> None:
    """Add rows of form, lemma, tag and gloss to a corpus's lexicon."""
    with server() as client:
        report = client.import_lexicon(name, file, replace=replace)
    say_notes(report["notes"])
    added = counted(report["added"], "entry", "entries")
    show(as_json, report, lambda: f"Added {added}; the lexicon has {report['entries']:,}.")


@app.command()
def export(
    name: Name,
    version: _Version = None,
    format: Annotated[
        Literal["json", "csv"] | None, typer.Option(help="By default JSON, unless --out is a .csv.")
    ] = None,
    out: Out = None,
) -> None:
    """Write a corpus's lexicon as JSON, or as CSV with each lemma's language."""
    if out and out.suffix.lower() == ".csv":
        format = format or "csv"
    with output(out) as file, server() as client:
        client.lexicon.export(name, file, version=version, format=format or "json")


@app.command()
def build(
    name: Name,
    at_least: Annotated[int, typer.Option(min=1, help="Times that a word must be seen.")] = 1,
    replace: _Replace = False,
    as_json: AsJson = False,
) -> None:
    """Add the words of the corrected sentences. Gold is never read."""
    with server() as client:
        _report(client.lexicon.build(name, at_least=at_least, replace=replace), as_json)


@app.command("list")
def list_(
    name: Name,
    text: Annotated[str, typer.Argument(help="Part of a form, lemma or gloss.")] = "",
    tag: Annotated[str | None, typer.Option(help="Only this tag.")] = None,
    language: Annotated[str | None, typer.Option(help="Only this language label.")] = None,
    version: _Version = None,
    offset: _Offset = 0,
    limit: _Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List entries with their lemmas' languages."""
    with server() as client:
        found = client.lexicon.entries(
            name, text, tag=tag, language=language, version=version, offset=offset, limit=limit
        )
    say(f"{len(found['entries']):,} of {counted(found['total'], 'entry', 'entries')}.")
    show(as_json, found, lambda: _entries_table(found["entries"]))


@app.command()
def add(
    name: Name,
    form: _Form,
    lemma: Annotated[str, typer.Argument(metavar="LEMMA")],
    tag: Annotated[str, typer.Option(help="Its UPOS tag.")] = "",
    gloss: Annotated[str, typer.Option(help="Its meaning.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add an entry, which then comes first among its form's."""
    with server() as client:
        _report(client.lexicon.add(name, form, lemma, tag, gloss), as_json)


@app.command()
def change(
    name: Name,
    form: _Form,
    cells: Annotated[list[str], typer.Argument(metavar="CELL=VALUE...")],
    lemma: _WithLemma = None,
    tag: _WithTag = None,
    as_json: AsJson = False,
) -> None:
    """Change an entry's form, lemma, tag or gloss, such as lemma=jar or tag=NOUN."""
    parts = [each.partition("=") for each in cells]
    if not all(cell in _CELLS and equals for cell, equals, _ in parts):
        raise InputError(f"Write each change as CELL=VALUE, with one of {', '.join(_CELLS)}.")
    with server() as client:
        old = _the_entry(client, name, form, lemma, tag)
        new = old | {cell: value for cell, _, value in parts}
        _report(client.lexicon.edit(name, [(old, new)]), as_json)


@app.command()
def remove(
    name: Name, form: _Form, lemma: _WithLemma = None, tag: _WithTag = None, as_json: AsJson = False
) -> None:
    """Remove an entry. `build` does not bring it back."""
    with server() as client:
        old = _the_entry(client, name, form, lemma, tag)
        _report(client.lexicon.edit(name, [(old, None)]), as_json)


@app.command()
def versions(name: Name, offset: _Offset = 0, limit: _Limit = 50, as_json: AsJson = False) -> None:
    """List who changed the lexicon, when and how, newest first."""
    with server() as client:
        found = client.lexicon.versions(name, offset=offset, limit=limit)
    counts = ("added", "changed", "removed", "entries")
    rows = [
        [
            str(each["number"]),
            each["created_at"][:16].replace("T", " "),
            each["author"],
            _what(each),
        ]
        + [each[count] for count in counts]
        for each in found["versions"]
    ]
    header = ["Version", "When (UTC)", "Who", "What", *map(str.title, counts)]
    show(as_json, found, lambda: table(header, rows, text_columns=4))


@app.command()
def restore(
    name: Name,
    version: Annotated[int, typer.Argument(metavar="VERSION", min=1)],
    as_json: AsJson = False,
) -> None:
    """Make an earlier version's entries the next version."""
    with server() as client:
        _report(client.lexicon.restore(name, version), as_json)


@app.command()
def unknown(name: Name, offset: _Offset = 0, limit: _Limit = 50, as_json: AsJson = False) -> None:
    """List the forms that neither the lexicon nor the corrections know, the commonest first."""
    with server() as client:
        found = client.lexicon.unknown(name, offset=offset, limit=limit)
    say(f"{counted(found['total'], 'unknown form')}, in {counted(found['words'], 'word')}.")
    rows = [
        [each["form"], each["words"], _likened(each["like"]), each["sent_id"]]
        for each in found["unknown"]
    ]
    show(as_json, found, lambda: table(["Form", "Words", "Like", "Sentence"], rows, text_columns=4))


@app.command()
def word_lists(name: Name, as_json: AsJson = False) -> None:
    """List the reference word lists, in the order in which they are consulted."""
    with server() as client:
        found = client.lexicon.word_lists(name)
    rows = [[each["name"], each["label"], each["words"]] for each in found]
    show(
        as_json,
        {"word_lists": found},
        lambda: table(["List", "Label", "Words"], rows, text_columns=2),
    )


@app.command()
def add_word_list(
    name: Name,
    word_list: _List,
    files: Annotated[list[Path], typer.Argument(help="A word a line, tables or CoNLL-U.")],
    label: Annotated[str, typer.Option(help="Its language. By default, its name.")] = "",
    first: Annotated[bool, typer.Option("--first", help="Consult it before the others.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a reference word list, or replace one of the same name."""
    uploads = files_at(files, ".conllu", otherwise=(".txt", ".csv", ".tsv", ".xlsx"))
    with server() as client:
        added = client.lexicon.set_word_list(name, word_list, uploads, label=label, first=first)
    say_notes(added["notes"])
    show(
        as_json,
        added,
        lambda: f"{word_list} labels {counted(added['words'], 'word')} as {added['label']}.",
    )


@app.command()
def remove_word_list(name: Name, word_list: _List) -> None:
    """Take a reference word list away."""
    with server() as client:
        client.lexicon.remove_word_list(name, word_list)


def _the_entry(
    client: "Client", name: str, form: str, lemma: str | None, tag: str | None
) -> dict[str, Any]:
    """Its form in the given case if there is one so, and otherwise in any."""
    from emenda_treebank.sentence import compose, fold

    found = [
        each
        for each in client.lexicon.entries(name, form, tag=tag, limit=500)["entries"]
        if fold(each["form"]) == fold(form) and compose(lemma or "") in ("", compose(each["lemma"]))
        if tag != "" or not each["tag"]
    ]
    found = [each for each in found if compose(each["form"]) == compose(form)] or found
    if not found:
        raise NotFound(f"The lexicon of {name} has no such entry for {form!r}.")
    if len(found) > 1:
        raise InputError(f"Say which entry with --lemma or --tag:\n{_entries_table(found)}")
    return dict(found[0])


def _report(outcome: Mapping[str, Any], as_json: bool) -> None:
    say_notes(outcome["notes"])
    text = "Added {added:,}, changed {changed:,}, removed {removed:,}. Version {version} has "
    entries = counted(outcome["entries"], "entry", "entries")
    show(as_json, outcome, lambda: f"{text.format_map(outcome)}{entries}.")


def _entries_table(entries: Sequence[Mapping[str, Any]]) -> str:
    rows = [
        [*(each[cell] for cell in _CELLS), each["language"] + " (a guess)" * each["guessed"]]
        for each in entries
    ]
    return table([*map(str.title, _CELLS), "Language"], rows, text_columns=5)


def _what(version: Mapping[str, Any]) -> str:
    forms = [(each["new"] or each["old"])["form"] for each in version["changes"]]
    return " ".join([version["action"], ", ".join(forms) if len(forms) <= 3 else ""]).strip()


def _likened(entry: Mapping[str, str] | None) -> str:
    return "{form}: {lemma} {tag}".format_map(entry).strip() if entry else ""
