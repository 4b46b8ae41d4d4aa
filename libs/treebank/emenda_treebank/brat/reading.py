"""Reads a brat `.ann` file into trees, and lays each over the sentence that it was made from.

Offsets serve only to put the words in order, and the forms come from the `.ann` file itself. So it
does not matter whether they count Windows line endings, or UTF-16 units as a browser does.
"""

import re
from dataclasses import dataclass, field, replace
from typing import IO

from emenda_treebank.brat.spelling import (
    ROOT,
    fields_of,
    from_type,
    note_of,
    on_one_line,
)
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.labels import read_features
from emenda_treebank.lines import read_lines
from emenda_treebank.sentence import MISSING, Row, Sentence, compose
from emenda_treebank.structure import tree_fault

_SPAN = re.compile(r"(T\S+)\t(\S+) (\d{1,12}) \d+\t(.+)")
_ARC = re.compile(r"R\S+\t(\S+) Arg1:(\S+) Arg2:(\S+)")
_ATTRIBUTE = re.compile(r"[AM]\S+\t(\S+) (\S+)(?: (\S+))?")
_NOTE = re.compile(r"#\S*\t\S+ (\S+)(?:\t(.*))?")


@dataclass(eq=False)
class _Span:
    line: int
    kind: str
    start: int
    form: str
    note: str | None = None
    features: dict[str, str] = field(default_factory=dict)
    head: "_Span | None" = None
    relation: str = MISSING
    arc_line: int = 0


@dataclass(frozen=True)
class Drawing:
    """One sentence as it stands in brat."""

    source: str
    root: _Span
    spans: list[_Span]
    holds_features: bool
    """False in a document of tags and arcs alone, where no attribute does not mean no feature."""

    @property
    def line(self) -> int:
        return self.root.line

    @property
    def sent_id(self) -> str | None:
        return (self.root.note or "").partition("sent_id=")[2].strip() or None

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(compose(span.form) for span in self.spans)

    def over(self, sentence: Sentence, notes: Notes) -> Sentence:
        """The sentence with the drawing's annotation. All that brat cannot hold stays."""
        self._check_words(sentence)
        numbers = {span: str(number) for number, span in enumerate([self.root, *self.spans])}
        annotation = []
        for span, word in zip(self.spans, sentence.words, strict=True):
            if span.head and span.head not in numbers:
                cause = f"the head of {span.form!r} is in another sentence."
                raise InputError.at(self.source, span.arc_line, cause)
            head = numbers[span.head] if span.head else MISSING
            deprel = word.deprel if head == word.head == MISSING else span.relation
            lemma, xpos, feats = self._morphology(span, word, notes)
            annotation.append((lemma, from_type(span.kind), xpos, feats, head, deprel))
        drawn = replace(sentence.with_annotation(annotation), line=self.line)
        if drawn != sentence and (fault := tree_fault(drawn)):
            raise InputError.at(self.source, self.spans[int(fault[0].id) - 1].arc_line, fault[1])
        return drawn

    def _check_words(self, sentence: Sentence) -> None:
        pairs = zip([*self.forms, None], [*forms_of(sentence), None], strict=False)
        for index, (found, expected) in enumerate(pairs):
            if found != expected:
                line = self.spans[index].line if found else self.line
                raise InputError.at(
                    self.source,
                    line,
                    f"sentence {sentence.sent_id} has {_named(found)} where the corpus has "
                    f"{_named(expected)}. Each word needs one tag that covers just that word.",
                )

    def _morphology(self, span: _Span, word: Row, notes: Notes) -> tuple[str, str, str]:
        fields: dict[str, str] = {}
        if span.note and span.note != note_of(word):
            remark, fields = fields_of(span.note)
            if remark:
                notes.add(self.source, span.line, "left out a remark in a word's note")
            if " " in fields.get("lemma", "") and " " not in word.lemma + word.form:
                notes.add(self.source, span.line, "a lemma now holds a space: is that meant?")
        lemma, xpos = (
            old if fields.get(name) in (None, on_one_line(old)) else fields[name]
            for name, old in (("lemma", word.lemma), ("xpos", word.xpos))
        )
        before = read_features(word.feats)
        features = span.features if self.holds_features else before | span.features
        if (added := fields.get("feats", MISSING)) != MISSING:
            if len(read_features(added)) != len(added.split("|")):
                cause = f"the note on {span.form!r} should say feats=Name=Value, not {added!r}."
                raise InputError.at(self.source, span.line, cause)
            features = features | read_features(added)
        if features == before:
            return lemma, xpos, word.feats
        items = (f"{name}={features[name]}" for name in sorted(features, key=str.lower))
        return lemma, xpos, "|".join(items) or MISSING


def forms_of(sentence: Sentence) -> tuple[str, ...]:
    """What `Drawing.forms` is for a drawing of this sentence."""
    return tuple(compose(on_one_line(word.form)) for word in sentence.words)


def _named(form: str | None) -> str:
    return "no more words" if form is None else repr(form)


def read_brat(file: IO[bytes], source: str, notes: Notes) -> list[Drawing]:
    spans: dict[str, _Span] = {}
    rest = []
    for number, line in enumerate((each.strip() for each in read_lines(file, source)), 1):
        if match := _SPAN.fullmatch(line):
            if match[1] in spans:
                raise InputError.at(source, number, f"{match[1]} is defined twice.")
            spans[match[1]] = _Span(number, match[2], int(match[3]), on_one_line(match[4]))
            _check_label(match[2], source, number)
        elif line:
            rest.append((number, line))
    for number, line in rest:
        _attach(line, spans, source, number, notes)
    holds_features = any("sent_id=" in (span.note or "") for span in spans.values())
    drawings: list[Drawing] = []
    for span in sorted(spans.values(), key=lambda span: span.start):
        if span.kind == ROOT:
            drawings.append(Drawing(source, span, [], holds_features))
        elif drawings:
            drawings[-1].spans.append(span)
        else:
            raise InputError.at(source, span.line, f"no {ROOT} stands before {span.form!r}.")
    return drawings


def _attach(line: str, spans: dict[str, _Span], source: str, number: int, notes: Notes) -> None:
    def word(name: str) -> _Span:
        if name not in spans:
            raise InputError.at(source, number, f"{name} is not a word of this document.")
        return spans[name]

    if match := _ARC.fullmatch(line):
        dependent = word(match[3])
        if dependent.kind == ROOT:
            raise InputError.at(source, number, f"an arc points to {ROOT}. Reverse it.")
        if dependent.head:
            cause = f"{dependent.form!r} has a second head. Delete one of its arcs."
            raise InputError.at(source, number, cause)
        dependent.head, dependent.arc_line = word(match[2]), number
        dependent.relation = _check_label(match[1], source, number)
    elif match := _ATTRIBUTE.fullmatch(line):
        name, value = (_check_label(x, source, number) for x in (match[1], match[3] or "Yes"))
        if word(match[2]).features.setdefault(name, value) != value:
            raise InputError.at(source, number, f"{word(match[2]).form!r} has {name} twice.")
    elif match := _NOTE.fullmatch(line):
        if match[1] in spans:
            spans[match[1]].note = on_one_line(match[2] or "")
        else:
            notes.add(source, number, "left out a note that is not on a word")
    else:
        cause = "this is not a word in one piece, an arc, an attribute or a note, with its tabs."
        raise InputError.at(source, number, cause)


def _check_label(name: str, source: str, number: int) -> str:
    """The label that a type stands for, which must fit in a cell."""
    label = from_type(name)
    if not label.isprintable():
        raise InputError.at(source, number, f"{name} cannot be a label.")
    return label
