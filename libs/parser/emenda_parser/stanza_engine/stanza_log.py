"""Keeps Stanza's log off the terminal. Its trainers report their progress nowhere else."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import stanza  # noqa: F401  It sets up the logger when it is imported.

_LOGGER = logging.getLogger("stanza")


class _Listener(logging.Handler):
    def __init__(self, on_line: Callable[[str], None]) -> None:
        super().__init__(logging.INFO)
        self._on_line = on_line

    def emit(self, record: logging.LogRecord) -> None:
        self._on_line(record.getMessage())


@contextmanager
def listening(on_line: Callable[[str], None] = lambda _: None) -> Iterator[None]:
    """Give Stanza's lines to `on_line` alone. What that raises stops Stanza."""
    before = _LOGGER.handlers, _LOGGER.propagate, _LOGGER.level
    _LOGGER.handlers, _LOGGER.propagate = [_Listener(on_line)], False
    _LOGGER.setLevel(logging.INFO)
    try:
        yield
    finally:
        _LOGGER.handlers, _LOGGER.propagate, level = before
        _LOGGER.setLevel(level)
