"""The client's calls about corpora and their sentences."""

import io
import json
from collections.abc import Iterable, Mapping
from typing import IO, TYPE_CHECKING, Any

from emenda.lexicons import Lexicons
from emenda.transport import File, Transport, route
from emenda.waiting import Json
from emenda_common.vocabulary import Selection, Status

if TYPE_CHECKING:
    from conllu import TokenList


class CorpusCalls:
    _http: Transport
    lexicon: Lexicons

    def corpora(self) -> list[Json]:
        return list(self._call("GET", "corpora")["corpora"])

    def corpus(self, corpus: str) -> Json:
        return self._call("GET", route("corpora", corpus))

    def configure(self, corpus: str, settings: Mapping[str, Any]) -> Json:
        """Change the settings that are named. None puts one back to its default."""
        return self._call("PATCH", route("corpora", corpus, "settings"), json=settings)

    def import_files(
        self,
        corpus: str,
        files: Iterable[File],
        *,
        status: Status = "unannotated",
        language: str | None = None,
        annotator: str | None = None,
        settings: Mapping[str, Any] | None = None,
        preview: bool = False,
    ) -> Json:
        """Import CoNLL-U, text, TEI or tables, all or nothing. A new name makes a corpus.

        `settings` are changed first. A `preview` gives the first sentences, and changes nothing.
        """
        query = {"as": status, "language": language, "annotator": annotator, "preview": preview}
        query["settings"] = json.dumps(settings) if settings else None
        return self._call("POST", route("corpora", corpus, "sentences"), files=files, **query)

    def export(self, corpus: str, out: IO[bytes], *, only: Selection | None = None) -> None:
        self._http.download(route("corpora", corpus, "sentences"), out, only=only)

    def sentences(self, corpus: str, *, only: Selection | None = None) -> "list[TokenList]":
        self.export(corpus, out := io.BytesIO(), only=only)
        return token_lists_in(out)

    def revise(
        self,
        corpus: str,
        file: File,
        *,
        revises: str | None = None,
        apply: bool = False,
        exclude_missing: bool = False,
    ) -> Json:
        """Compare a revised transcription with its file in the corpus, and perhaps `apply` it."""
        query = {"revises": revises, "apply": apply, "exclude_missing": exclude_missing}
        return self._call("POST", route("corpora", corpus, "transcription"), files=[file], **query)

    def draw_gold(self, corpus: str, sentences: int, *, preannotate: bool = False) -> Json:
        """Bring the gold set up to so many sentences."""
        query = {"sentences": sentences, "preannotate": preannotate}
        return self._call("POST", route("corpora", corpus, "gold"), **query)

    def progress(self, corpus: str) -> Json:
        return self._call("GET", route("corpora", corpus, "progress"))

    def history(self, corpus: str, sent_id: str) -> list[Json]:
        reply = self._call("GET", route("corpora", corpus, "revisions"), sent_id=sent_id)
        return list(reply["revisions"])

    def import_lexicon(self, corpus: str, file: File, *, replace: bool = False) -> Json:
        path = route("corpora", corpus, "lexicon")
        return self._call("POST", path, files=[file], replace=replace)

    def export_lexicon(self, corpus: str, out: IO[bytes]) -> None:
        self.lexicon.export(corpus, out)

    def prepare(self, corpus: str, *, undo: bool = False, apply: bool = False) -> Json:
        """Say what the preparation rules, or their `undo`, would change, and perhaps `apply` it."""
        return self._call("POST", route("corpora", corpus, "preparation"), undo=undo, apply=apply)

    def release(
        self, corpus: str, out: IO[bytes], *, treebank: str = "", genre: str = "", contact: str = ""
    ) -> None:
        """`out` gets a zip of the corrected and gold sentences, in the layout of a UD release."""
        query = {"treebank": treebank, "genre": genre, "contact": contact}
        self._http.download(route("corpora", corpus, "release"), out, **query)

    def _call(self, method: str, path: str, **options: Any) -> Json:
        return dict(self._http.call(method, path, **options))


def token_lists_in(conllu: io.BytesIO) -> "list[TokenList]":
    from emenda.token_lists import to_token_lists

    return to_token_lists(conllu.getvalue().decode())
