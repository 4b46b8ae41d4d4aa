"""The Python client.

with emenda.connect() as client:
    client.import_files("letters", ["letters.conllu"])
    client.start_round("letters")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from emenda_common.errors import (
    Conflict,
    Failure,
    Forbidden,
    NotFound,
    TooMany,
    Unauthenticated,
    Unavailable,
)
from emenda_treebank.errors import InputError

if TYPE_CHECKING:
    from emenda.client import Client
    from emenda.connection import connect

__all__ = [
    "Client",
    "Conflict",
    "Failure",
    "Forbidden",
    "InputError",
    "NotFound",
    "TooMany",
    "Unauthenticated",
    "Unavailable",
    "connect",
]
_SLOW_TO_IMPORT = {"Client": "emenda.client", "connect": "emenda.connection"}


def __getattr__(name: str) -> object:
    if name not in _SLOW_TO_IMPORT:
        raise AttributeError(name)
    return getattr(import_module(_SLOW_TO_IMPORT[name]), name)
