"""`emenda round` and `emenda replay`."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from emenda.commands.options import (
    Annotator,
    AsJson,
    Assignments,
    LexiconFile,
    Name,
    Overwrite,
    group,
    parse_assignments,
    server,
)
from emenda.commands.submitting import submit_files
from emenda.output import output, unpacked_into
from emenda.terminal import counted, percent, say, say_notes, show, table, watching
from emenda_common.vocabulary import Format, Strategy

app = group("Draw a batch, correct it, and train on it.")
SHOWN_METRICS = ("UPOS", "Lemmas", "UAS", "LAS", "MLAS")
_Number = Annotated[int, typer.Option("--round", min=0, help="The round; 0 is the latest.")]
_Base = Annotated[
    str | None,
    typer.Option(help="The corpus's base model from now on: a file, or a name such as letters@3."),
]


@app.command()
def start(
    name: Name,
    base: _Base = None,
    file: Annotated[
        str | None, typer.Option(help="Take the sentences of this imported file, not a sample.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Draw the next batch and pre-annotate it."""
    with server() as client:
        with watching() as watch:
            view = client.start_round(name, file=file, base=base, watch=watch)
        show(as_json, view, lambda: _describe(view))
        if not view["preannotated_by"] and client.corpus(name)["corrected"]["sentences"]:
            say(f"To pre-annotate from imported corrections, `emenda model train {name}` first.")


@app.command()
def export(
    name: Name,
    format: Annotated[Format, typer.Option(help="The file format.")] = "conllu",
    out: Annotated[
        Path | None, typer.Option(help="The file to write; for brat, a folder or a .zip.")
    ] = None,
    number: _Number = 0,
    remaining: Annotated[
        bool, typer.Option("--remaining", help="Only the sentences that are not corrected yet.")
    ] = False,
) -> None:
    """Write the batch, with the corrections saved so far."""
    with ExitStack() as written, server() as client:
        number = client.round(name, number)["number"]
        if format == "brat" and not (out and out.suffix.lower() == ".zip"):
            destination = unpacked_into(out or Path(f"{name}-round-{number}"))
        else:
            destination = output(
                out / f"{name}-round-{number}.conllu" if out and out.is_dir() else out
            )
        file = written.enter_context(destination)
        client.export_batch(name, file, number, remaining=remaining, format=format)


