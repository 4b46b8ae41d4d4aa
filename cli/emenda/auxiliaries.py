"""The client's calls about auxiliary treebanks: `client.auxiliary`."""

from collections.abc import Iterable
from typing import Any

from emenda.transport import File, Transport, route


class Auxiliaries:
    def __init__(self, http: Transport) -> None:
        self._call = http.call

    def of(self, corpus: str) -> list[dict[str, Any]]:
        return list(self._call("GET", _path(corpus))["auxiliaries"])

    def add(
        self, corpus: str, name: str, files: Iterable[File], *, licence: str = ""
    ) -> dict[str, Any]:
        return dict(self._call("POST", _path(corpus, name), files=files, licence=licence))

    def set_mapping(self, corpus: str, name: str, rules: str) -> None:
        """A rule a line."""
        self._call("PATCH", _path(corpus, name), json={"rules": rules})

    def differences(self, corpus: str, name: str) -> dict[str, Any]:
        """Where it differs from the corpus's corrections once it is mapped, and suggested rules."""
        return dict(self._call("GET", _path(corpus, name, "differences")))

    def remove(self, corpus: str, name: str) -> None:
        self._call("DELETE", _path(corpus, name))


def _path(corpus: str, *rest: str) -> str:
    return route("corpora", corpus, "auxiliary", *rest)
