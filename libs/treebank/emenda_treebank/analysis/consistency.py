"""Whether the same words were annotated alike in different batches, by the paper's rule."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from operator import ne
from sys import intern
from typing import NamedTuple

from emenda_treebank.agreement import cohens_kappa
from emenda_treebank.analysis.parses import TITLES, said
from emenda_treebank.analysis.result import Analysis, Column, Json, in_context, share
from emenda_treebank.sentence import Sentence, fold

MAX_SUBSTITUTIONS = 2
MIN_LIKENESS = 0.7
_STRANDS = 6
_COLUMNS = {column: TITLES[column] for column in ("upos", "head", "deprel")}


class _Occurrence(NamedTuple):
    batch: int
    source: str
    forms: tuple[str, ...]
    conllu: str
    """As text, which takes a tenth of the memory: most are never compared."""


class _Annotated:
    def __init__(self, occurrence: _Occurrence) -> None:
        self.source, self.forms = occurrence.source, occurrence.forms
        self.sentence = Sentence.from_conllu(occurrence.conllu)
        self.places = [at for at, word in enumerate(self.sentence.words) if not word.is_punctuation]

    def decisions(self) -> list[dict[str, str]]:
        """A head is a distance in those words, which is the same however a scribe punctuates."""
        words = [self.sentence.words[place] for place in self.places]
        order = {word.id: number for number, word in enumerate(words)}
        return [
            {
                "upos": word.upos,
                "head": f"{order[word.head] - number:+}"
                if word.head in order
                else ("root" if word.head == "0" else "punctuation"),
                "deprel": word.deprel,
            }
            for number, word in enumerate(words)
        ]

    def said(self, number: int, column: str) -> str:
        return said(self.sentence, self.sentence.words[self.places[number]], column)


_Pair = tuple[_Occurrence, _Occurrence]


def consistency(batches: Iterable[tuple[str, Iterable[Sentence]]]) -> Analysis:
    """`batches` have names, and come in the order of their annotation. Gold counts as one."""
    sequences: dict[tuple[str, ...], list[_Occurrence]] = {}
    for batch, (name, sentences) in enumerate(batches):
        for sentence in sentences:
            forms = tuple(intern(fold(w.form)) for w in sentence.words if not w.is_punctuation)
            if len(forms) > 1 and sentence.has_tree:
                occurrence = _Occurrence(batch, name, forms, sentence.to_conllu())
                sequences.setdefault(forms, []).append(occurrence)
    repeats = [
        (first, later)
        for first, *rest in sequences.values()
        if any(each.batch != first.batch for each in rest)
        for later in rest
    ]
    result = Analysis("Consistency")
    listed: list[Json] = []
    rows = [
        _compare(result, "Repeats", repeats, listed),
        _compare(result, "Near-repeats", _near_repeats(sequences.values()), listed),
    ]
    exact, near = ({k: v for k, v in row.items() if k not in ("kind", "cases")} for row in rows)
    result.figures = exact | {"near": near}
    result.findings += [_finding(row) for row in rows]
    result.table(
        "agreement",
        "Agreement between repeated sentences",
        [
            Column("kind", "Compared"),
            Column("sequences", "Sequences", "count"),
            Column("decisions", "Decisions", "count"),
            *(Column(key, f"{title} %", "precise") for key, title in _COLUMNS.items()),
            *(Column(f"{key}_kappa", f"κ {title}", "ratio") for key, title in _COLUMNS.items()),
        ],
        rows,
        "Lower-cased words without punctuation, two or more, that recur in different batches; each "
        "occurrence is compared with the first. Near-repeats have equal length and one or two "
        "substitutions, are at least 70% alike, and are compared on the words that they share.",
    )
    result.table(
        "disagreements",
        "Disagreements",
        [
            Column("kind", "Among"),
            Column("context", "Word"),
            Column("column", "In"),
            Column("first", "First"),
            Column("first_sentence", "Sentence", "sentence"),
            Column("later", "Later"),
            Column("later_sentence", "Sentence", "sentence"),
        ],
        listed,
    )
    return result


def _near_repeats(sequences: Iterable[Sequence[_Occurrence]]) -> Iterator[_Pair]:
    """Each sequence's first occurrence, behind the earliest like it in another batch."""
    earlier: dict[int, dict[int, list[tuple[int, _Occurrence]]]] = {}
    for number, (one, *_) in enumerate(sequences):
        size = len(one.forms)
        if not (most := min(MAX_SUBSTITUTIONS, int((1 - MIN_LIKENESS) * size + 1e-9))):
            continue
        # Dealt into strands, two near-repeats are equal in all strands but `most`.
        strands = [
            (start, hash(one.forms[start::_STRANDS])) for start in range(min(size, _STRANDS))
        ]
        found = []
        for kept in combinations(strands, len(strands) - most):
            by_batch = earlier.setdefault(hash((size, kept)), {})
            like = (
                each
                for batch, others in by_batch.items()
                if batch != one.batch
                for each in others
                if len(each[1].forms) == size and sum(map(ne, one.forms, each[1].forms)) <= most
            )
            found += [first] if (first := next(like, None)) else []
            by_batch.setdefault(one.batch, []).append((number, one))
        if found:
            yield min(found, key=lambda each: each[0])[1], one


def _compare(result: Analysis, kind: str, pairs: Iterable[_Pair], listed: list[Json]) -> Json:
    """A row of the agreement table. The disagreements are added to `listed`."""
    decisions: dict[str, list[tuple[str, str]]] = {column: [] for column in _COLUMNS}
    cases: dict[str, list[int]] = {column: [] for column in _COLUMNS}
    sequences = set()
    for first, later in (map(_Annotated, pair) for pair in pairs):
        sequences.add(later.forms)
        for number, (one, other) in enumerate(
            zip(first.decisions(), later.decisions(), strict=True)
        ):
            for column in _COLUMNS if first.forms[number] == later.forms[number] else ():
                decisions[column].append((one[column], other[column]))
                if one[column] == other[column]:
                    continue
                for each in (first, later):
                    remark = f"{_COLUMNS[column]} {each.said(number, column)}, in {each.source}"
                    cases[column].append(result.case(each.sentence, [each.places[number]], remark))
                listed.append(
                    {
                        "kind": kind,
                        "context": in_context(later.sentence, later.places[number]),
                        "column": _COLUMNS[column],
                        "first": first.said(number, column),
                        "first_sentence": first.sentence.sent_id,
                        "later": later.said(number, column),
                        "later_sentence": later.sentence.sent_id,
                    }
                )
    row: Json = {"kind": kind, "sequences": len(sequences), "decisions": len(decisions["upos"])}
    for column, both in decisions.items():
        row[column] = share(sum(a == b for a, b in both), len(both))
        row[f"{column}_kappa"] = cohens_kappa(both)
    return row | {"cases": cases}


def _finding(row: Json) -> str:
    if not row["decisions"]:
        return f"{row['kind']}: none stand in different batches."
    return (
        f"{row['kind']}: {row['sequences']:,} sequences give {row['decisions']:,} paired "
        f"decisions, which agree in {row['upos']:.2%} of tags, {row['head']:.2%} of heads and "
        f"{row['deprel']:.2%} of relations."
    )
