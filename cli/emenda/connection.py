"""Finds the server for a command or a program, or starts one for as long as it is needed."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from emenda.client import Client
from emenda.home import Home
from emenda_common.settings import Settings, load_settings, reveal
from emenda_common.vocabulary import DEFAULT_PORT

if TYPE_CHECKING:
    from filelock import ReadWriteLock

    from emenda.hosting import Installation


@contextmanager
def connect(
    url: str | None = None,
    token: str | None = None,
    *,
    on_start: Callable[[Settings], None] = lambda _: None,
    on_wait: Callable[[str], None] = lambda _: None,
) -> Iterator[Client]:
    """A client for `url` or `EMENDA_URL`, and otherwise for `EMENDA_HOME`.

    If no server runs there, one runs in this process until the block ends and the steps that it
    began have ended too. `on_start` is called before it starts, and `on_wait` with what it awaits.
    """
    settings = load_settings()
    if url := url or settings.url:
        with Client(url, token or reveal(settings.token)) as client:
            yield client
        return
    home = Home(settings)
    with closing(home.commands()) as commands, ExitStack() as hosting:
        installation = None
        try:
            with commands.read_lock():
                while not (claimed := home.claim()) and not (url := home.announced()):
                    time.sleep(0.05)  # another server is starting or stopping
                if claimed:
                    from emenda.hosting import all_services

                    hosting.callback(home.release)
                    on_start(settings)
                    # A link that this server makes must lead to `emenda serve`, not to itself.
                    public = settings.public_url or f"http://127.0.0.1:{DEFAULT_PORT}"
                    settings = settings.model_copy(update={"public_url": public})
                    installation = hosting.enter_context(
                        all_services(settings, home, "127.0.0.1", 0)
                    )
                    url = installation.url
                with Client(url or "", home.token(), local=True) as client:
                    yield client
        except KeyboardInterrupt:  # stops at once; the next server takes the steps up again
            installation = None
            raise
        finally:
            if installation:
                _wait_until_unneeded(installation, commands, on_wait)


def _wait_until_unneeded(
    installation: "Installation", commands: "ReadWriteLock", on_wait: Callable[[str], None]
) -> None:
    """Return with the write lock held, once no step is going and no other command is attached."""
    from filelock import Timeout

    busy_corpora, told = installation.controller.driver.busy_corpora, ""
    while True:
        if busy := busy_corpora():
            awaited = f"the step in hand in {', '.join(busy)}"
            time.sleep(0.2)
        else:
            try:
                commands.acquire_write(blocking=False)
            except Timeout:
                awaited = "another command that uses this one's server"
                time.sleep(0.2)
            else:
                if not busy_corpora():
                    return
                commands.release()
                continue
        if awaited != told:
            on_wait(told := awaited)
