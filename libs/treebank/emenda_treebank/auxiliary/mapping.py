"""A declared mapping of one treebank's tags, features, relations and lemmas to another's."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import IO, Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from emenda_treebank.auxiliary.rules import Rule
from emenda_treebank.errors import InputError
from emenda_treebank.labels import read_features, write_features
from emenda_treebank.lines import read_lines
from emenda_treebank.sentence import MISSING, Row, Sentence, compose, fold

MAX_RULES = 1000


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class LabelMapping(BaseModel):
    """Conditions see a word as it was, and for each value the first rule that fits is used."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rules: Annotated[
        tuple[Annotated[str, AfterValidator(lambda text: str(Rule.parse(text)))], ...],
        BeforeValidator(_one_or_more),
    ] = Field(
        (),
        max_length=MAX_RULES,
        description="Rules such as `deprel obl:arg -> obl` or `upos DET -> PRON if lemma=ipse`.",
    )

    def apply(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """The sentences with the rules applied. The relations in DEPS are mapped too."""
        mapper = _Mapper([Rule.parse(text) for text in self.rules])
        return map(mapper.sentence, sentences)


def read_mapping(file: IO[bytes], source: str) -> LabelMapping:
    """One rule a line. A `#` at the start of a line or after a space begins a comment."""
    rules = []
    for number, line in enumerate(read_lines(file, source), 1):
        if text := " ".join(["", *line.split()]).partition(" #")[0]:
            try:
                rules.append(str(Rule.parse(text)))
            except ValueError as error:
                raise InputError.at(source, number, f"{error}.") from None
            if len(rules) > MAX_RULES:
                raise InputError.at(source, number, f"a mapping has at most {MAX_RULES:,} rules.")
    return LabelMapping(rules=tuple(rules))


class _Word:
    def __init__(self, row: Row, head_upos: str) -> None:
        self._row = row
        self._head_upos = head_upos

    @cached_property
    def facts(self) -> dict[str, set[str]]:
        row = self._row
        return {
            "form": {fold(row.form)},
            "lemma": {fold(row.lemma)},
            "upos": {row.upos},
            "xpos": {row.xpos},
            "feats": set(row.feats.split("|")),
            "deprel": {row.deprel},
            "head_upos": {self._head_upos},
        }


class _Mapper:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._matching: dict[tuple[str, str], list[Rule]] = {}

    def sentence(self, sentence: Sentence) -> Sentence:
        tags = {word.id: word.upos for word in sentence.words}
        rows = [
            row if "-" in row.id else self._row(row, _Word(row, tags.get(row.head, MISSING)))
            for row in sentence.rows
        ]
        return Sentence(sentence.comments, rows, sentence.line)

    def _row(self, row: Row, word: _Word) -> Row:
        return row._replace(
            lemma=self._value("lemma", row.lemma, word),
            upos=self._value("upos", row.upos, word),
            xpos=self._value("xpos", row.xpos, word),
            feats=self._features(row.feats, word),
            deprel=self._value("deprel", row.deprel, word),
            deps=self._deps(row, word),
        )

    def _fitting(self, column: str, value: str, word: _Word) -> Iterator[Rule]:
        if (rules := self._matching.get((column, value))) is None:
            rules = [r for r in self._rules if r.column == column and r.matches(compose(value))]
            self._matching[column, value] = rules
        return (rule for rule in rules if not rule.conditions or rule.holds(word.facts))

    def _value(self, column: str, value: str, word: _Word) -> str:
        if (column, value) == ("deprel", "root"):
            return value
        return next((rule.new for rule in self._fitting(column, value, word)), value)

    def _features(self, feats: str, word: _Word) -> str:
        before = read_features(feats)
        kept: dict[str, str] = {}
        mapped: dict[str, str] = {}
        for name, value in before.items():
            rule = next(self._fitting("feats", f"{name}={value}", word), None)
            if rule is None:
                kept[name] = value
            elif rule.new != MISSING:
                mapped |= read_features(rule.new) or {rule.new: value}
        after = kept | mapped
        for rule in self._fitting("feats", MISSING, word):
            after = read_features(rule.new) | after
        return feats if after == before else write_features(after)

    def _deps(self, row: Row, word: _Word) -> str:
        """An enhanced relation such as `obl:arg:in` keeps what it adds to the basic one."""
        edges = []
        for edge in row.deps.split("|") if row.deps != MISSING else ():
            head, _, relation = edge.partition(":")
            basic = row.deprel if f"{relation}:".startswith(f"{row.deprel}:") else relation
            edges.append(f"{head}:{self._value('deprel', basic, word)}{relation[len(basic) :]}")
        if not edges or edges == row.deps.split("|"):
            return row.deps
        heads = [edge.partition(":")[0] for edge in edges]
        return "|".join(sorted(set(edges), key=lambda e: (heads.index(e.partition(":")[0]), e)))
