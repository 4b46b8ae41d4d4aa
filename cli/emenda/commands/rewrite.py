"""`emenda rewrite`."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from emenda.commands.options import Annotator, AsJson, Name, annotator_or_user, group, server
from emenda.terminal import counted, say, say_notes, show, table

app = group("Change many corrected sentences by one rule.")
_Rule = Annotated[str, typer.Argument(help="A request, followed by `commands { … }`.")]
_Gold = Annotated[bool, typer.Option("--gold", help="Rewrite gold too.")]


@app.command()
def preview(
    name: Name,
    rule: _Rule,
    gold: _Gold = False,
    offset: Annotated[int, typer.Option(help="Changed sentences to skip.")] = 0,
    limit: Annotated[int, typer.Option(help="Changed sentences to list.")] = 50,
    annotator: Annotator = None,
    as_json: AsJson = False,
) -> None:
    """Show what a rule would change, and the fingerprint with which to apply it."""
    with server() as client:
        who = annotator_or_user(annotator, client)
        report = client.search.preview(
            name, rule, gold=gold, annotator=who, offset=offset, limit=limit
        )
    _say_left_alone(report)
    lines = [line for each in report["changes"] for line in _changes(each)]
    show(as_json, report, lambda: "\n".join([*lines, f"It would change {_size(report)}."]))
    if report["sentences"]:
        say(f"To do so, run `rewrite apply` with the same rule and {report['fingerprint']}.")


@app.command()
def apply(
    name: Name,
    rule: _Rule,
    fingerprint: Annotated[str, typer.Argument(help="As the preview gave it.")],
    gold: _Gold = False,
    annotator: Annotator = None,
    as_json: AsJson = False,
) -> None:
    """Make the changes that were previewed, as revisions: all of them or none."""
    with server() as client:
        who = annotator_or_user(annotator, client)
        report = client.search.rewrite(name, rule, fingerprint, gold=gold, annotator=who)
    _say_left_alone(report)
    show(as_json, report, lambda: f"Rewrite {report['number']} changed {_size(report)}.")


@app.command("list")
def list_(name: Name, as_json: AsJson = False) -> None:
    """List a corpus's rewrites."""
    with server() as client:
        found = client.search.rewrites(name)
    header = ["Number", "Day", "Who", "Rule", "Sentences", "Undone"]
    rows = [
        [
            *(each["number"], each["created_at"][:10], each["annotator"]),
            *(" ".join(each["rule"].split()), each["sentences"], each["undone"]),
        ]
        for each in found
    ]
    show(as_json, {"rewrites": found}, lambda: table(header, rows, text_columns=4))


@app.command()
def undo(
    name: Name,
    number: Annotated[int, typer.Argument(help="The rewrite.")],
    annotator: Annotator = None,
    as_json: AsJson = False,
) -> None:
    """Put a rewrite's sentences back, apart from those that have changed since."""
    with server() as client:
        report = client.search.undo(name, number, annotator=annotator_or_user(annotator, client))
    _say_left_alone(report)
    show(as_json, report, lambda: f"Put {counted(report['sentences'], 'sentence')} back.")


def _size(report: Mapping[str, Any]) -> str:
    return f"{counted(report['words'], 'word')} in {counted(report['sentences'], 'sentence')}"


def _changes(sentence: Mapping[str, Any]) -> list[str]:
    cells = ("  {word} {form}: {column} {old} -> {new}".format(**c) for c in sentence["cells"])
    return [f"{sentence['sent_id']} ({sentence['status']}): {sentence['text']}", *cells]


def _say_left_alone(report: Mapping[str, Any]) -> None:
    say_notes(report.get("notes", []))
    if report["left_alone_count"]:
        say(f"{counted(report['left_alone_count'], 'sentence')} left alone:")
        say_notes([f"  {each['sent_id']}: {each['reason']}" for each in report["left_alone"]])
