"""Writes a release as a zip. The same corpus gives the same bytes."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from emenda_treebank.release.contents import REQUIRED_LEVEL, Contents, Facts, select, texts
from emenda_treebank.release.parts import IMPORTED, Source
from emenda_treebank.release.readme import annotators, one_line, readme
from emenda_treebank.spreadsheets import csv_lines

TO_FIX = "not-to-release/to-fix.csv"


def write_release(file: IO[bytes], facts: Facts, sources: Sequence[Source]) -> None:
    contents = select(facts, sources)
    with_documents = any(each.document.comments for each in sources)
    names = {part: f"{facts.prefix}-ud-{part}.conllu" for part in contents.parts}
    summary = {
        "files": [
            {"name": names[name], "sentences": len(part), "words": sum(each.words for each in part)}
            for name, part in contents.parts.items()
        ],
        "left_out": _faulty(contents, released=False),
        "to_fix": _faulty(contents, released=True),
        "moved_to_misc": dict(sorted(contents.moved.items())),
        "notes": list(_notes(facts, contents)),
    }
    with zipfile.ZipFile(file, "w") as archive:
        _add(archive, "README.md", [readme(facts, contents)])
        if licence := one_line(facts.licence):
            _add(archive, "LICENSE.txt", [f"The licence of this treebank is: {licence}\n"])
        for name, part in contents.parts.items():
            _add(archive, names[name], texts(part, with_documents=with_documents))
        _add(archive, TO_FIX, csv_lines(_fault_rows(contents)))
        _add(archive, "not-to-release/sentences.csv", csv_lines(_sentence_rows(contents)))
        _add(archive, "not-to-release/summary.json", [json.dumps(summary, indent=2), "\n"])


def _add(archive: zipfile.ZipFile, name: str, pieces: Iterable[str]) -> None:
    member = zipfile.ZipInfo(name)
    member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    with archive.open(member, "w", force_zip64=name.endswith(".conllu")) as out:
        out.writelines(piece.encode() for piece in pieces)


def _faulty(contents: Contents, *, released: bool) -> int:
    return len({each.sent_id for each in contents.faults if each.released == released})


def _fault_rows(contents: Contents) -> Iterator[Sequence[object]]:
    """The gravest first."""
    yield "sent_id", "released", "level", "word", "test", "message"
    for each in sorted(contents.faults, key=lambda each: (each.released, each.level or 0)):
        yield each.sent_id, "yes" if each.released else "no", *each[2:]


def _sentence_rows(contents: Contents) -> Iterator[Sequence[object]]:
    yield "sent_id", "released as", "part", "origin", "annotators"
    for name, part in contents.parts.items():
        for each in part:
            yield (
                each.own_id,
                each.sent_id,
                name,
                each.source.origin,
                "; ".join(each.source.annotators),
            )


def _notes(facts: Facts, contents: Contents) -> Iterator[str]:
    if left_out := _faulty(contents, released=False):
        yield f"Sentences left out for failing level {REQUIRED_LEVEL}: {left_out:,} ({TO_FIX})."
    if to_fix := _faulty(contents, released=True):
        yield f"Released sentences with other findings: {to_fix:,} ({TO_FIX})."
    if facts.unfinished:
        yield f"Sentences left out until they are reviewed or annotated: {facts.unfinished:,}."
    if contents.moved:
        names = sorted({item.partition("=")[0] for item in contents.moved})
        yield f"Features moved to MISC, wholly or for some values: {', '.join(names)}."
    if contents.level < 5:
        yield (
            f"UD has no labels for the language {facts.language!r}: only universal features "
            "stay in FEATS, and levels 4 and 5 were not checked."
        )
    yield (
        "Put the licence's own text in LICENSE.txt, which only names it."
        if facts.licence.strip()
        else "The corpus has no licence setting, so there is no LICENSE.txt."
    )
    blank = {"Genre": facts.genre, "Contributors": annotators(contents), "Contact": facts.contact}
    wanting = ", ".join(
        ["Data available since", *(name for name, each in blank.items() if not each)]
    )
    yield f"In the README's metadata, fill in: {wanting}. UD writes contributors as `Last, First`."
    if any(each.source.origin == IMPORTED for each in contents.released()):
        yield "The metadata says `manual native`: change that if imported sentences were converted."
