"""What a sentence says of its source: its document, its paragraph, and how it was transcribed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from emenda_treebank.alignment import matches
from emenda_treebank.sentence import MISSING, Row, Sentence, key_of

_OF_A_DOCUMENT = ("newdoc", "meta::")
_COMMENTS = (*_OF_A_DOCUMENT, "newpar", "folio", "transcription")
# Not `TokenRange`: one changed letter would make a revision of every later sentence.
_ITEMS = ("Transcription", "Editorial", "Folio", "Tei")


def begins_document(comments: Iterable[str]) -> bool:
    return any(key_of(comment) in ("newdoc", "newdoc id") for comment in comments)


def document_comments(comments: Sequence[str]) -> list[str]:
    return [each for each in comments if key_of(each).startswith(_OF_A_DOCUMENT)]


def without_transcription(comments: Iterable[str]) -> list[str]:
    """For a sentence with other ends. Its tokens still have their own transcriptions."""
    return [each for each in comments if key_of(each) != "transcription"]


def provenance(sentence: Sentence) -> tuple[list[str], list[list[str]]]:
    return _own(sentence.comments), [items for row in sentence.tokens() if (items := _items(row))]


def with_provenance(version: Sentence, source: Sentence) -> Sentence:
    """A version of a sentence, saying of its source what a newer reading of that source says."""
    comments = version.comments
    if _own(comments) != _own(source.comments):
        first = [
            each for each in _own(source.comments) if key_of(each) not in ("folio", "transcription")
        ]
        last = [each for each in _own(source.comments) if each not in first]
        comments = [*first, *(each for each in comments if not _own([each])), *last]
    mine, theirs = list(version.tokens()), list(source.tokens())
    changed = {}
    for own, other in matches([t.form for t in theirs], [t.form for t in mine]).items():
        row, items = mine[own], _items(theirs[other])
        if _items(row) != items:
            kept = [each for each in row.misc.split("|") if each not in (MISSING, *_items(row))]
            changed[row.id] = row._replace(misc="|".join([*kept, *items]) or MISSING)
    return replace(version, comments=comments, rows=[changed.get(r.id, r) for r in version.rows])


def _own(comments: Iterable[str]) -> list[str]:
    return [each for each in comments if key_of(each).startswith(_COMMENTS)]


def _items(row: Row) -> list[str]:
    return [item for item in row.misc.split("|") if item.startswith(_ITEMS)]
