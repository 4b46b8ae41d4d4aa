"""How near other treebanks are to a corpus, in vocabulary, shape and morphology."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from emenda_treebank.analysis.result import Analysis, Column, Json, bars, share
from emenda_treebank.sentence import MISSING, Sentence, fold
from emenda_treebank.structure import tree_fault

_MAKE_UP = {"upos": "Tags", "feats": "Features", "deprel": "Relations"}
_BARS = 10


@dataclass
class Profile:
    """Counts. Forms, lemmas, lengths and distances leave punctuation out."""

    sentences: int = 0
    words: int = 0
    forms: Counter[str] = field(default_factory=Counter)
    lemmas: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    depths: Counter[int] = field(default_factory=Counter)
    distances: Counter[int] = field(default_factory=Counter)
    """To each word's head: positive where that comes later."""
    labels: dict[str, Counter[str]] = field(
        default_factory=lambda: {c: Counter() for c in _MAKE_UP}
    )

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Profile":
        profile = cls()
        for sentence in sentences:
            profile._add(sentence)
        return profile

    def _add(self, sentence: Sentence) -> None:
        words = sentence.words
        proper = [word for word in words if not word.is_punctuation]
        self.sentences += 1
        self.words += len(words)
        self.lengths[len(proper)] += 1
        self.forms.update([fold(word.form) for word in proper])
        self.lemmas.update([fold(word.lemma) for word in proper if word.lemma != MISSING])
        self.labels["upos"].update([word.upos for word in words if word.upos != MISSING])
        self.labels["feats"].update(
            [item for word in words if word.feats != MISSING for item in word.feats.split("|")]
        )
        if sentence.has_tree and not tree_fault(sentence):
            self.labels["deprel"].update([word.deprel.partition(":")[0] for word in words])
            self.distances.update([int(w.head) - int(w.id) for w in proper if w.head != "0"])
            self.depths[_depth([int(word.head) for word in words])] += 1

    def shares(self, column: str) -> dict[str, float]:
        """Of the tagged words."""
        counts = self.labels[column]
        whole = (self.labels["upos"].total() if column == "feats" else 0) or counts.total()
        return {label: count / whole for label, count in counts.most_common()}


def _depth(heads: list[int]) -> int:
    """The arcs on the longest way down from the root."""
    children: dict[int, list[int]] = {}
    for word, head in enumerate(heads, 1):
        children.setdefault(head, []).append(word)
    depth, level = 0, children[0]
    while level := [child for word in level for child in children.get(word, ())]:
        depth += 1
    return depth


def _mean(counts: Counter[int]) -> float | None:
    return share(sum(abs(value) * count for value, count in counts.items()), counts.total())


def _covered(own: Counter[str], other: Counter[str]) -> float | None:
    return share(sum(own[each] for each in own.keys() & other.keys()), own.total() * bool(other))


def divergence(one: Counter[str], other: Counter[str]) -> float | None:
    """Jensen-Shannon, in bits: 0 for the same make-up, and 1 where no label is shared."""
    if not (one and other):
        return None
    both = np.array([[each[label] for label in one | other] for each in (one, other)], float)
    both /= both.sum(1, keepdims=True)
    return float((both * np.log2(np.where(both > 0, both / both.mean(0), 1))).sum() / 2)


def compare_profiles(
    result: Analysis, name: str, own: Profile, others: Mapping[str, Profile]
) -> None:
    overlaps: list[Json] = [
        {
            "treebank": other,
            "words": _covered(own.forms, each.forms),
            "forms": share(len(own.forms.keys() & each.forms.keys()), len(own.forms)),
            "lemmas": _covered(own.lemmas, each.lemmas),
            **{column: divergence(own.labels[column], each.labels[column]) for column in _MAKE_UP},
        }
        for other, each in others.items()
    ]
    overlaps.sort(key=lambda row: -(row["words"] or 0))
    if overlaps and (nearest := overlaps[0])["words"]:
        result.findings.append(
            f"{nearest['treebank']} is nearest in vocabulary: it has the form of "
            f"{nearest['words']:.1%} of the words of {name}."
        )
    result.table(
        "overlap",
        f"Nearness to {name}",
        [
            Column("treebank", "Treebank"),
            Column("words", "Words covered %", "percent"),
            Column("forms", "Forms covered %", "percent"),
            Column("lemmas", "Words covered by lemma %", "percent"),
            *(Column(key, f"{title}, divergence", "ratio") for key, title in _MAKE_UP.items()),
        ],
        overlaps,
        "In lower case, without punctuation. The Jensen-Shannon divergence is 0 for the same "
        "make-up and 1 where no label is shared.",
    )
    profiles = {name: own, **others}
    result.table(
        "shape",
        "Size and shape",
        [
            Column("treebank", "Treebank"),
            Column("sentences", "Sentences", "count"),
            Column("words", "Words", "count"),
            Column("length", "Sentence length", "decimal"),
            Column("depth", "Tree depth", "decimal"),
            Column("distance", "Dependency distance", "decimal"),
            Column("head_last", "Head after its word %", "percent"),
        ],
        (_shape(each, profile) for each, profile in profiles.items()),
        "Means. Length and distance leave punctuation out; depth and distance are of the sentences "
        "that have trees.",
    )
    for column in _MAKE_UP:
        _make_up(result, column, profiles)


def _shape(name: str, profile: Profile) -> Json:
    later = sum(count for distance, count in profile.distances.items() if distance > 0)
    return {
        "treebank": name,
        "sentences": profile.sentences,
        "words": profile.words,
        "length": _mean(profile.lengths),
        "depth": _mean(profile.depths),
        "distance": _mean(profile.distances),
        "head_last": share(later, profile.distances.total()),
    }


def _make_up(result: Analysis, column: str, profiles: Mapping[str, Profile]) -> None:
    shares = {name: found for name, each in profiles.items() if (found := each.shares(column))}
    most: dict[str, float] = {}
    for each in shares.values():
        most |= {label: max(part, most.get(label, 0)) for label, part in each.items()}
    labels = sorted(most, key=lambda label: (-most[label], label))
    result.table(
        column,
        f"{_MAKE_UP[column]}, in per cent of the words",
        [Column("label", "Label"), *(Column(f"in {name}", name, "percent") for name in shares)],
        (
            {"label": label} | {f"in {name}": each.get(label, 0) for name, each in shares.items()}
            for label in labels
        ),
    )
    if column == "upos" and len(shares) > 1:
        heights = {name: [each.get(k, 0) for k in labels[:_BARS]] for name, each in shares.items()}
        result.plot("tags", bars("The commonest tags", "Words (%)", labels[:_BARS], heights))
