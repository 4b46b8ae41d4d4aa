"""The client's calls for search and rewrites: `client.search`."""

from typing import IO, Any

from emenda.transport import File, Transport, route
from emenda_treebank.errors import InputError
from emenda_treebank.search.scanner import checked

_MOST = 1000


class Searching:
    def __init__(self, http: Transport) -> None:
        self._http = http

    def find(
        self,
        corpus: str,
        request: str,
        *,
        by: str | None = None,
        group: str | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> dict[str, Any]:
        """Counts and a page of the concordance. `by` is like `X.lemma` or `decade`.

        With a `group`, only the hits that have this value of `by`.
        """
        query = {"by": by, "group": group, "offset": offset, "limit": limit}
        return self._call("GET", corpus, "search", request=checked(request), **query)

    def export(
        self,
        corpus: str,
        request: str,
        out: IO[bytes],
        *,
        by: str | None = None,
        group: str | None = None,
        groups: bool = False,
    ) -> None:
        """Write every hit as CSV, or with `groups` every group's count."""
        path = route("corpora", corpus, "search", "csv")
        self._http.download(path, out, request=checked(request), by=by, group=group, groups=groups)

    def import_documents(
        self,
        corpus: str,
        file: File,
        *,
        replace: bool = False,
        id_column: str | None = None,
        date_column: str | None = None,
    ) -> dict[str, Any]:
        """Join a table of metadata to the documents, by their IDs."""
        query = {"replace": replace, "id_column": id_column, "date_column": date_column}
        return self._call("POST", corpus, "documents", files=[file], **query)

    def documents(self, corpus: str) -> dict[str, Any]:
        found = self._call("GET", corpus, "documents", limit=_MOST)
        for offset in range(_MOST, found["total"], _MOST):
            more = self._call("GET", corpus, "documents", offset=offset, limit=_MOST)
            found["documents"] += more["documents"]
        return found

    def preview(
        self,
        corpus: str,
        rule: str,
        *,
        gold: bool = False,
        annotator: str | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> dict[str, Any]:
        """What a rule would change, and the `fingerprint` with which to `rewrite`."""
        query = {"annotator": annotator, "offset": offset, "limit": limit}
        return self._call(
            "POST", corpus, "rewrites", json={"rule": checked(rule), "gold": gold}, **query
        )

    def rewrite(
        self,
        corpus: str,
        rule: str,
        fingerprint: str,
        *,
        gold: bool = False,
        annotator: str | None = None,
    ) -> dict[str, Any]:
        """Make the changes that were previewed, or none if they would now be others."""
        if not fingerprint:
            raise InputError("A rewrite needs the fingerprint that its preview gave.")
        body = {"rule": checked(rule), "gold": gold, "apply": fingerprint}
        return self._call("POST", corpus, "rewrites", json=body, annotator=annotator)

    def rewrites(self, corpus: str) -> list[dict[str, Any]]:
        return list(self._call("GET", corpus, "rewrites")["rewrites"])

    def undo(self, corpus: str, number: int, *, annotator: str | None = None) -> dict[str, Any]:
        return self._call("DELETE", corpus, "rewrites", number, annotator=annotator)

    def constructions(self, corpus: str) -> list[dict[str, Any]]:
        return list(self._call("GET", corpus, "constructions")["constructions"])

    def set_construction(self, corpus: str, title: str, request: str) -> dict[str, Any]:
        return self._call(
            "PUT", corpus, "constructions", json={"title": title, "request": checked(request)}
        )

    def remove_construction(self, corpus: str, title: str) -> None:
        self._call("DELETE", corpus, "constructions", title=title)

    def _call(self, method: str, corpus: str, *path: object, **more: Any) -> dict[str, Any]:
        return dict(self._http.call(method, route("corpora", corpus, *path), **more))
