"""Sends corrected files to the server, and says what became of them."""

from collections.abc import Sequence
from pathlib import Path

import typer

from emenda.commands.options import annotator_or_user, files_at, server
from emenda.terminal import counted, say, say_notes, show
from emenda_treebank.errors import InputError

_NAMED_CONFLICTS = 10


def submit_files(
    corpus: str,
    paths: Sequence[Path],
    annotator: str | None,
    overwrite: bool,
    as_json: bool,
    *,
    outside_batches: bool,
) -> None:
    files = files_at(paths, ".conllu", ".ann")
    with server() as client:
        try:
            report = client.submit_files(
                corpus,
                files,
                annotator=annotator_or_user(annotator, client),
                overwrite=overwrite,
                outside_batches=outside_batches,
            )
        except InputError as error:
            raise InputError(f"{error} Nothing was saved.") from None
        say_notes(report["notes"])
        parts = [f"Saved {counted(report['saved'], 'sentence')}"]
        if report["drafts"]:
            parts.append(counted(report["drafts"], "draft"))
        if report["unchanged"]:
            parts.append(f"{report['unchanged']:,} had nothing new")
        show(as_json, report, lambda: "; ".join(parts) + ".")
    if conflicts := report["conflicts"]:
        named = ", ".join(conflicts[:_NAMED_CONFLICTS]) + ", ..." * (
            len(conflicts) > _NAMED_CONFLICTS
        )
        say(
            f"Did not save {counted(len(conflicts), 'sentence')}, where the file would undo "
            f"what was corrected since: {named}. `emenda corpus history` shows both, "
            "and --overwrite goes back to the file's."
        )
        raise typer.Exit(3)
