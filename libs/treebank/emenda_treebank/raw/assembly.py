"""Makes sentences of passages: clean forms, with their transcription and place in MISC."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

import regex

from emenda_treebank.errors import Notes
from emenda_treebank.labels import write_features
from emenda_treebank.raw import cells
from emenda_treebank.raw.editorial import Editor
from emenda_treebank.raw.passages import Document, Passage, Word, edited
from emenda_treebank.sentence import MAX_WORDS, MISSING, Row, Sentence
from emenda_treebank.splitting.long_sentences import cut_to_length
from emenda_treebank.splitting.splitter import Declared, Splitter, Token
from emenda_treebank.splitting.tokens import Span
from emenda_treebank.text_settings import TextSettings

_LETTERS_BEFORE = regex.compile(r"(?r)[\p{L}\p{M}\p{N}]{0,100}")
_LETTERS_AFTER = regex.compile(r"[\p{L}\p{M}\p{N}]{0,100}")


class Assembly:
    """One file's sentences. They have a `sent_id` only where the file gives one."""

    def __init__(
        self, source: str, notes: Notes, settings: TextSettings, splitter: Splitter
    ) -> None:
        self._source = source
        self._notes = notes
        self._settings = settings
        self._splitter = splitter
        self._declared = Declared.of(settings)
        self._editor = Editor(settings.editorial, source, notes)
        self._labels = cells.OwnLabels(settings.table.tags)
        self._comments: list[str] = []
        self._folio = self._new_folio = self._unplaced = ""
        self._unplaced_line = 0

    def sentences(self, parts: Iterable[Document | Passage]) -> Iterator[Sentence]:
        for part in parts:
            if isinstance(part, Document):
                self._comments = cells.document_comments(part)
                self._end_document()
            else:
                yield from self._of_passage(part)
        self._end_document()

    def _end_document(self) -> None:
        if self._unplaced:
            note = "left out a deletion or a mark that no word of its document follows"
            self._notes.add(self._source, self._unplaced_line, note)
        self._folio = self._new_folio = self._unplaced = ""

    def _of_passage(self, passage: Passage) -> Iterator[Sentence]:
        self._editor.mark_up(passage)
        text, places = edited(passage)
        given = _given_words(passage, text, places)
        tokens = self._splitter.tokens(text, self._declared, sorted(given))
        spans = _written_spans(passage, tokens, places)
        remarks = _remarks(passage, tokens, places)
        folios = deque(sorted(passage.folios))
        written, index, position = passage.written, 0, 0
        if passage.begins_paragraph and "# newpar" not in self._comments:
            self._comments.append("# newpar")
        for group in self._groups(passage, text, places, tokens):
            rows: list[Row] = []
            begins, count, folio, first = position, 0, "", index
            for token in group:
                start, end = spans[index]
                form = cells.one_line(text[token.start : token.end])
                while folios and folios[0][0] <= places[token.start]:
                    self._folio = self._new_folio = cells.one_line(folios.popleft()[1])
                folio = folio if rows else self._folio
                index += 1
                found = {
                    **remarks.get(index - 1, {}),
                    "Folio": self._new_folio,
                    cells.TRANSCRIPTION: written[start:end] * (written[start:end] != form),
                    "TranscriptionBefore": self._unplaced + _visible(written[position:start]),
                    "TranscriptionAfter": _visible(written[end:]) if index == len(tokens) else "",
                }
                self._new_folio, self._unplaced, position = "", "", end
                misc = [f"{name}={cells.escape(value)}" for name, value in found.items() if value]
                if self._settings.offsets:
                    misc.append("TokenRange={}:{}".format(*passage.in_file(start, end)))
                if index < len(tokens) and tokens[index].start == token.end:
                    misc.append("SpaceAfter=No")
                row = Row(str(count + 1), form, misc=cells.misc_cell(sorted(misc)))
                if len(token.words) > 1:
                    rows.append(row._replace(id=f"{count + 1}-{count + len(token.words)}"))
                    rows += (Row(str(n), word) for n, word in enumerate(token.words, count + 1))
                else:
                    rows.append(self._annotated(row, given.get((token.start, token.end))))
                count += len(token.words)
            transcription = written[begins : position if index < len(tokens) else None]
            sent_id = passage.sent_id and passage.sent_id + f"-{first}" * bool(first)
            line = passage.line(spans[first][0])
            yield self._sentence(rows, sent_id, folio, transcription * bool(passage.edits), line)
        for _, number in folios:
            self._folio = self._new_folio = cells.one_line(number)
        if not tokens and (rest := _visible(written)):
            self._unplaced = f"{self._unplaced[-10_000:]}{rest}\n"
            self._unplaced_line = passage.line(0)

    def _groups(
        self, passage: Passage, text: str, places: Sequence[int], tokens: Sequence[Token]
    ) -> Iterator[Sequence[Token]]:
        if passage.is_sentence:
            groups, limit = iter([tokens] if tokens else []), MAX_WORDS
        else:
            groups = self._splitter.sentences(text, tokens, self._declared)
            limit = self._settings.longest_sentence
        for group in groups:
            yield from (parts := cut_to_length(text, group, limit))
            if len(parts) > 1:
                note = f"no sentence ends within {limit:,} words: cut the text at likely places"
                self._notes.add(self._source, passage.line(places[group[0].start]), note)

    def _annotated(self, row: Row, word: Word | None) -> Row:
        if word is None:
            return row
        row = row._replace(lemma=cells.one_line(word.lemma) or MISSING)
        if meaning := self._labels.meaning(word.tag):
            return row._replace(upos=meaning[0], feats=write_features(meaning[1]))
        return row._replace(xpos="_".join(word.tag.split()) or MISSING)

    def _sentence(
        self, rows: list[Row], sent_id: str | None, folio: str, transcription: str, line: int
    ) -> Sentence:
        text, transcription = Sentence([], rows).spell_out(), cells.one_line(transcription)
        values = {
            "sent_id": sent_id and cells.as_id(sent_id),
            "text": text,
            "transcription": transcription if transcription != text else "",
            "folio": folio,
        }
        comments, self._comments = self._comments, []
        comments += (f"# {name} = {value}" for name, value in values.items() if value)
        return Sentence(comments, rows, line)


