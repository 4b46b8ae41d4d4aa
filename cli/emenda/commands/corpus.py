"""`emenda corpus`."""

import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from emenda.commands import lexicon as lexicon_commands
from emenda.commands.options import (
    Annotator,
    AsJson,
    Assignments,
    LexiconFile,
    Name,
    Out,
    Overwrite,
    annotator_or_user,
    files_at,
    group,
    parse_assignments,
    server,
)
from emenda.commands.submitting import submit_files
from emenda.output import output, unpacked_into
from emenda.terminal import counted, progress, say, say_notes, show, table, watching
from emenda_common.vocabulary import Selection, Status
from emenda_treebank.errors import InputError

app = group("Import, export and set up corpora.")
lexicon_app = lexicon_commands.app
_Files = Annotated[list[Path], typer.Argument(help="CoNLL-U files, folders of them, or `-`.")]
_STATUSES = get_args(Status)


@app.command("import")
def import_(
    name: Name,
    files: Annotated[list[Path], typer.Argument(help="Files, folders of them, or `-`.")],
    language: Annotated[str | None, typer.Option(help="The language's code.")] = None,
    status: Annotated[Status, typer.Option("--as", help="What the sentences are.")] = "unannotated",
    lexicon: LexiconFile = None,
    annotator: Annotator = None,
    assignments: Assignments = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Print the first sentences, and import nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import CoNLL-U, text, TEI or tables, all or nothing. A new name makes a corpus."""
    uploads = files_at(
        files, ".conllu", otherwise=(".txt", ".xml", ".tei", ".csv", ".tsv", ".xlsx")
    )
    if lexicon:  # read first, so that a fault in it stops the sentences too
        from emenda_treebank.lexicon_files import read_lexicon_file

        read_lexicon_file(lexicon)
    with server() as client:
        try:
            with progress() as advance:
                advance("Importing", 0, None)
                report = client.import_files(
                    name,
                    uploads,
                    status=status,
                    language=language,
                    annotator=annotator_or_user(annotator, client),
                    settings=parse_assignments(assignments),
                    preview=preview,
                )
        except InputError as error:
            raise InputError(f"{error} Nothing was imported.") from None
        if preview:
            say_notes(report["notes"])
            say(
                f"{counted(report['added']['sentences'], 'sentence')} in all. Nothing was imported."
            )
            show(as_json, report, lambda: "".join(report["preview"]))
            return
        if lexicon:
            report["notes"] += client.import_lexicon(name, lexicon)["notes"]
        say_notes(report["notes"])
        added = report["added"]
        lines = [
            f"Added {counted(added['sentences'], 'sentence')} ({counted(added['words'], 'word')}) "
            f"to {name} as {status}."
        ]
        if report["annotated"]:
            lines.append(f"{report['annotated']:,} that were there unannotated are now {status}.")
        if report["skipped"]:
            lines.append(f"Left {report['skipped']:,} that were there already as they are.")
        show(as_json, report, lambda: "\n".join(lines))


@app.command()
def export(
    name: Name,
    only: Annotated[Selection | None, typer.Option(help="Only these sentences.")] = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Fill in from `corpus annotate`, with marks.")
    ] = False,
    out: Out = None,
) -> None:
    """Write a corpus as CoNLL-U: each sentence's accepted revision, in the order of import."""
    if only and predictions:
        raise InputError("Give --only or --predictions, not both.")
    with output(out) as file, server() as client:
        if predictions:
            client.export_with_predictions(name, file)
        else:
            client.export(name, file, only=only)
            sizes = client.corpus(name)
            if not only and sizes["gold"]["sentences"] and sizes["corrected"]["sentences"]:
                say("The export includes gold. To train elsewhere, take `--only corrected`.")


@app.command()
def prepare(
    name: Name,
    undo: Annotated[bool, typer.Option("--undo", help="Put back what the rules replaced.")] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Make the changes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what the preparation rules would change in sentences that nobody has begun."""
    with server() as client:
        report = client.prepare(name, undo=undo, apply=apply)
    sentences = counted(report["sentences"], "sentence")
    lines = [
        *report["notes"],
        f"Changed {sentences}." if apply else f"--apply would change {sentences}.",
    ]
    if report["left"]:
        lines.append(f"Left {report['left']:,} that are drawn, begun, corrected or gold.")
    show(as_json, report, lambda: "\n".join(lines))


@app.command()
def release(
    name: Name,
    out: Annotated[Path, typer.Option(help="A folder, such as UD_Latin-Deeds, or a .zip.")],
    treebank: Annotated[str, typer.Option(help="Its identifier. By default, from NAME.")] = "",
    genre: Annotated[str, typer.Option(help="UD's genres, with spaces between.")] = "",
    contact: Annotated[str, typer.Option(help="The maintainer's e-mail address.")] = "",
    as_json: AsJson = False,
) -> None:
    """Write the corrected and gold sentences in the layout of a UD release."""
    zipped, licence = out.suffix.lower() == ".zip", out / "LICENSE.txt"
    # Emenda's own has one line. A longer one is the licence's text, which someone put there.
    spared = [licence.name] * (licence.is_file() and licence.read_bytes().count(b"\n") > 1)
    with output(out) if zipped else unpacked_into(out, "release", "*-ud-*.conllu", spared) as file:
        with server() as client, progress() as advance:
            advance("Validating", 0, None)
            client.release(name, file, treebank=treebank, genre=genre, contact=contact)
        with zipfile.ZipFile(file) as archive:
            summary = json.loads(archive.read("not-to-release/summary.json"))
    say_notes(summary["notes"])
    rows = [[each["name"], each["sentences"], each["words"]] for each in summary["files"]]
    show(as_json, summary, lambda: table(["File", "Sentences", "Words"], rows))


@app.command()
def annotate(name: Name, as_json: AsJson = False) -> None:
    """Annotate every unannotated sentence with the latest model, or go on doing so."""
    with server() as client:
        with watching("annotating") as watch:
            done = client.annotate(name, watch=watch)
        hint = f"`emenda corpus export {name} --predictions` writes the result."
        show(as_json, done, lambda: f"Annotated {name} with {done['model']}. {hint}")


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the corpora, with their sentences."""
    with server() as client:
        corpora = client.corpora()
        show(as_json, {"corpora": corpora}, lambda: _corpora_table(corpora))


@app.command("show")
def show_(name: Name, as_json: AsJson = False) -> None:
    """Show a corpus's size and settings."""
    with server() as client:
        corpus = client.corpus(name)
        show(as_json, corpus, lambda: f"{_corpora_table([corpus])}\n\n{_settings_table(corpus)}")


@app.command("set")
def set_(
    name: Name,
    assignments: Annotated[list[str], typer.Argument(metavar="SETTING=VALUE...")],
    as_json: AsJson = False,
) -> None:
    """Change settings, such as batch_size=100 or quotas=136,46,18. No value gives the default."""
    settings = parse_assignments(assignments)
    with server() as client:
        corpus = client.configure(name, settings)
        show(as_json, corpus, lambda: _settings_table(corpus))


@app.command()
def correct(
    name: Name,
    files: _Files,
    annotator: Annotator = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Save new revisions of any gold or corrected sentences, in a batch or not."""
    submit_files(name, files, annotator, overwrite, as_json, outside_batches=True)


@app.command()
def history(
    name: Name, sent_id: Annotated[str, typer.Argument(metavar="SENT_ID")], as_json: AsJson = False
) -> None:
    """Show every revision of a sentence."""
    with server() as client:
        revisions = client.history(name, sent_id)
        texts = [
            f"Revision {each['number']}: {each['kind']}{', accepted' * each['accepted']}, "
            f"{each['created_at'][:19].replace('T', ' ')} UTC, "
            f"by {each['annotator'] or 'nobody named'}\n{each['conllu']}"
            for each in revisions
        ]
        show(as_json, {"revisions": revisions}, lambda: "".join(texts).rstrip())


def _corpora_table(corpora: Sequence[Mapping[str, Any]]) -> str:
    if not corpora:
        say("There is no corpus yet. `emenda corpus import` makes one.")
    rows = [
        [
            corpus["name"],
            corpus["settings"]["language"],
            *(corpus[status]["sentences"] for status in _STATUSES),
            corpus["lexicon_entries"],
        ]
        for corpus in corpora
    ]
    header = ["Corpus", "Language", *(status.title() for status in _STATUSES), "Lexicon"]
    return table(header, rows, text_columns=2)


def _settings_table(corpus: Mapping[str, Any]) -> str:
    def rows(settings: Mapping[str, Any], prefix: str) -> Iterator[list[str]]:
        for name, value in sorted(settings.items()):
            if isinstance(value, dict):
                yield from rows(value, f"{prefix}{name}.")
            else:
                yield [prefix + name, "" if value is None else json.dumps(value).strip('"')]

    return table(["Setting", "Value"], rows(corpus["settings"], ""), text_columns=2)
