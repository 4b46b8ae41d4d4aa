"""What a model gets wrong, cut every way, with the sentences behind each number."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from emenda_treebank.alignment import value_of
from emenda_treebank.analysis.parses import TITLES, said
from emenda_treebank.analysis.result import Analysis, Column, Json, bars, in_context, share
from emenda_treebank.analysis.significance import System
from emenda_treebank.errors import InputError
from emenda_treebank.languages import Labeller
from emenda_treebank.search.matching import matched_words
from emenda_treebank.sentence import COLUMNS, MISSING, Row, Sentence, compose, fold
from emenda_treebank.structure import check_tree

MAIN = frozenset(("upos", "lemma", "head", "deprel"))
"""A word is wrong if one of these is, as in the paper."""

_LENGTHS = (1, 7, 13, 21, 41)
_BARS = 12


class Word(NamedTuple):
    sentence: Sentence
    number: int
    """The sentence's."""
    place: int
    gold: Row
    system: Row
    wrong: frozenset[str]


def compare_words(gold: Sequence[Sentence], system: System) -> Iterator[Word]:
    """Relations count with their subtypes and features in full. A missing lemma is never wrong."""
    for number, (right, given) in enumerate(zip_longest(gold, system.sentences)):
        if not (right and given) or _forms(right) != _forms(given):
            raise InputError.at(
                system.name,
                (given or system.sentences[-1]).line if system.sentences else 1,
                "the words differ from gold's here. An error analysis needs the same words in the "
                "same sentences, as `emenda parse` gives them for the gold file.",
            )
        check_tree(right, "gold", whole=True)
        check_tree(given, system.name, whole=True)
        for place, (one, other) in enumerate(zip(right.words, given.words, strict=True)):
            columns = () if one[2:8] == other[2:8] else COLUMNS[one.lemma == MISSING :]
            wrong = frozenset(c for c in columns if value_of(one, c) != value_of(other, c))
            yield Word(right, number, place, one, other, wrong)


def _forms(sentence: Sentence) -> list[str]:
    return [compose(word.form) for word in sentence.words]


def errors(
    gold: Sequence[Sentence],
    systems: Sequence[System],
    *,
    on: str,
    known: Collection[str] | None = None,
    word_lists: Sequence[tuple[str, bytes]] = (),
    constructions: Mapping[str, str] | None = None,
) -> Analysis:
    """The errors of the last of `systems`. Those before it show which errors persist.

    `known` has the folded forms of its training data, and `constructions` a request for each name.
    """
    words = list(compare_words(gold, systems[-1]))
    if not words:
        raise InputError("There is no sentence to analyse.")
    cut = _Cutter(result := Analysis("What is still wrong"), words)
    wrong = sum(bool(word.wrong & MAIN) for word in words)
    result.figures = {"words": len(words), "wrong": wrong, "wrong_in_any_column": len(cut.cases)}
    result.findings.append(
        f"On {on}, {systems[-1].name} gets {wrong:,} of {len(words):,} words "
        f"({wrong / len(words):.1%}) wrong in UPOS, lemma, head or relation, and "
        f"{len(cut.cases):,} ({len(cut.cases) / len(words):.1%}) with XPOS and all features."
    )
    cut.by_column()
    relations = cut.by("relation", "Relation", lambda word: [word.gold.deprel])[:_BARS]
    result.plot(
        "relations",
        bars(
            "Words with a wrong head or relation, for the commonest relations",
            "Words (%)",
            [row["group"] for row in relations],
            {TITLES[c]: [row[c] / row["words"] for row in relations] for c in ("head", "deprel")},
        ),
    )
    cut.by("tag", "Tag", lambda word: [word.gold.upos])
    lengths = [sum(not word.is_punctuation for word in each.words) for each in gold]
    cut.by(
        "length",
        "Sentence length",
        lambda word: [_band(lengths[word.number])],
        order=[_band(each) for each in _LENGTHS],
        note="In words that are not punctuation.",
    )
    if known is not None:
        cut.by(
            "known",
            "Vocabulary",
            lambda word: ["known" if fold(word.gold.form) in known else "unknown"],
            note="Whether the training data has the form.",
        )
    if word_lists:
        cut.by(
            "language",
            "Language",
            partial(_language, Labeller(word_lists)),
            note="Of the lemma, without punctuation.",
        )
    matched = {name: matched_words(each, gold) for name, each in (constructions or {}).items()}
    cut.by(
        "construction",
        "Construction",
        lambda w: [name for name, at in matched.items() if (w.number, w.place) in at],
        order=list(matched),
        note="The word that each pattern names first.",
    )
    cut.confusions("upos")
    cut.confusions("deprel")
    if len(systems) > 1:
        _persistence(cut, gold, systems)
    return result


def _language(labeller: Labeller, word: Word) -> list[str]:
    if word.gold.is_punctuation:
        return []
    label = labeller.label(word.gold.lemma)
    return [label.language + " (guessed)" * label.guessed]


def _band(length: int) -> str:
    at = bisect_right(_LENGTHS, max(length, 1))
    return f"{_LENGTHS[at - 1]}–{_LENGTHS[at] - 1}" if at < len(_LENGTHS) else f"{_LENGTHS[-1]}+"


def _remark(word: Word) -> str:
    shared = set(word.gold.feats.split("|")) & set(word.system.feats.split("|"))
    given, right = (
        row._replace(feats="|".join(f for f in row.feats.split("|") if f not in shared) or MISSING)
        for row in (word.system, word.gold)
    )
    return "; ".join(
        f"{TITLES[c]} {said(word.sentence, given, c)} should be {said(word.sentence, right, c)}"
        for c in COLUMNS
        if c in word.wrong
    )