def _visible(text: str) -> str:
    return "" if text in ("", " ") or not regex.search(r"[^\s\p{Cc}\p{Cf}]", text) else text


def _given_words(passage: Passage, text: str, places: Sequence[int]) -> dict[Span, Word]:
    """The words that the file marks, and each gap with the letters that touch it."""
    spans: list[tuple[int, int, Word]] = []
    for word in passage.words:
        start, end = bisect_left(places, word.start), bisect_left(places, word.end)
        if form := cells.one_line(inner := text[start:end]):
            spans.append((start + inner.index(form[0]), start + inner.rindex(form[-1]) + 1, word))
    marked = sorted(span[:2] for span in spans)
    for edit in passage.outer_edits():
        if edit.clean:
            start = bisect_left(places, edit.start)
            end = start + len(edit.clean)
            at = bisect_right(marked, (start, len(text)))
            low = marked[at - 1][1] if at else 0
            high = marked[at][0] if at < len(marked) else len(text)
            before = _LETTERS_BEFORE.match(text, min(low, start), start)
            after = _LETTERS_AFTER.match(text, end, high)
            if low <= start and before and after:
                spans.append((before.start(), after.end(), Word(edit.start, edit.end)))
    given: dict[Span, Word] = {}
    for start, end, word in sorted(spans):
        if given and (last := next(reversed(given)))[1] > start:
            start, end, word = last[0], max(end, last[1]), given.pop(last)
        given[start, end] = word
    return given


def _written_spans(passage: Passage, tokens: Sequence[Token], places: Sequence[int]) -> list[Span]:
    """Each token's part of the transcription, with the marks that touch it."""
    removed = [edit for edit in passage.outer_edits() if not edit.clean]
    backwards = {edit.end: edit.start for edit in removed}
    onwards = {edit.start: edit.end for edit in removed if not edit.opens}
    spans: list[Span] = []
    taken = 0
    for token in tokens:
        start, end = places[token.start], places[token.end - 1] + 1
        while start > taken and start in backwards:
            start = backwards[start]
        while end in onwards:
            end = onwards[end]
        spans.append((start, taken := end))
    return spans


def _remarks(
    passage: Passage, tokens: Sequence[Token], places: Sequence[int]
) -> dict[int, dict[str, str]]:
    """By the token's index."""
    values: defaultdict[int, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    ends = [token.end for token in tokens] if passage.remarks else []
    for remark in passage.remarks:
        start, end = bisect_left(places, remark.start), bisect_left(places, remark.end)
        index = bisect_right(ends, start)
        while start < end and index < len(tokens) and tokens[index].start < end:
            values[index][remark.name].add(remark.value)
            index += 1
    return {
        index: {name: ",".join(sorted(each)) for name, each in named.items()}
        for index, named in values.items()
    }
