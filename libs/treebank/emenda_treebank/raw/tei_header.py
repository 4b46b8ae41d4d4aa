"""What a TEI header says of its document."""

from collections.abc import Iterable

from emenda_treebank.raw.cells import one_line
from emenda_treebank.raw.xml_events import Event

_FIELDS = {
    ("titleStmt", "title"): "title",
    ("titleStmt", "author"): "author",
    ("titleStmt", "editor"): "editor",
    ("publicationStmt", "publisher"): "publisher",
    ("publicationStmt", "idno"): "idno",
    ("publicationStmt", "licence"): "licence",
    ("msIdentifier", "settlement"): "settlement",
    ("msIdentifier", "repository"): "repository",
    ("msIdentifier", "idno"): "shelfmark",
    ("sourceDesc", "origDate"): "date",
    ("sourceDesc", "origPlace"): "place",
    ("creation", "date"): "date",
    ("langUsage", "language"): "language",
}
_LONGEST = 1000


def read_metadata(events: Iterable[Event]) -> dict[str, str]:
    """From the content of `teiHeader`. A value for machines comes before the element's text."""
    found: dict[str, str] = {}
    path: list[str] = []
    name, depth, coded, text = "", 0, "", ""
    for event in events:
        if event.kind == "start":
            fields = (_FIELDS.get((outer, event.value)) for outer in path)
            path.append(event.value)
            if not name and (name := next(filter(None, fields), "")):
                given = event.attributes.get
                span = "/".join(given(edge, "") for edge in ("notBefore", "notAfter"))
                coded = given("when") or given("ident") or given("target") or span.strip("/")
                depth, text = len(path), ""
        elif event.kind == "text":
            text += event.value if name and len(text) < _LONGEST else ""
        elif path:
            if name and len(path) == depth:
                values = (found.get(name), one_line(coded or text))
                found[name], name = "; ".join(filter(None, values))[:_LONGEST], ""
            path.pop()
    return found
