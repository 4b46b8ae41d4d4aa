"""The `emenda` command."""

import io
import os
import sys
from typing import Annotated

import typer

from emenda.commands import (
    analyses,
    annotating,
    auxiliary,
    corpus,
    model,
    on_files,
    round,
    search,
    serve,
    stanza,
    upkeep,
    user,
)
from emenda.commands.options import group
from emenda.terminal import say
from emenda_common.errors import ERRORS

app = group("Build a Universal Dependencies treebank and its parser by correction.")
for command in (serve.serve, round.replay, on_files.train, on_files.parse, on_files.evaluate):
    app.command()(command)
for chore in (
    upkeep.reevaluate,
    upkeep.backup,
    upkeep.restore,
    upkeep.migrate,
    user.audit,
    user.usage,
):
    app.command()(chore)
for step in (annotating.revise, annotating.draw_gold, annotating.progress):
    corpus.app.command()(step)
analyses.register(app)
search.register(app)
app.add_typer(corpus.app, name="corpus")
app.add_typer(corpus.lexicon_app, name="lexicon")
app.add_typer(round.app, name="round")
app.add_typer(model.app, name="model")
app.add_typer(auxiliary.app, name="auxiliary")
app.add_typer(stanza.app, name="stanza")
app.add_typer(user.app, name="user")
app.add_typer(user.token_app, name="token")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("emenda"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # gRPC's own log lines are not JSON, and say again what its errors do.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        app(prog_name="emenda")
    except tuple(ERRORS) as error:
        say(str(error))
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        sys.exit(1)
