"""Reads a table with one word a row, as a database or a spreadsheet holds a corpus."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import IO
from unicodedata import normalize

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.labels import write_features
from emenda_treebank.raw import cells
from emenda_treebank.raw.editorial import Editor
from emenda_treebank.raw.passages import Document, Passage, edited
from emenda_treebank.raw.table_columns import Record, read_records
from emenda_treebank.reader import id_prefix
from emenda_treebank.sentence import MAX_WORDS, MISSING, Row, Sentence
from emenda_treebank.splitting.long_sentences import cut_to_length
from emenda_treebank.splitting.splitter import Declared, Splitter, Token
from emenda_treebank.structure import check_structure
from emenda_treebank.text_settings import TextSettings

_NUMBER = re.compile(r"([0-9]{1,18})(?:[.,]0+)?")  # a column with gaps is often saved as decimals
_RANGE = re.compile(r"([0-9]{1,18})-([0-9]{1,18})")
_CLINGS_LEFT = re.compile(r"[.,;:!?)\]»”]+")
_CLINGS_RIGHT = re.compile(r"[(\[«“]+")
_MOST_UNSPLIT = 100_000


def read_word_table(
    file: IO[bytes], source: str, notes: Notes, settings: TextSettings, splitter: Splitter
) -> Iterator[Sentence]:
    columns, records = read_records(file, source, notes, settings.table)
    return _Table(source, notes, settings, splitter, columns).sentences(records)


class _Table:
    def __init__(
        self,
        source: str,
        notes: Notes,
        settings: TextSettings,
        splitter: Splitter,
        columns: set[str],
    ) -> None:
        self._source = source
        self._notes = notes
        self._settings = settings
        self._splitter = splitter
        self._columns = columns
        self._gives_sentences = not columns.isdisjoint({"sentence", "head"})
        self._declared = Declared.of(settings)
        self._editor = Editor(settings.editorial, source, notes)
        self._labels = cells.OwnLabels(settings.table.tags)

    def sentences(self, records: Iterable[Record]) -> Iterator[Sentence]:
        document = None
        for group in self._groups(self._cleaned(records)):
            for part in [group] if self._gives_sentences else self._split(group):
                if not (rows := self._rows(part)):
                    continue
                first, comments = part[0], []
                name, number = first.cells.get("document"), first.cells.get("sentence")
                if (name or id_prefix(self._source)) != document:
                    document = name or id_prefix(self._source)
                    comments = cells.document_comments(Document(document, first.metadata))
                if number:
                    own = not name or (number.startswith(name) and not number.isdigit())
                    sent_id = number if own else f"{name}-{number}"
                    comments.append(f"# sent_id = {cells.as_id(sent_id)}")
                check_structure(Sentence([], rows, first.line), self._source)
                comments.append(f"# text = {Sentence([], rows).spell_out()}")
                yield Sentence(comments, rows, first.line)

    def _cleaned(self, records: Iterable[Record]) -> Iterator[Record]:
        """With clean forms. An empty document or sentence cell means the one above."""
        above: dict[str, str] = {}
        for record in records:
            if "form" not in record.cells:
                raise InputError.at(self._source, record.line, "the row has no form.")
            for name in ("id", "head", "sentence"):
                if number := _NUMBER.fullmatch(normalize("NFKC", record.cells.get(name, ""))):
                    record.cells[name] = number[1]
            above |= {key: record.cells[key] for key in {"document", "sentence"} & {*record.cells}}
            record.cells.update(above)
            if "sentence" in self._columns and "sentence" not in above:
                raise InputError.at(self._source, record.line, "the row has no sentence.")
            written, passage = record.cells["form"], Passage()
            if not written.isalnum():
                passage.write(written, 0, 0, record.line)
                self._editor.mark_up(passage)
            if passage.edits:
                record.cells["form"] = cells.one_line(edited(passage)[0])
                record.misc[cells.TRANSCRIPTION] = written
                for remark in passage.remarks:
                    kinds = {*record.misc.get(remark.name, remark.value).split(","), remark.value}
                    record.misc[remark.name] = ",".join(sorted(kinds))
            yield record

    def _groups(self, records: Iterable[Record]) -> Iterator[list[Record]]:
        """By the sentence column, or else where IDs begin again, or else between empty rows."""
        group: list[Record] = []
        ended: set[tuple[str | None, str | None]] = set()
        for record in records:
            if group and self._begins(record, group[-1]):
                if "sentence" in self._columns:
                    ended.add(_key(group[-1]))
                    if _key(record) in ended:
                        cause = f"sentence {_key(record)[1]} has ended above. Sort the rows by it."
                        raise InputError.at(self._source, record.line, cause)
                self._gives_sentences |= "id" in self._columns and _key(record) == _key(group[-1])
                yield group
                group = []
            group.append(record)
            if len(group) > _MOST_UNSPLIT:
                cause = f"no sentence or document ends in {_MOST_UNSPLIT:,} rows. Add their column."
                raise InputError.at(self._source, record.line, cause)
        if group:
            yield group

    def _begins(self, record: Record, last: Record) -> bool:
        if _key(record) != _key(last) or "sentence" in self._columns:
            return _key(record) != _key(last)
        if "id" in self._columns:
            first = record.cells.get("id", "").partition("-")[0] == "1"
            return first and "-" not in last.cells.get("id", "") and last.cells.get("id") != "0"
        return record.line > last.line + 1

    def _split(self, group: list[Record]) -> Iterator[list[Record]]:
        forms = [record.cells["form"] or " " for record in group]
        parts = [form + " " * spaced for form, spaced in zip(forms, _spaces(forms), strict=True)]
        starts = {start: at for at, start in enumerate(accumulate(map(len, parts), initial=0))}
        text = "".join(parts)
        tokens = [
            Token(at, at + len(form), [form]) for at, form in zip(starts, forms, strict=False)
        ]
        for sentence in self._splitter.sentences(text, tokens, self._declared):
            for part in cut_to_length(text, sentence, self._settings.longest_sentence):
                yield group[starts[part[0].start] : starts[part[-1].start] + 1]

    def _rows(self, records: list[Record]) -> list[Row]:
        """Words are numbered from 1, whatever IDs the table gives them, and heads follow."""
        if len(records) > MAX_WORDS:
            cause = f"the sentence has more than {MAX_WORDS:,} words. Split it."
            raise InputError.at(self._source, records[0].line, cause)
        if all(record.cells.get("id", "").isdecimal() for record in records):
            records = sorted(records, key=lambda record: int(record.cells["id"][:18]))
        for at, record in enumerate(records, 1):
            record.cells.setdefault("id", str(at))
        records = self._without_deleted(records)
        numbers: dict[str, str] = {}
        for record in records:
            if (own := record.cells["id"]) in numbers:
                raise InputError.at(self._source, record.line, f"two words have the ID {own}.")
            if not _RANGE.fullmatch(own):
                numbers[own] = str(len(numbers) + 1)
        rows = [self._row(record, numbers) for record in records]
        if "misc" in self._columns or not rows:
            return rows
        tokens = list(Sentence([], rows).tokens())
        spaces = _spaces([token.form for token in tokens])
        unspaced = {token.id for token, spaced in zip(tokens, spaces, strict=True) if not spaced}
        return [
            row._replace(misc=f"{row.misc}|SpaceAfter=No".removeprefix(f"{MISSING}|"))
            if row.id in unspaced
            else row
            for row in rows
        ]

    def _without_deleted(self, records: list[Record]) -> list[Record]:
        kept: list[Record] = []
        deleted: list[str] = []
        for record in records:
            if record.cells["form"]:
                record.misc["TranscriptionBefore"], deleted = " ".join(deleted), []
                kept.append(record)
            else:
                deleted.append(record.misc[cells.TRANSCRIPTION])
        if kept:
            kept[-1].misc["TranscriptionAfter"] = " ".join(deleted)
        return kept

    def _row(self, record: Record, numbers: dict[str, str]) -> Row:
        cell = record.cells.get

        def number(own: str, what: str) -> str:
            if own not in numbers:
                sentence = f"sentence {cell('sentence')!r}" if cell("sentence") else "this sentence"
                cause = f"{what} {own} is not the ID of a word in {sentence}."
                raise InputError.at(self._source, record.line, cause)
            return numbers[own]

        named = {"Gloss": cell("gloss", "")} | record.misc
        misc = [
            f"{cells.as_id(re.sub('[=|]', ' ', name))}={cells.escape(value)}"
            for name, value in named.items()
            if value
        ]
        row = Row(
            "", record.cells["form"], misc=cells.misc_cell(filter(None, [cell("misc"), *misc]))
        )
        if span := _RANGE.fullmatch(record.cells["id"]):
            return row._replace(
                id="-".join(number(end, "the range's end") for end in span.groups())
            )
        head = cell("head", MISSING)
        if head != MISSING and (head != "0" or head in numbers):
            head = number(head, "the head")
        upos, xpos, feats = self._tags(record)
        return row._replace(
            id=numbers[record.cells["id"]],
            lemma=cell("lemma", MISSING),
            upos=upos,
            xpos="_".join(xpos.split()),
            feats=feats,
            head=head,
            deprel=cell("deprel", MISSING).replace(" ", "").lower(),
        )

    def _tags(self, record: Record) -> tuple[str, str, str]:
        upos, xpos = MISSING, record.cells.get("xpos", MISSING)
        features: dict[str, str] = {}
        tag = record.cells.get("upos", "")
        for label in (tag, *re.split(r"[|;]", record.cells.get("feats", ""))):
            if meaning := self._labels.meaning(label := label.strip()):
                upos = meaning[0] if upos == MISSING else upos
                features |= meaning[1]
            elif label:
                xpos = label if xpos == MISSING and label == tag else xpos
                note = f"the label {label[:40]!r} is unknown: say what it is in text.table.tags"
                self._notes.add(self._source, record.line, note)
        return upos, xpos, write_features(features)


def _key(record: Record) -> tuple[str | None, str | None]:
    return record.cells.get("document"), record.cells.get("sentence")


def _spaces(forms: list[str]) -> list[bool]:
    """Whether a space follows each form, as punctuation is usually set."""
    return [
        not following or not (_CLINGS_RIGHT.fullmatch(form) or _CLINGS_LEFT.fullmatch(following))
        for form, following in zip(forms, [*forms[1:], ""], strict=True)
    ]
