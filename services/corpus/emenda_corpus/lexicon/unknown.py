"""The forms outside gold that nothing gives a lemma, by how many words an entry would reach."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from emenda_common.stubs import lexicon_pb2 as pb
from emenda_corpus.corpora import find_corpus, settings_of
from emenda_corpus.exports import ACCEPTED
from emenda_corpus.lexicon.versions import entry_message
from emenda_corpus.revisions import accepted_sentence
from emenda_corpus.tables import CORRECTED, IN_POOL, SentenceRow
from emenda_treebank.labels import TAG_NAMES
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.likeness import Likeness
from emenda_treebank.sentence import MISSING, fold

# Far quicker than reading rows, and every word's line follows a comment's.
_ANY = re.compile(r"\n[0-9]+\t([^\t]+)")
_WITHOUT_LEMMA = re.compile(r"\n[0-9]+\t([^\t]+)\t_\t")
_WITH_LEMMA = re.compile(r"\n[0-9]+\t([^\t]+)\t(?!_\t)([^\t]+)\t([^\t]+)")


@dataclass(frozen=True, slots=True)
class _Form:
    folded: str
    spelling: str
    words: int
    sentence: int


@dataclass(frozen=True, eq=False)
class _Census:
    unknown: list[_Form]
    """To the corrections, the commonest first."""
    corrected: dict[str, Entry]


class UnknownWords:
    """Counts a corpus again only once its sentences have changed."""

    def __init__(self) -> None:
        self._last: tuple[object, _Census] | None = None
        self._against = lru_cache(1)(_against)

    def list(
        self, session: Session, corpus: str, lexicon: Lexicon, page: slice
    ) -> pb.ListUnknownWordsResponse:
        unknown, likeness = self._against(self._census(session, corpus), lexicon)
        reply = pb.ListUnknownWordsResponse(
            total=len(unknown), words=sum(each.words for each in unknown)
        )
        for each in unknown[page]:
            row = session.get_one(SentenceRow, (corpus, each.sentence))
            like = likeness.entry_like(each.folded)
            reply.unknown.add(
                form=each.spelling,
                words=each.words,
                sent_id=row.sent_id,
                text=accepted_sentence(session, row).text,
                like=entry_message(like) if like else None,
            )
        return reply

    def _census(self, session: Session, corpus: str) -> _Census:
        keep = settings_of(find_corpus(session, corpus))["keep_annotation"]
        sums = map(func.sum, (SentenceRow.number, SentenceRow.accepted))
        state = select(SentenceRow.status, func.count(), *sums).filter_by(corpus=corpus)
        stamp = corpus, keep, set(session.execute(state.group_by(SentenceRow.status)))
        if (last := self._last) is None or last[0] != stamp:
            last = self._last = stamp, _count(session, corpus, keep=keep)
        return last[1]


def _against(census: _Census, lexicon: Lexicon) -> tuple[list[_Form], Likeness]:
    known = census.corrected | {fold(entry.form): entry for entry in reversed(list(lexicon))}
    return [each for each in census.unknown if each.folded not in known], Likeness(known)


def _count(session: Session, corpus: str, *, keep: bool) -> _Census:
    """A word whose imported lemma pre-annotation will `keep` gains nothing from an entry."""
    query = ACCEPTED.with_only_columns(
        ACCEPTED.selected_columns.conllu, SentenceRow.number, SentenceRow.status
    ).where(SentenceRow.corpus == corpus, SentenceRow.status.in_(IN_POOL))
    wanting: list[str] = []
    counts: Counter[str] = Counter()
    analyses: Counter[tuple[str, str, str]] = Counter()
    example: dict[str, int] = {}
    for rows in session.connection().execute(query).partitions():
        for conllu, number, status in rows:
            if status == CORRECTED:
                analyses.update(_WITH_LEMMA.findall(conllu))
            for form in (forms := (_WITHOUT_LEMMA if keep else _ANY).findall(conllu)):
                example.setdefault(form, number)
            wanting += forms
        counts.update(wanting)
        wanting.clear()
    corrected = {
        fold(form): Entry(form, lemma, upos if upos in TAG_NAMES else MISSING)
        for (form, lemma, upos), _ in reversed(analyses.most_common())
    }
    spellings: dict[str, list[str]] = defaultdict(list)
    for form, _ in counts.most_common():
        if (folded := fold(form)) not in corrected and any(map(str.isalpha, form)):
            spellings[folded].append(form)
    unknown = [
        _Form(folded, forms[0], sum(map(counts.__getitem__, forms)), example[forms[0]])
        for folded, forms in spellings.items()
    ]
    return _Census(sorted(unknown, key=lambda each: (-each.words, each.folded)), corrected)
