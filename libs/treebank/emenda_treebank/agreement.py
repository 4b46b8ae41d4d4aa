"""How far two people agree who annotated the same sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence

from emenda_treebank.alignment import paired, value_of
from emenda_treebank.sentence import Row, Sentence

_LABELS = ("lemma", "upos", "xpos", "feats", "deprel")


def cohens_kappa(decisions: Sequence[tuple[object, object]]) -> float | None:
    """None where chance alone would give full agreement, because only one label was used."""
    first, second = Counter(a for a, _ in decisions), Counter(b for _, b in decisions)
    size, agreed = len(decisions), sum(a == b for a, b in decisions)
    by_chance = sum(count * second[label] for label, count in first.items())
    return None if by_chance == size**2 else (agreed * size - by_chance) / (size**2 - by_chance)


def agreement(pairs: Iterable[tuple[Sentence, Sentence]]) -> dict[str, float]:
    """UAS, LAS, each column's share of equal cells, and kappa for UPOS, head and relation.

    Relations are compared with their subtypes. A word that only one of the two has, because they
    split the text differently, counts against the shares and is left out of kappa.
    """
    words: list[tuple[Row, Row]] = []
    total = 0.0
    for one, other in pairs:
        total += (len(one.words) + len(other.words)) / 2
        words += [(a, b) for a, b in paired(one, other) if a]
    if not words:
        return {}
    labels = {name: [(value_of(a, name), value_of(b, name)) for a, b in words] for name in _LABELS}
    figures = {name: sum(a == b for a, b in each) / total for name, each in labels.items()}
    figures["UAS"] = sum(a.head == b.head for a, b in words) / total
    figures["LAS"] = sum(a.edge == b.edge for a, b in words) / total
    heads = [(_offset(a.id, a.head), _offset(a.id, b.head)) for a, b in words]
    kappas = {
        "upos_kappa": cohens_kappa(labels["upos"]),
        "head_kappa": cohens_kappa(heads),
        "deprel_kappa": cohens_kappa(labels["deprel"]),
    }
    return figures | {name: kappa for name, kappa in kappas.items() if kappa is not None}


def _offset(word: str, head: str) -> int | str:
    """A head as a label that means the same in every sentence."""
    return int(head) - int(word) if head.isdigit() and head != "0" else head
