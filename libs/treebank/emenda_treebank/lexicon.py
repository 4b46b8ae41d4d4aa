"""A lexicon: the lemma, tag and gloss that a form is known to have."""

import gzip
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple

from emenda_treebank.sentence import MISSING, Row, Sentence, compose, fold


class Entry(NamedTuple):
    form: str
    lemma: str
    upos: str = MISSING
    gloss: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        """What no other entry of its lexicon shares."""
        return compose(self.form), compose(self.lemma), self.upos


class Lexicon:
    """Entries in the order given, found whatever a form's case or Unicode composition."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        unique: dict[tuple[str, str, str], Entry] = {}
        for entry in entries:
            key = entry.key
            if key not in unique or (entry.gloss and not unique[key].gloss):
                unique[key] = entry
        self._entries = unique
        self._withheld: frozenset[str] = frozenset()
        self._by_form: dict[str, list[Entry]] = {}
        for entry in self:
            self._by_form.setdefault(fold(entry.form), []).append(entry)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)

    def by_key(self) -> Mapping[tuple[str, str, str], Entry]:
        return self._entries

    def before(self, other: "Lexicon") -> "Lexicon":
        """Both lexicons, with this one's entries consulted first."""
        return Lexicon([*self, *other])

    def replacing(self, old: Entry | None, new: Entry | None) -> "Lexicon":
        """With `new` in the place of `old`, or first. Far quicker than indexing all again."""
        changed, gone = copy(self), {each.key for each in (old, new) if each}
        pairs = [pair for pair in self._entries.items() if pair[0] not in gone or pair[1] == old]
        place = pairs.index((old.key, old)) if old else 0
        pairs[place : place + bool(old)] = [(new.key, new)] if new else []
        changed._entries, changed._by_form = dict(pairs), dict(self._by_form)
        for form in {fold(each.form) for each in (old, new) if each}:
            namesakes = set(changed._by_form.pop(form, ()))
            namesakes.update([new] if new and fold(new.form) == form else [])
            if ordered := [entry for entry in changed if entry in namesakes]:
                changed._by_form[form] = ordered
        return changed

    def entries(self, form: str) -> Sequence[Entry]:
        key = fold(form)
        return () if key in self._withheld else self._by_form.get(key, ())

    def withholding(self, forms: Iterable[str]) -> "Lexicon":
        """For an evaluation: it has no entries for these forms, and lets no older lexicon help."""
        view = copy(self)
        view._withheld = frozenset(map(fold, forms))
        return view

    def speaks_for(self, form: str) -> bool:
        """Whether its answer for a form stands against an older lexicon's."""
        key = fold(form)
        return key in self._by_form or key in self._withheld

    def best(self, form: str, upos: str = MISSING) -> Entry | None:
        """The first entry for a form, preferring the given tag and then the exact spelling."""
        spelling = compose(form)
        return min(
            self.entries(form),
            key=lambda entry: (upos not in (MISSING, entry.upos), compose(entry.form) != spelling),
            default=None,
        )

    def annotate(self, sentence: Sentence, *, keep: bool) -> Sentence:
        """Pre-annotate with lemmas and tags alone; `keep` leaves those that the sentence has."""
        annotation = []
        for word in sentence.words:
            given = word if keep else Row(word.id, word.form)
            lemma, upos = given.lemma, given.upos
            if entry := self.best(word.form, upos):
                lemma = entry.lemma if lemma == MISSING else lemma
                upos = entry.upos if upos == MISSING else upos
            annotation.append((lemma, upos, given.xpos, given.feats, MISSING, MISSING))
        return sentence.with_annotation(annotation)

    def to_bytes(self) -> bytes:
        """JSON rows of form, lemma, tag and gloss, which `read_lexicon` reads too."""
        cells = json.dumps(list(self), ensure_ascii=False, separators=(",\n", ":"))
        rows = cells[1:-1].replace('",\n"', '", "')  # no string holds a bare line break
        return f"[\n{rows}\n]\n".encode()

    def packed(self) -> bytes:
        """For a store that keeps every version whole."""
        return gzip.compress(self.to_bytes(), compresslevel=1, mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Lexicon":
        """The inverse of `to_bytes` and of `packed`."""
        rows = json.loads(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
        return cls(Entry(*row) for row in rows)
