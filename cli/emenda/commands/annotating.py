"""The `emenda corpus` commands that go with the editor: gold, revised text and progress."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from emenda.commands.options import AsJson, Name, server
from emenda.terminal import counted, say, say_notes, show, table


def draw_gold(
    name: Name,
    sentences: Annotated[int, typer.Argument(help="The size of the whole gold set.")],
    preannotate: Annotated[
        bool, typer.Option("--preannotate", help="Quicker, but it inflates the model's scores.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Set unannotated sentences aside at random, to be annotated as gold."""
    with server() as client:
        report = client.draw_gold(name, sentences, preannotate=preannotate)
    say_notes(report["notes"])
    show(as_json, report, lambda: f"Set {counted(report['drawn'], 'sentence')} aside as gold.")


def revise(
    name: Name,
    file: Annotated[Path, typer.Argument(help="An imported file, with its text mended.")],
    revises: Annotated[
        str | None, typer.Option(help="Its name at import, if that differs.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make the changes.")] = False,
    exclude_missing: Annotated[
        bool, typer.Option("--exclude-missing", help="Exclude the sentences that the file lacks.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show how a revised transcription differs. Unchanged words keep their annotation."""
    with server() as client:
        report = client.revise(
            name, file, revises=revises, apply=apply, exclude_missing=exclude_missing
        )
    say_notes(report["notes"])
    counts = ", ".join(f"{count:,} {kind}" for kind, count in report["counts"].items())
    show(
        as_json, report, lambda: "\n".join([*map(_difference, report["differences"]), f"{counts}."])
    )
    if not apply and report["differences"]:
        say("Nothing was changed. --apply makes these changes.")


def progress(name: Name, as_json: AsJson = False) -> None:
    """Show what waits in the editor, the active time, and the agreement of double annotation."""
    with server() as client:
        report = client.progress(name)
    people = [
        [who, e["sentences"], f"{e['seconds'] / 60:.1f}"] for who, e in report["annotators"].items()
    ]
    agreed = [[figure, f"{value:.3f}"] for figure, value in report["agreement"].items()]
    parts = {
        ("Queue", "Sentences"): list(map(list, report["queues"].items())),
        ("Annotator", "Sentences", "Minutes"): people,
        (f"Agreement on {counted(report['read_twice'], 'sentence')}", ""): agreed,
    }
    tables = (table(header, rows, text_columns=1) for header, rows in parts.items() if rows)
    show(as_json, report, lambda: "\n\n".join(tables))


def _difference(difference: Mapping[str, Any]) -> str:
    def marked(old: str, new: str) -> str:
        return new if old == new else f"[-{old}-]" * bool(old) + f"{{+{new}+}}" * bool(new)

    text = " ".join(marked(**stretch) for stretch in difference["stretches"])
    return f"{difference['sent_id']} ({difference['kind']}): {text}"
