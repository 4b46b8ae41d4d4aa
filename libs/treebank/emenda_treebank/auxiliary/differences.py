"""Reports where an auxiliary treebank's conventions differ from a corpus's own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from emenda_treebank.auxiliary.habits import DIRECTION, Conditions, Context, Habits, is_feature
from emenda_treebank.auxiliary.mapping import MAX_RULES, LabelMapping
from emenda_treebank.auxiliary.rules import ANY, Rule
from emenda_treebank.sentence import MISSING, Sentence

_FREQUENT = 8
"""How often something is seen, or would be expected, before it counts as a convention."""
_USUAL, _RARE = 0.7, 0.1
"""A habit has at least the first share in one treebank, and under the second in the other."""
_SURE = 0.85
"""The share that a habit needs in the corpus before a rule is suggested."""
_NOUNS = {"upos": "tag", "deprel": "relation", "lemma": "lemma", "xpos": "XPOS"}


@dataclass(frozen=True)
class Difference:
    kind: Literal["label", "word", "construction"]
    summary: str
    words: int
    """How many words have the habit in the auxiliary treebank, or else in the corpus."""
    corpus: dict[str, int]
    auxiliary: dict[str, int]
    """Like `corpus`, the commonest values and their counts."""
    examples: list[str]
    rule: str | None = None
    """A rule that would remove the difference, if one is evident."""


def compare(corpus: Iterable[Sentence], auxiliary: Iterable[Sentence]) -> list[Difference]:
    """The differences, those that touch most words first. `corpus` must hold no gold."""
    ours, theirs = Habits(corpus), Habits(auxiliary)
    labels = list(_labels(ours, theirs))
    settled = [Rule.parse(each.rule) for each in labels if each.rule]
    found = [*labels, *_habits(ours, theirs, settled)]
    return sorted(found, key=lambda each: (-each.words, each.summary))


def suggested_mapping(differences: Iterable[Difference]) -> LabelMapping:
    """The suggested rules, those on single words first and those without conditions last."""
    order = ("word", "construction", "label")
    ruled = [each for each in differences if each.rule][:MAX_RULES]
    ruled.sort(key=lambda each: order.index(each.kind))
    return LabelMapping(rules=tuple(each.rule or "" for each in ruled))


def _labels(ours: Habits, theirs: Habits) -> Iterator[Difference]:
    """Tags, relations, features and values that one has, and the other would have shown."""
    for subject in sorted({c.subject for c in (*ours.counts, *theirs.counts) if not c.conditions}):
        context = Context(subject)
        own, other = ours.values(context), theirs.values(context)
        if not own or not other:
            continue  # one of them has no such annotation at all
        if subject == "xpos":
            if (foreign := _lacking(other, own).total()) > other.total() / 2:
                summary = "The XPOS tags are of another set than the corpus's."
                rule = _rule("xpos", ANY, MISSING)
                yield Difference("label", summary, foreign, _top(own), _top(other), [], rule)
            continue
        for habits, has, lacks in ((theirs, other, own), (ours, own, other)):
            only = _lacking(has, lacks)
            if whole := is_feature(subject) and set(lacks) == {MISSING}:
                del only[MISSING]
            for values in [only] if whole else [Counter({v: n}) for v, n in only.items()]:
                value = values.most_common(1)[0][0]
                if value == MISSING or values.total() * lacks.total() < _FREQUENT * has.total() / 2:
                    continue
                label = subject if whole else value
                noun, counts = _NOUNS.get(subject, "feature"), _top(values)
                found = Difference(
                    "label",
                    f"Only the corpus has the {noun} {label}.",
                    *(values.total(), counts, {}, habits.examples(context, value)),
                )
                if habits is theirs:
                    new = MISSING if whole else _counterpart(subject, value, ours, theirs)
                    found = replace(
                        found,
                        summary=f"Only the auxiliary treebank has the {noun} {label}.",
                        corpus={},
                        auxiliary=counts,
                        rule=_rule(subject, label, new) if new else None,
                    )
                yield found


def _lacking(has: Counter[str], lacks: Counter[str]) -> Counter[str]:
    return Counter({value: count for value, count in has.items() if value not in lacks})


def _counterpart(subject: str, value: str, ours: Habits, theirs: Habits) -> str | None:
    """What the corpus has for a label that it lacks: its base, or what the same words get."""
    own = ours.values(Context(subject))
    if subject == "deprel" and (base := value.partition(":")[0]) in own:
        return base
    votes: Counter[str] = Counter()
    for context, counts in theirs.counts.items():
        if context.subject == subject and context.conditions and counts[value]:
            here = ours.values(context)
            if here and counts[value] >= _USUAL * theirs.values(context).total():
                votes[here.most_common(1)[0][0]] += counts[value]
    best, count = votes.most_common(1)[0] if votes else ("", 0)
    enough = max(_SURE * votes.total(), theirs.values(Context(subject))[value] / 2)
    return best if count >= enough else None


def _habits(ours: Habits, theirs: Habits, settled: list[Rule]) -> Iterator[Difference]:
    """Words and constructions that each annotates in a way that the other hardly ever does."""
    pairs = {
        context: pair
        for context in sorted({*ours.counts, *theirs.counts})
        if context.conditions and (pair := _contrast(context, ours, theirs))
    }
    alike: dict[tuple[str, str, str, str, Conditions, bool], list[Context]] = {}
    for context, (old, new) in pairs.items():
        subject, ((name, _), *others) = context
        shown_by_tag = pairs.get(Context(subject, tuple(others))) == (old, new)
        if not shown_by_tag and not _is_settled(subject, old, new, settled):
            own = ours.values(context)
            # Words that differ in the same way make one difference, and so do tags.
            key = subject, old, new, name, tuple(others), own[new] >= _SURE * own.total()
            alike.setdefault(key, []).append(context)
    for (subject, old, new, name, rest, sure), contexts in alike.items():
        contexts.sort(key=lambda context: -theirs.values(context)[old])
        own, other = (sum(map(each.values, contexts), Counter[str]()) for each in (ours, theirs))
        values = tuple(context.conditions[0][1] for context in contexts)
        conditions = ((name, values), *((key, (value,)) for key, value in rest))
        by_word = name in ("form", "lemma")
        # Two constructions can look alike in these counts, so only a subtype is safe to change.
        if subject == "deprel" and not by_word:
            sure &= old.partition(":")[0] == new.partition(":")[0]
        examples = theirs.examples(contexts[0], old) or ours.examples(contexts[0], new)
        yield Difference(
            "word" if by_word else "construction",
            f"{_words(conditions)}: {_said(subject, new)} in the corpus, "
            f"{_said(subject, old)} in the auxiliary treebank.",
            *(other[old], _top(own), _top(other), examples),
            _rule(subject, old, new, conditions) if sure and subject != DIRECTION else None,
        )


def _contrast(context: Context, ours: Habits, theirs: Habits) -> tuple[str, str] | None:
    """The auxiliary treebank's usual value and the corpus's, if each is rare in the other."""
    own, other = ours.values(context), theirs.values(context)
    if min(own.total(), other.total()) < _FREQUENT:
        return None
    (new, _), (old, _) = own.most_common(1)[0], other.most_common(1)[0]
    usual = own[new] >= _USUAL * own.total() and other[old] >= _USUAL * other.total()
    rare = own[old] < _RARE * own.total() and other[new] < _RARE * other.total()
    # Which case or number is commonest depends on the genre. Whether there is one does not.
    inflected = is_feature(context.subject) and MISSING not in (old, new)
    if inflected and old in ours.counts.get(Context(context.subject), ()):
        by_word = context.conditions[0][0] == "lemma"
        return (old, new) if by_word and len(own) == len(other) == 1 and rare else None
    return (old, new) if usual and rare else None


def _is_settled(subject: str, old: str, new: str, settled: list[Rule]) -> bool:
    column = _column(subject)
    return any(rule.column == column and rule.matches(old) and rule.new == new for rule in settled)


def _column(subject: str) -> str:
    return "feats" if is_feature(subject) else subject


def _rule(
    subject: str, old: str, new: str, conditions: tuple[tuple[str, tuple[str, ...]], ...] = ()
) -> str | None:
    """None if the values cannot be written in a rule, as a malformed label cannot."""
    rule = Rule(_column(subject), old, new, conditions)
    try:
        return str(rule) if Rule.parse(str(rule)) == rule and " #" not in str(rule) else None
    except ValueError:
        return None


def _words(conditions: tuple[tuple[str, tuple[str, ...]], ...]) -> str:
    phrases = {"form": "The form {}", "lemma": "The lemma {}", "head_upos": "under {}"}
    phrases["upos"] = "{}" if conditions[0][0] == "upos" else "as {}"
    return " ".join(
        phrases.get(name, "{}").format(", ".join(values[:8]) + ", …" * (len(values) > 8))
        for name, values in conditions
    )


def _said(subject: str, value: str) -> str:
    if subject == "lemma":
        return f"lemma {value}"
    return f"no {subject}" if value == MISSING else value


def _top(counts: Counter[str]) -> dict[str, int]:
    return dict(counts.most_common(4))
