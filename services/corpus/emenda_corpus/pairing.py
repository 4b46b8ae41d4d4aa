"""Which sentence of an imported file each sentence of its revision is."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from emenda_corpus.arrivals import ArrivedFile
from emenda_corpus.tables import SentenceRow
from emenda_treebank.alignment import matches
from emenda_treebank.sentence import Sentence

_ALIKE = 0.6
_LOOKED_AHEAD = 20


class Known(NamedTuple):
    row: SentenceRow
    transcribed: Sentence
    """As its file last had it."""

    @property
    def made_here(self) -> bool:
        """By a split or a merge. A file has it only if that was exported, or divided alike."""
        return not self.row.written_id


def pair(known: Sequence[Known], file: ArrivedFile, new: Sequence[Sentence]) -> dict[int, int]:
    """For each place in the file that has a known sentence, that one's place among them."""
    if not file.all_have_ids:
        return _by_text(known, new)
    places = {each.row.sent_id: place for place, each in enumerate(known)}
    places |= {each.row.written_id: place for place, each in enumerate(known)}
    found = {places.get(each.written_id): n for n, each in enumerate(file.sentences)}
    return {place: old for old, place in found.items() if old is not None}


def _by_text(known: Sequence[Known], new: Sequence[Sentence]) -> dict[int, int]:
    """Of a sentence that was split or merged, the file has either it or its successors."""
    texts = [each.characters for each in new]
    present = set(texts)
    places = [
        place
        for place, each in enumerate(known)
        if not each.made_here or each.transcribed.characters in present
    ]
    pairs = _aligned([known[place].transcribed.characters for place in places], texts)
    return {new_place: places[old] for new_place, old in pairs.items()}


def _aligned(old_texts: Sequence[str], new_texts: Sequence[str]) -> dict[int, int]:
    """Equal sentences, in their order or moved, and between them those that are much alike."""
    same = matches(old_texts, new_texts)
    kept, spare = set(same.values()), defaultdict(list)
    for old, text in enumerate(old_texts):
        if old not in kept:
            spare[text].append(old)
    moved = {n: spare[t].pop(0) for n, t in enumerate(new_texts) if n not in same and spare[t]}
    gone = set(moved.values())
    pairs, start = {}, 0
    for place, text in enumerate(new_texts):
        if place in moved:
            pairs[place] = moved[place]
            continue
        if place not in same:
            likeness = {}
            for old in range(start, min(start + _LOOKED_AHEAD, len(old_texts))):
                if old in kept:
                    break
                if old not in gone:
                    likeness[old] = SequenceMatcher(
                        None, old_texts[old], text, autojunk=False
                    ).ratio()
            if max(likeness.values(), default=0) < _ALIKE:
                continue
            same[place] = max(likeness, key=likeness.__getitem__)
        pairs[place], start = same[place], same[place] + 1
    return pairs