@app.command()
def submit(
    name: Name,
    paths: Annotated[list[Path], typer.Argument(help="CoNLL-U or brat: files, folders or zips.")],
    annotator: Annotator = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Save a corrected batch, or part of it. Each sentence in the file counts as checked."""
    submit_files(name, paths, annotator, overwrite, as_json, outside_batches=False)


@app.command()
def finish(
    name: Name,
    wait: Annotated[bool, typer.Option(help="Wait for training and evaluation.")] = True,
    as_json: AsJson = False,
) -> None:
    """Close the batch, train on all corrections, and evaluate."""
    with server() as client:
        with watching() as watch:
            view = client.finish_round(name, wait=wait, watch=watch)
        show(as_json, view, lambda: _describe(view))


@app.command()
def retry(name: Name, as_json: AsJson = False) -> None:
    """Take again the step in which the round failed."""
    with server() as client:
        with watching() as watch:
            view = client.retry_round(name, watch=watch)
        show(as_json, view, lambda: _describe(view))


@app.command("show")
def show_(name: Name, number: _Number = 0, as_json: AsJson = False) -> None:
    """Show where a round stands."""
    with server() as client:
        view = client.round(name, number)
        show(as_json, view, lambda: _describe(view))


@app.command("list")
def list_(name: Name, as_json: AsJson = False) -> None:
    """Show every round: the learning curve."""
    with server() as client:
        rounds = client.rounds(name)
        show(as_json, {"rounds": rounds}, lambda: _curve(rounds))


def replay(
    files: Annotated[list[Path], typer.Argument(help="Annotated CoNLL-U.")],
    gold: Annotated[Path | None, typer.Option(help="The sentences to score each round on.")] = None,
    lexicon: LexiconFile = None,
    seed: Annotated[
        int | None, typer.Option(help="For sampling and training. By default, 1 or the preset's.")
    ] = None,
    strategy: Annotated[
        Strategy | None,
        typer.Option(help="Pool the files and draw from them. Without it, a file is a batch."),
    ] = None,
    rounds: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
    batch_words: Annotated[
        int | None, typer.Option(min=1, help="A ceiling on a batch's words.")
    ] = None,
    base: _Base = None,
    name: Annotated[str | None, typer.Option(help="The new corpus's name.")] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Run real rounds in a new corpus, with the files' annotation standing in for the expert."""
    from emenda.replay import Material, run_rounds, set_up
    from emenda_treebank.errors import Notes

    notes = Notes()
    material = Material.read(files, gold, lexicon, notes)
    say_notes(notes.messages())
    seeds = [] if seed is None else [f"seed={seed}", f"training.seed={seed}"]
    # The files are only the annotated part of a corpus, so a form may well be attested outside.
    defaults = [*seeds, f"batch_words={batch_words or ''}", "withhold_gold_words=false"]
    defaults.append(f"strategy={strategy or ''}")
    settings = parse_assignments([*defaults, *(assignments or ())])
    with server() as client:
        corpus = set_up(client, material, name, settings, base)
        say(f"Replaying in the corpus {corpus}.")
        done = []
        with watching() as watch:
            views = run_rounds(client, corpus, material, by_file=not strategy, watch=watch)
            for view in islice(views, rounds):
                done.append(view)
                las = f", LAS {percent(view['scores']['LAS']['f1'])}" if view["scores"] else ""
                say(f"Round {view['number']}: {counted(view['words'], 'word')}{las}")
        show(as_json, {"corpus": corpus, "rounds": done}, lambda: _curve(done))


def score_cells(scores: Mapping[str, Any]) -> list[str]:
    return [percent(scores[metric]["f1"]) if scores else "" for metric in SHOWN_METRICS]


def _curve(rounds: Sequence[Mapping[str, Any]]) -> str:
    header = ["Round", "State", "Sentences", "Words so far", "Correction rate", *SHOWN_METRICS]
    rows = [
        [
            view["number"],
            view["state"],
            view["corrected"]["sentences"],
            view["words"] or "",
            "" if view["correction_rate"] is None else percent(view["correction_rate"]) + "%",
            *score_cells(view["scores"]),
        ]
        for view in rounds
    ]
    shown = len(header) - (0 if any(view["scores"] for view in rounds) else len(SHOWN_METRICS))
    return table(header[:shown], [row[:shown] for row in rows], text_columns=2)


def _describe(view: Mapping[str, Any]) -> str:
    corpus, drawn, corrected = view["corpus"], view["drawn"], view["corrected"]
    lines = [f"Round {view['number']} of {corpus}: {view['state']}. {view['cause']}".rstrip()]
    if view["batch_ready"]:
        lines.append(
            f"Batch: {counted(drawn['sentences'], 'sentence')} ({counted(drawn['words'], 'word')})"
            f", pre-annotated by {view['preannotated_by'] or 'the lexicon alone'}; "
            f"{corrected['sentences']:,} corrected."
        )
    if (run := view["training"]) and run["steps"]:
        lines.append(f"Training: step {run['step']:,} of {run['steps']:,}.")
    if view["state"] == "correcting":
        lines.append(f"Next: `emenda round export {corpus}`, then `submit`, then `finish`.")
    if view["state"] == "done":
        rates = dict(view["correction_rates"])
        changed = percent(rates.pop("head_or_relation"))
        columns = ", ".join(f"{column} {percent(rate)}%" for column, rate in rates.items())
        lines.append(f"Correction rate: {changed}% (head or relation); by column: {columns}.")
        lines.append(f"Model: {view['model']}, trained on {counted(view['words'], 'word')}.")
        if view["scores"]:
            cells = zip(SHOWN_METRICS, score_cells(view["scores"]), strict=True)
            lines.append(f"On gold: {', '.join(map(' '.join, cells))}.")
        if left := drawn["sentences"] - corrected["sentences"]:
            lines.append(
                f"{left:,} not corrected in time can count in a later round: "
                f"`emenda round export {corpus} --round {view['number']} --remaining`."
            )
    return "\n".join(lines)
