"""The client's calls for analyses and the report: `client.analyses`."""

from collections.abc import Iterable
from typing import IO, Any, Literal

from emenda.transport import File, Transport, route
from emenda.waiting import Watcher, ended
from emenda_common.vocabulary import FOLDS, AnalysisKind


class Analyses:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def get(
        self,
        corpus: str,
        kind: AnalysisKind,
        *,
        model: str | None = None,
        against: str | None = None,
        worth: float | None = None,
    ) -> dict[str, Any]:
        """Raises `Conflict` with what the corpus still lacks for it."""
        path = route("corpora", corpus, "analyses", kind)
        return dict(self._http.call("GET", path, model=model, against=against, worth=worth))

    def compare(self, corpus: str, treebanks: Iterable[File]) -> dict[str, Any]:
        """The analysis `start`, with each file as a further candidate."""
        return dict(
            self._http.call("POST", route("corpora", corpus, "comparison"), files=treebanks)
        )

    def cross_validate(
        self, corpus: str, *, folds: int = FOLDS, watch: Watcher | None = None
    ) -> dict[str, Any]:
        """Train a model for each fold, and wait."""
        self._http.call("POST", route("corpora", corpus, "cross-validation"), folds=folds)
        return ended(lambda: self.cross_validation(corpus), watch)

    def cross_validation(self, corpus: str) -> dict[str, Any]:
        return dict(self._http.call("GET", route("corpora", corpus, "cross-validation")))

    def report(
        self, corpus: str, out: IO[bytes], *, format: Literal["html", "zip"] = "html"
    ) -> None:
        self._http.download(route("corpora", corpus, "report"), out, format=format)
