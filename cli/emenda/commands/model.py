"""`emenda model`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from emenda.commands.options import AsJson, Name, files_at, group, server
from emenda.commands.round import SHOWN_METRICS, score_cells
from emenda.output import output
from emenda.terminal import counted, say_notes, show, table, watching
from emenda_common.errors import Conflict

app = group("List, train, export and add models.")
_Model = Annotated[str, typer.Argument(help="A model's name, such as letters@3.", metavar="MODEL")]
_FileOrName = Annotated[str, typer.Argument(help="A model file, or a name.", metavar="MODEL")]


@app.command("list")
def list_(
    name: Annotated[str | None, typer.Argument(help="Only this corpus's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List models, with their latest scores."""
    with server() as client:
        models = client.models(name)
        show(as_json, {"models": models}, lambda: _models_table(models))


@app.command("show")
def show_(model: _FileOrName, as_json: AsJson = False) -> None:
    """Show what a model was trained on, and how."""
    from emenda.client import is_model_file

    if is_model_file(model):
        from emenda_parser.manifest import read_manifest

        with Path(model).open("rb") as file:
            manifest = read_manifest(file, model)
        described = manifest.description()
        show(as_json, {"name": model, "description": described}, lambda: _describe(described))
        return
    with server() as client:
        view = client.model(model)
        show(as_json, view, lambda: f"{_models_table([view])}\n\n{_describe(view['description'])}")


@app.command()
def export(
    model: _Model, out: Annotated[Path, typer.Option(help="The model file to write.")]
) -> None:
    """Write a model to a file, for `emenda parse` or another installation."""
    with server() as client, output(out, replaces_its_kind=True) as file:
        client.export_model(model, file)


@app.command()
def train(name: Name, as_json: AsJson = False) -> None:
    """Train on a corpus's corrections now, outside a round. The next batch uses the model."""
    with server() as client:
        with watching() as watch:
            view = client.train(name, watch=watch)
        show(as_json, view, lambda: _models_table([view]))


@app.command()
def add(
    name: Name,
    model: _FileOrName,
    base: Annotated[
        bool,
        typer.Option("--base", help="Pre-annotate the first batch and start training with it."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give a corpus a model from elsewhere, as a baseline to compare with or as its base."""
    with server() as client:
        added = client.add_model(name, model, base=base)["name"]
        client.evaluate_model(added)
        view = client.model(added)
        show(as_json, view, lambda: _models_table([view]))


@app.command()
def train_base(
    name: Name,
    files: Annotated[list[Path], typer.Argument(help="A treebank's CoNLL-U files.")],
    licence: Annotated[str, typer.Option(help="The treebank's licence.")] = "",
    as_json: AsJson = False,
) -> None:
    """Train a model on a treebank from elsewhere, and make it a corpus's base."""
    with server() as client:
        with watching() as watch:
            view = client.train_base(name, files_at(files, ".conllu"), licence=licence, watch=watch)
        say_notes(view["notes"])
        show(as_json, view, lambda: _models_table([view]))


@app.command()
def share(
    label: Annotated[str, typer.Argument(help="Every corpus will know it as @LABEL.")],
    model: _FileOrName,
    encoder: Annotated[
        bool, typer.Option("--encoder", help="MODEL is the zip of a Hugging Face encoder's folder.")
    ] = False,
) -> None:
    """Offer a model or an encoder to every corpus."""
    from emenda.client import is_model_file

    with server() as client:
        if is_model_file(model):
            client.team.share_file(label, model, encoder=encoder)
        else:
            client.team.share_model(label, model)


@app.command()
def unshare(label: Annotated[str, typer.Argument(help="What it is shared as.")]) -> None:
    """Withdraw an offer. A corpus that has taken the model keeps its copy."""
    with server() as client:
        client.team.unshare(label)


@app.command()
def shared(as_json: AsJson = False) -> None:
    """List the models and encoders that are offered to every corpus."""
    with server() as client:
        offers = client.team.shared()
    rows = [[each["name"], each["kind"]] for each in offers]
    show(as_json, {"shared": offers}, lambda: table(["Name", "Kind"], rows, text_columns=2))


@app.command()
def publish(
    model: _Model,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Stop that instead.")] = False,
) -> None:
    """Let anyone parse text with a model through the UDPipe API, without a token."""
    with server() as client:
        client.publish(model, published=not withdraw)


@app.command()
def clear_base(name: Name) -> None:
    """Leave a corpus without a base model. The model stays as a baseline."""
    with server() as client:
        client.clear_base(name)


@app.command()
def evaluate(model: _Model, as_json: AsJson = False) -> None:
    """Score a model on its corpus's current gold."""
    with server() as client:
        if client.evaluate_model(model) is None:
            raise Conflict("The corpus has no gold. Import some with `corpus import --as gold`.")
        view = client.model(model)
        show(as_json, view, lambda: _models_table([view]))


@app.command()
def log(name: Name, as_json: AsJson = False) -> None:
    """Show the state and the log of a corpus's latest training."""
    with server() as client:
        run = client.training(name)
        state = f"Attempt {run['attempt']}: {run['state']}, step {run['step']} of {run['steps']}."
        show(as_json, run, lambda: f"{run['log']}{state} {run['cause']}".rstrip())


@app.command()
def cancel(name: Name, as_json: AsJson = False) -> None:
    """Stop a corpus's training. `emenda round retry` takes it up again."""
    with server() as client:
        runs = client.cancel_training(name)
        show(as_json, {"cancelled": runs}, lambda: f"Cancelled {counted(runs, 'training run')}.")


def _models_table(models: Sequence[Mapping[str, Any]]) -> str:
    rows = [
        [
            model["name"],
            "base" if model["base"] else model["kind"],
            model["description"]["data"]["words"],
            *score_cells(model["evaluation"]["scores"] if model["evaluation"] else {}),
        ]
        for model in models
    ]
    return table(["Model", "Kind", "Words", *SHOWN_METRICS], rows, text_columns=2)


def _describe(description: Mapping[str, Any]) -> str:
    def source(data: Mapping[str, Any]) -> str:
        licence = data["licence"] or "no licence stated"
        return f"{data['name']} ({counted(data['words'], 'word')}, {licence}, {data['sha256']})"

    settings = ", ".join(f"{key}={value}" for key, value in sorted(description["settings"].items()))
    return "\n".join(
        [
            f"Trained on {source(description['data'])}",
            *(f"And on {source(data)}" for data in description.get("auxiliary", ())),
            *(f"Based on {source(data)}" for data in description["bases"]),
            f"Settings: {settings}",
        ]
    )
