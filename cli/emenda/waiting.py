"""Waits for what takes the server a while."""

import time
from collections.abc import Callable
from typing import Any

from emenda.transport import Unreachable
from emenda_common.errors import Failure, Unavailable

Json = dict[str, Any]
Watcher = Callable[[Json], None]
"""Is given a round or a training run each time that it is looked at."""

_POLL_SECONDS = (0.02, 0.3)
_PATIENCE_SECONDS = 60


def ended(look: Callable[[], Json], watch: Watcher | None) -> Json:
    view = poll(look, ("done", "failed"), watch)
    if view["state"] == "failed":
        raise Failure(view["cause"])
    return view


def poll(look: Callable[[], Json], ends: tuple[str, ...], watch: Watcher | None) -> Json:
    """Look until the state is one of `ends`, waiting out services that restart meanwhile."""
    pause, longest = _POLL_SECONDS
    answered = time.monotonic()
    while True:
        try:
            view = look()
        except Unreachable:
            if time.monotonic() - answered > _PATIENCE_SECONDS:
                raise
        except Unavailable as error:
            answered = time.monotonic()
            if watch:
                watch({"state": "waiting", "cause": str(error)})
        else:
            answered = time.monotonic()
            if view["state"] in ends:
                return view
            if watch:
                watch(view)
        time.sleep(pause := min(1.3 * pause, longest))