class _Cutter:
    """Makes tables of the words, in which each count of errors has its cases."""

    def __init__(self, result: Analysis, words: Sequence[Word]) -> None:
        self.result = result
        self.words = words
        self.cases = {
            at: result.case(word.sentence, [word.place], _remark(word))
            for at, word in enumerate(words)
            if word.wrong
        }

    def counted(self, places: Sequence[int], columns: Mapping[str, Collection[str]]) -> Json:
        """For each key, how many of the words are wrong in one of its `columns`."""
        wrong = [(self.words[at].wrong, self.cases[at]) for at in places if at in self.cases]
        cases = {
            key: [case for its, case in wrong if not its.isdisjoint(wanted)]
            for key, wanted in columns.items()
        }
        counts = {key: len(each) for key, each in cases.items()}
        rate = share(counts["wrong"], len(places))
        return {"words": len(places), **counts, "share": rate, "cases": cases}

    def by_column(self) -> None:
        groups: dict[str, Collection[str]] = {title: [key] for key, title in TITLES.items()}
        groups |= {"Head or relation": ["head", "deprel"], "UPOS, lemma, head or relation": MAIN}
        everywhere = range(len(self.words))
        self.result.table(
            "column",
            "Errors by column",
            [Column("group", "Column"), *_WRONG],
            (
                {"group": title} | self.counted(everywhere, {"wrong": columns})
                for title, columns in (groups | {"Any": COLUMNS}).items()
            ),
            "Relations count with their subtypes, and features in full.",
        )

    def by(
        self,
        key: str,
        title: str,
        groups_of: Callable[[Word], Iterable[str]],
        *,
        order: Sequence[str] = (),
        note: str = "",
    ) -> list[Json]:
        members: dict[str, list[int]] = {}
        for at, word in enumerate(self.words):
            for group in groups_of(word):
                members.setdefault(group, []).append(at)
        columns: dict[str, Collection[str]] = {"wrong": MAIN} | {each: [each] for each in COLUMNS}
        groups = order or sorted(members, key=lambda each: (-len(members[each]), each))
        rows = [{"group": g} | self.counted(members[g], columns) for g in groups if g in members]
        self.result.table(
            key,
            f"Errors by {title.lower()}",
            [
                *(Column("group", title), Column("words", "Words", "count"), *_WRONG),
                *(Column(column, name, "count") for column, name in TITLES.items()),
            ],
            rows,
            f"{note} “Wrong” is in UPOS, lemma, head or relation.".strip(),
        )
        return rows

    def confusions(self, column: str) -> None:
        cases: dict[tuple[str, str], list[int]] = {}
        for at, case in self.cases.items():
            if column in (word := self.words[at]).wrong:
                pair = getattr(word.gold, column), getattr(word.system, column)
                cases.setdefault(pair, []).append(case)
        sizes = Counter(getattr(word.gold, column) for word in self.words)
        commonest = sorted(cases.items(), key=lambda item: (-len(item[1]), item[0]))
        self.result.table(
            f"{column}_confusions",
            f"{TITLES[column]} confusions",
            [
                *(Column("group", "Right"), Column("predicted", "Predicted")),
                *(Column("wrong", "Words", "count"), Column("share", "Of the right %", "percent")),
            ],
            (
                {"group": right, "predicted": given, "wrong": len(each)}
                | {"share": len(each) / sizes[right], "cases": {"wrong": each}}
                for (right, given), each in commonest
            ),
        )


_WRONG = (Column("wrong", "Wrong", "count"), Column("share", "%", "percent"))


def _persistence(cut: _Cutter, gold: Sequence[Sentence], systems: Sequence[System]) -> None:
    result, rows = cut.result, []
    before: dict[int, int] | None = None
    always: set[int] = set()
    for system in systems:
        now = {
            at: result.case(word.sentence, [word.place], f"{system.name}. {_remark(word)}")
            for at, word in enumerate(compare_words(gold, system))
            if word.wrong & MAIN
        }
        always = set(now) if before is None else always & now.keys()
        cases = {"wrong": list(now.values())}
        if before is not None:
            cases["kept"] = [case for at, case in now.items() if at in before]
            cases["new"] = [case for at, case in now.items() if at not in before]
            cases["mended"] = [case for at, case in before.items() if at not in now]
            cases["always"] = [case for at, case in now.items() if at in always]
        rows.append({"group": system.name, "cases": cases} | {k: len(v) for k, v in cases.items()})
        before = now
    result.figures["always_wrong"] = len(always)
    result.findings.append(
        f"{len(always):,} of them were wrong in all {len(systems)} models. More rounds are "
        "unlikely to mend those: look for a gap in the lexicon, or a fault in the annotation."
    )
    titles = {"wrong": "Wrong", "kept": "Wrong before too", "new": "New", "mended": "Mended"}
    result.table(
        "persistence",
        "Errors from model to model",
        [Column("group", "Model")]
        + [Column(k, title, "count") for k, title in (titles | {"always": "Always wrong"}).items()],
        rows,
        "Words wrong in UPOS, lemma, head or relation, each model against the one before.",
    )
    result.table(
        "persistent",
        "Words that every model got wrong",
        [
            Column("sent_id", "Sentence", "sentence"),
            Column("word", "Word"),
            Column("error", "Error"),
        ],
        (
            {"sent_id": word.sentence.sent_id, "word": in_context(word.sentence, word.place, 2)}
            | {"error": _remark(word._replace(wrong=word.wrong & MAIN))}
            for word in (cut.words[at] for at in sorted(always))
        ),
    )
