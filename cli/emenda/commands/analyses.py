"""`emenda analyse` and `emenda report`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from emenda.commands import file_analyses
from emenda.commands.options import AsJson, Name, files_at, group, server
from emenda.commands.printing import Cases, Table, print_analysis
from emenda.output import output
from emenda.terminal import say, watching
from emenda_common.errors import Failure, Forbidden, NotFound
from emenda_common.vocabulary import FOLDS, AnalysisKind

if TYPE_CHECKING:
    from emenda.client import Client

app = group("Where to start, what is wrong, and when to stop.")
_Model = Annotated[str | None, typer.Option(help="One of its models. By default, the one in use.")]
_Folds = Annotated[
    int | None,
    typer.Option(
        help=f"Cross-validate first, with so many folds. It is done with {FOLDS} if needed."
    ),
]


def register(emenda: typer.Typer) -> None:
    on_files = (file_analyses.significance, file_analyses.errors, file_analyses.consistency)
    for command in (*on_files, file_analyses.compare, report):
        emenda.command()(command)
    emenda.add_typer(app, name="analyse")


@app.command()
def start(
    name: Name,
    treebanks: Annotated[
        list[Path] | None, typer.Argument(help="CoNLL-U files to compare too, each a candidate.")
    ] = None,
    table: Table = None,
    as_json: AsJson = False,
) -> None:
    """Compare a corpus with other treebanks, and rank the models that it could start from."""
    files = files_at(treebanks or [], ".conllu")
    with server() as client:
        result = (
            client.analyses.compare(name, files) if files else client.analyses.get(name, "start")
        )
    print_analysis(result, as_json, table)


@app.command()
def scores(
    name: Name,
    model: _Model = None,
    against: Annotated[str | None, typer.Option(help="By default, the model before.")] = None,
    folds: _Folds = None,
    table: Table = None,
    as_json: AsJson = False,
) -> None:
    """Give every model's scores with intervals, and test whether one is really the better."""
    print_analysis(_analysis(name, "scores", folds, model=model, against=against), as_json, table)


@app.command()
def errors(
    name: Name,
    model: _Model = None,
    folds: _Folds = None,
    table: Table = None,
    cases: Cases = None,
    as_json: AsJson = False,
) -> None:
    """Break a model's errors down, on gold or else by cross-validation."""
    print_analysis(_analysis(name, "errors", folds, model=model), as_json, table, cases)


@app.command()
def consistency(
    name: Name, table: Table = None, cases: Cases = None, as_json: AsJson = False
) -> None:
    """Show how alike the sentences that recur across rounds were annotated."""
    print_analysis(_analysis(name, "consistency"), as_json, table, cases)


@app.command()
def review(name: Name, folds: _Folds = None, table: Table = None, as_json: AsJson = False) -> None:
    """Rank the corrected words that cross-validated models confidently dispute."""
    print_analysis(_analysis(name, "review", folds), as_json, table)


@app.command()
def coverage(name: Name, table: Table = None, as_json: AsJson = False) -> None:
    """Show the lexicon's coverage, with and without the entries that only gold attests."""
    print_analysis(_analysis(name, "coverage"), as_json, table)


@app.command()
def stop(
    name: Name,
    worth: Annotated[
        float | None,
        typer.Option(help="The points that make 1,000 words worth it; by default 0.3."),
    ] = None,
    table: Table = None,
    as_json: AsJson = False,
) -> None:
    """Show what each round cost, and forecast what one more would buy."""
    print_analysis(_analysis(name, "stop", worth=worth), as_json, table)


def report(
    name: Name,
    out: Annotated[
        Path | None,
        typer.Option(help="Write this file. A .zip also has the tables and figures as files."),
    ] = None,
    folds: _Folds = None,
) -> None:
    """Write every analysis of a corpus as one HTML file."""
    with output(out) as file, server() as client:
        _cross_validate(client, name, folds, needed=not client.corpus(name)["gold"]["sentences"])
        packed = out is not None and out.suffix.lower() == ".zip"
        client.analyses.report(name, file, format="zip" if packed else "html")
        try:
            client.analyses.cross_validation(name)
        except NotFound:
            say(f"For a review queue too, add `--folds {FOLDS}`, which trains as many models.")


def _analysis(name: str, kind: AnalysisKind, folds: int | None = None, **options: Any) -> Any:
    with server() as client:
        scored = kind in ("scores", "errors") and not any(options.values())
        needed = kind == "review" or (scored and not client.corpus(name)["gold"]["sentences"])
        _cross_validate(client, name, folds, needed=needed)
        return client.analyses.get(name, kind, **options)


def _cross_validate(client: "Client", name: str, folds: int | None, *, needed: bool) -> None:
    if folds is None:
        if not needed or client.corpus(name)["corrected"]["sentences"] < FOLDS:
            return
        with suppress(NotFound):
            if (last := client.analyses.cross_validation(name))["state"] == "done":
                when = last["queued_at"][:16].replace("T", " ")
                say(f"Using the cross-validation of {when} UTC. `--folds {FOLDS}` makes a new one.")
                return
    try:
        with watching("cross-validating") as watch:
            client.analyses.cross_validate(
                name, folds=FOLDS if folds is None else folds, watch=watch
            )
    except (Failure, Forbidden) as error:
        if folds is not None:
            raise
        say(f"There is no cross-validation. {error}")
