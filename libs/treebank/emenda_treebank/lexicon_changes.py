"""Changes to a lexicon: people's edits, entries from corrections, and how two versions differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from emenda_treebank.labels import TAG_NAMES, read_features
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.sentence import MISSING, Sentence, compose, fold


class Change(NamedTuple):
    """Without `old` an entry is added, and without `new` one is removed."""

    old: Entry | None
    new: Entry | None


class Clash(Exception):
    """An edit would overwrite something that its author has not seen."""


def edited(lexicon: Lexicon, changes: Iterable[Change]) -> Lexicon:
    """An added entry comes first, and a changed one keeps its place. A repeat does nothing."""
    for old, new in changes:
        was, there = (lexicon.by_key().get(entry.key) if entry else None for entry in (old, new))
        if old and not (was and was.gloss == old.gloss):
            if there == new and (new or not was):
                continue
            raise Clash(f"Someone has changed or removed the entry for {old.form!r} meanwhile.")
        if new and there and there is not was:
            if there.gloss and new.gloss not in ("", there.gloss):
                raise Clash(f"{new.form!r} has that entry already, with the gloss {there.gloss!r}.")
            new = new._replace(gloss=new.gloss or there.gloss)
            if not was and lexicon.entries(new.form)[0] is there:
                was = there
        lexicon = lexicon.replacing(was, new)
    return lexicon


def differences(before: Lexicon, after: Lexicon) -> list[Change]:
    """An entry that has gone and one that has come count as a change if they share their form."""
    old, new = before.by_key(), after.by_key()
    gone: dict[str, list[Entry]] = defaultdict(list)
    for key, entry in old.items():
        if key not in new:
            gone[key[0]].append(entry)
    changes = [
        Change(was or (gone[key[0]].pop(0) if gone.get(key[0]) else None), entry)
        for key, entry in new.items()
        if (was := old.get(key)) != entry
    ]
    return changes + [Change(entry, None) for entries in gone.values() for entry in entries]


def folded_key(entry: Entry) -> tuple[str, str, str]:
    """The same for entries that differ only in their form's case or their gloss."""
    return fold(entry.form), compose(entry.lemma), entry.upos


def attested(sentences: Iterable[Sentence], *, at_least: int = 1) -> list[Entry]:
    """The words' entries, the commonest first, each in its commonest spelling and gloss."""
    seen = Counter(
        (word.form, word.lemma, word.upos, word.misc if "Gloss=" in word.misc else "")
        for sentence in sentences
        for word in sentence.words
        if word.lemma != MISSING and "Typo=Yes" not in word.feats
    )
    spellings: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    glosses: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for (form, lemma, upos, misc), count in seen.items():
        key = folded_key(Entry(form, lemma, upos if upos in TAG_NAMES else MISSING))
        spellings[key][form] += count
        if misc and (gloss := read_features(misc).get("Gloss", "").strip()):
            glosses[key][gloss] += count
    return [
        Entry(_commonest(forms), *key[1:], _commonest(glosses[key]) if key in glosses else "")
        for key, forms in sorted(spellings.items(), key=lambda item: -item[1].total())
        if forms.total() >= at_least
    ]


def _commonest(counts: Counter[str]) -> str:
    return max(counts, key=counts.__getitem__)
