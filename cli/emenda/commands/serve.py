"""`emenda serve`."""

import signal
import sys
import time
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from emenda.terminal import say, watching
from emenda_common.errors import Conflict
from emenda_common.memory import long_lived
from emenda_common.vocabulary import DEFAULT_PORT

if TYPE_CHECKING:
    from emenda_common.settings import Settings

_Service = Literal["corpus", "sampling", "inference", "training", "evaluation", "controller", "web"]
_PATIENCE_SECONDS = 5


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = DEFAULT_PORT,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on; by default, loopback.")
    ] = None,
    service: Annotated[_Service | None, typer.Option(help="Run only this service.")] = None,
    example: Annotated[
        bool, typer.Option("--example", help="Add the example corpus if it is not there.")
    ] = False,
) -> None:
    """Run Emenda until it is stopped, and print the link to it."""
    import logging

    with long_lived():
        from emenda import hosting
        from emenda_common.logs import log_as_json
        from emenda_common.settings import load_settings

    settings = load_settings()
    host = host or settings.host
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as running, suppress(KeyboardInterrupt):
        if service or not sys.stderr.isatty():
            log_as_json(logging.StreamHandler(), settings.log_level)
        hosting.serve_metrics(settings, host)
        if service:
            running.enter_context(hosting.one_service(service, settings, host, port))
        else:
            _serve_all(settings, host, port, running, example=example)
        while True:
            time.sleep(3600)


def _serve_all(
    settings: "Settings", host: str, port: int, running: ExitStack, *, example: bool
) -> None:
    from emenda import hosting
    from emenda.client import Client
    from emenda.example import load_example
    from emenda.home import Home

    home = Home(settings)
    if not home.claim(_PATIENCE_SECONDS):
        where = f", at {home.announced()}" if home.announced() else ""
        raise Conflict(f"Emenda is already running in {home.folder}{where}.")
    running.callback(home.release)
    if sys.stderr.isatty():
        hosting.log_in_home(settings)
    url = running.enter_context(hosting.all_services(settings, home, host, port)).url
    if example:
        with Client(url, home.token(), local=True) as client, watching() as watch:
            load_example(client, watch)
    if sys.stderr.isatty():
        say(f"Emenda keeps its data and its log in {home.folder}. Ctrl-C stops it.")
    # A token that was given is known to whoever gave it, and must not end up in their logs.
    print(f"Open {url}/" + ("" if settings.token else f"sign-in?token={home.token()}"), flush=True)
