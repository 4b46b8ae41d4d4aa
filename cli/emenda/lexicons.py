"""The client's calls about lexicons and word lists: `client.lexicon`."""

from collections.abc import Iterable, Mapping
from typing import IO, Any, Literal

from emenda.transport import File, Transport, route
from emenda.waiting import Json

Entry = Mapping[str, Any]
"""`form` and `lemma`, and perhaps `tag` and `gloss`."""


class Lexicons:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def entries(
        self,
        corpus: str,
        text: str = "",
        *,
        tag: str | None = None,
        language: str | None = None,
        version: int | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> Json:
        """Those whose form, lemma or gloss holds `text`, with their languages and their `total`."""
        filters = {"text": text, "tag": tag, "language": language, "version": version}
        return self._call(
            "GET", corpus, "lexicon", "entries", offset=offset, limit=limit, **filters
        )

    def edit(self, corpus: str, changes: Iterable[tuple[Entry | None, Entry | None]]) -> Json:
        """Pairs of an entry as it was listed and as it should be, all or nothing.

        None for the first adds an entry, and None for the second removes one.
        """
        body = [{"old": old and dict(old), "new": new and dict(new)} for old, new in changes]
        return self._call("PATCH", corpus, "lexicon", "entries", json={"changes": body})

    def add(self, corpus: str, form: str, lemma: str, tag: str = "", gloss: str = "") -> Json:
        return self.edit(
            corpus, [(None, {"form": form, "lemma": lemma, "tag": tag, "gloss": gloss})]
        )

    def build(self, corpus: str, *, at_least: int = 1, replace: bool = False) -> Json:
        """Add the words that the corrected sentences have `at_least` so many times."""
        return self._call("POST", corpus, "lexicon", "building", at_least=at_least, replace=replace)

    def versions(self, corpus: str, *, offset: int = 0, limit: int = 50) -> Json:
        return self._call("GET", corpus, "lexicon", "versions", offset=offset, limit=limit)

    def restore(self, corpus: str, version: int) -> Json:
        return self._call("POST", corpus, "lexicon", "versions", version)

    def export(
        self,
        corpus: str,
        out: IO[bytes],
        *,
        version: int | None = None,
        format: Literal["json", "csv"] = "json",
    ) -> None:
        self._http.download(
            route("corpora", corpus, "lexicon"), out, version=version, format=format
        )

    def unknown(self, corpus: str, *, offset: int = 0, limit: int = 50) -> Json:
        """The forms outside gold that neither the lexicon nor the corrections know."""
        return self._call("GET", corpus, "lexicon", "unknown", offset=offset, limit=limit)

    def word_lists(self, corpus: str) -> list[Json]:
        return list(self._call("GET", corpus, "word-lists")["word_lists"])

    def set_word_list(
        self, corpus: str, name: str, files: Iterable[File], *, label: str = "", first: bool = False
    ) -> Json:
        """The `first` list is consulted before the others."""
        return self._call("POST", corpus, "word-lists", name, files=files, label=label, first=first)

    def remove_word_list(self, corpus: str, name: str) -> None:
        self._call("DELETE", corpus, "word-lists", name)

    def _call(self, method: str, *path: object, **options: Any) -> Json:
        return dict(self._http.call(method, route("corpora", *path), **options))
