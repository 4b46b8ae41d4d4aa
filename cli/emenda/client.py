"""The Python client. Its answers are the HTTP API's JSON, as dictionaries."""

import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Self

from emenda.analyses import Analyses
from emenda.auxiliaries import Auxiliaries
from emenda.corpora import CorpusCalls, token_lists_in
from emenda.lexicons import Lexicons
from emenda.searching import Searching
from emenda.team import Team
from emenda.transport import File, Transport, route
from emenda.waiting import Json, Watcher, ended, poll
from emenda_common.errors import Failure
from emenda_common.vocabulary import Format

if TYPE_CHECKING:
    from conllu import TokenList

LATEST = 0


class Client(CorpusCalls):
    def __init__(self, url: str, token: str, *, local: bool = False) -> None:
        self._http = Transport(url, token, local=local)
        self.team = Team(self._http)
        self.search = Searching(self._http)
        self.analyses = Analyses(self._http)
        self.lexicon = Lexicons(self._http)
        self.auxiliary = Auxiliaries(self._http)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    # Rounds

    def rounds(self, corpus: str) -> list[Json]:
        return list(self._call("GET", route("corpora", corpus, "rounds"))["rounds"])

    def round(self, corpus: str, number: int = LATEST) -> Json:
        return self._call("GET", route("corpora", corpus, "rounds", number))

    def start_round(
        self,
        corpus: str,
        *,
        file: str | None = None,
        base: str | Path | None = None,
        watch: Watcher | None = None,
    ) -> Json:
        """Draw and pre-annotate a batch: a sample, or the sentences of one imported `file`."""
        # A start that is refused must not change the base that the open round will train from.
        if base and all(each["state"] == "done" for each in self.rounds(corpus)):
            self.add_model(corpus, base, base=True)
        started = self._call("POST", route("corpora", corpus, "rounds"), file=file)
        return self.wait(corpus, started["number"], watch=watch)

    def export_batch(
        self,
        corpus: str,
        out: IO[bytes],
        number: int = LATEST,
        *,
        remaining: bool = False,
        format: Format = "conllu",
    ) -> None:
        """For brat, `out` gets a zip of the collection."""
        path = route("corpora", corpus, "rounds", number, "batch")
        self._http.download(path, out, remaining=remaining, format=format)

    def batch(
        self, corpus: str, number: int = LATEST, *, remaining: bool = False
    ) -> "list[TokenList]":
        self.export_batch(corpus, out := io.BytesIO(), number, remaining=remaining)
        return token_lists_in(out)

    def confidence(self, corpus: str, number: int = LATEST) -> list[list[list[float]]]:
        """The pre-annotation's, by sentence and word: lemma, UPOS, XPOS, FEATS, head, relation."""
        path = route("corpora", corpus, "rounds", number, "confidence")
        self._http.download(path, out := io.BytesIO())
        return [json.loads(line) for line in out.getvalue().splitlines()]

    def submit_files(
        self,
        corpus: str,
        files: Iterable[File],
        *,
        annotator: str | None = None,
        overwrite: bool = False,
        outside_batches: bool = False,
    ) -> Json:
        """Save corrected sentences, all or nothing: CoNLL-U, brat's `.ann` files, or zips."""
        query = {"annotator": annotator, "overwrite": overwrite, "outside_batches": outside_batches}
        return self._call("POST", route("corpora", corpus, "corrections"), files=files, **query)

    def submit(self, corpus: str, sentences: "Iterable[TokenList]", **options: Any) -> Json:
        """`submit_files` for `TokenList`s."""
        from emenda.token_lists import to_conllu

        content = "".join(map(to_conllu, sentences)).encode()
        return self.submit_files(corpus, [("sentences", content)], **options)

    def finish_round(
        self, corpus: str, number: int = LATEST, *, wait: bool = True, watch: Watcher | None = None
    ) -> Json:
        """Close the batch, train on all corrections, and evaluate."""
        view = self._call("POST", route("corpora", corpus, "rounds", number, "finish"))
        return self.wait(corpus, view["number"], watch=watch) if wait else view

    def retry_round(self, corpus: str, *, watch: Watcher | None = None) -> Json:
        view = self._call("POST", route("corpora", corpus, "rounds", LATEST, "retry"))
        return self.wait(corpus, view["number"], watch=watch)

    def wait(self, corpus: str, number: int = LATEST, *, watch: Watcher | None = None) -> Json:
        """Wait until a round needs a person or is done. Raises `Failure` if it fails."""
        view = poll(lambda: self.round(corpus, number), ("correcting", "done", "failed"), watch)
        if view["state"] == "failed":
            raise Failure(
                f"Round {view['number']} of {corpus} failed: {view['cause']} "
                "No correction is lost, and `emenda round retry` takes the step again."
            )
        return view

    # Models

    def models(self, corpus: str | None = None) -> list[Json]:
        return list(self._call("GET", "models", corpus=corpus)["models"])

    def model(self, name: str) -> Json:
        return self._call("GET", route("models", name))

    def export_model(self, name: str, out: IO[bytes]) -> None:
        self._http.download(route("models", name, "file"), out)

    def add_model(self, corpus: str, model: str | Path, *, base: bool = False) -> Json:
        """Give a corpus a baseline or a `base`: a model file, or a name such as `letters@3`."""
        if is_model_file(model):
            return self._call("POST", route("corpora", corpus, "models"), files=[model], base=base)
        return self._call("POST", route("corpora", corpus, "models", model), base=base)

    def publish(self, name: str, *, published: bool = True) -> None:
        """Let anyone use a model through the UDPipe API, or stop that."""
        self._call("PUT", route("models", name, "publication"), published=published)

    def clear_base(self, corpus: str) -> None:
        self._call("DELETE", route("corpora", corpus, "base"))

    def train(self, corpus: str, *, watch: Watcher | None = None) -> Json:
        """Train on the corrections so far, outside a round, and give the model with its scores."""
        key = self._call("POST", route("corpora", corpus, "runs"))["key"]
        run = ended(lambda: self.training(corpus, key), watch)
        self.evaluate_model(run["model"])
        return self.model(run["model"])

    def train_base(
        self,
        corpus: str,
        treebank: Iterable[File],
        *,
        licence: str = "",
        watch: Watcher | None = None,
    ) -> Json:
        """Train on CoNLL-U from elsewhere, and make the model the corpus's base."""
        run = self._call("POST", route("corpora", corpus, "base"), files=treebank, licence=licence)
        model = ended(lambda: self.training(corpus, run["key"]), watch)["model"]
        self.evaluate_model(model)
        return self.model(model) | {"notes": run["notes"]}

    def training(self, corpus: str, key: str = "latest") -> Json:
        return self._call("GET", route("corpora", corpus, "runs", key))

    def cancel_training(self, corpus: str) -> int:
        return int(self._call("DELETE", route("corpora", corpus, "runs"))["cancelled"])

    def evaluate_model(self, name: str, *, accept: bool = False) -> Json | None:
        """Score a model on its corpus's current gold. None if there is no gold."""
        reply = self._call("POST", route("models", name, "evaluations"), accept=accept)
        return dict(reply["evaluation"]) if reply["evaluation"] else None

    def annotate(self, corpus: str, *, watch: Watcher | None = None) -> Json:
        """Annotate every unannotated sentence with the latest model, or go on doing so."""
        path = route("corpora", corpus, "annotation")
        self._call("POST", path)
        return ended(lambda: self._call("GET", path), watch)

    def export_with_predictions(self, corpus: str, out: IO[bytes]) -> None:
        self._http.download(route("corpora", corpus, "predictions"), out)

    # Upkeep

    def installation(self) -> Json:
        return self._call("GET", "installation")

    def backup(self, out: IO[bytes], *, corpus: str | None = None) -> None:
        self._http.download("backup", out, corpus=corpus)

    def restore(
        self,
        backup: IO[bytes],
        *,
        corpus: str | None = None,
        rename: str | None = None,
        repair: bool = False,
    ) -> Json:
        """Add a backup's corpora, or one of them, to the installation. Nothing is overwritten.

        With `repair`, only put back the blobs that the installation has lost.
        """
        return dict(self._http.send("restore", backup, corpus=corpus, rename=rename, repair=repair))

    def record_chore(self, chore: Literal["reevaluation", "backup"], failures: int) -> None:
        self._call("POST", route("chores", chore), failures=failures)


def is_model_file(model: str | Path) -> bool:
    """As against a model's name, such as `letters@3`."""
    return isinstance(model, Path) or "@" not in model or "/" in model or Path(model).is_file()
