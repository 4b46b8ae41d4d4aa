"""Bulk rewrites: previewed, saved as ordinary revisions, and undone by further ones."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session, aliased

from emenda_common.errors import Conflict, NotFound
from emenda_common.messages import to_timestamp
from emenda_common.stubs import search_pb2 as pb
from emenda_corpus.chunking import chunks
from emenda_corpus.exports import IS_ACCEPTED
from emenda_corpus.revisions import add_revision
from emenda_corpus.search.tables import RewriteRow, RewrittenRow
from emenda_corpus.standings import standings
from emenda_corpus.tables import CORRECTED, DONE, GOLD, RevisionRow, SentenceRow
from emenda_treebank.errors import InputError
from emenda_treebank.search.budget import Budget
from emenda_treebank.search.commands import Rule
from emenda_treebank.search.matching import find_matches
from emenda_treebank.search.metadata import Stretch
from emenda_treebank.search.rewriting import Change, changes_between, rewritten
from emenda_treebank.sentence import Sentence

MAX_SENTENCES = 20_000
"""Others' saves wait while a rewrite is applied."""
MAX_MATCHED_WORDS = 5_000_000
"""Its matches, each counted by the length of its sentence."""
_SHOWN = 1000


class _Stored(NamedTuple):
    row: SentenceRow
    accepted: RevisionRow
    obstacle: str
    """Why it must be left alone, if it must."""


@dataclass
class Plan:
    changed: list[tuple[_Stored, Sentence, list[Change]]] = field(default_factory=list)
    left_alone: list[pb.LeftAlone] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def fingerprint(self) -> str:
        changes = [(stored.row.sent_id, cells) for stored, _, cells in self.changed]
        return hashlib.sha256(repr(changes).encode()).hexdigest()[:16]

    def view(self, page: slice, number: int | None = None) -> pb.RewriteResponse:
        return pb.RewriteResponse(
            number=number,
            sentences=len(self.changed),
            words=sum(len({cell.word for cell in cells}) for _, _, cells in self.changed),
            fingerprint=self.fingerprint,
            changes=[
                pb.RewrittenSentence(
                    sent_id=stored.row.sent_id,
                    status=stored.row.status,
                    text=sentence.text or "",
                    cells=[pb.RewrittenCell(**cell._asdict()) for cell in cells],
                )
                for stored, sentence, cells in self.changed[page]
            ],
            left_alone=self.left_alone[:_SHOWN],
            left_alone_count=len(self.left_alone),
            notes=self.notes,
        )


class _Outcome(NamedTuple):
    sentence: Sentence
    changes: list[Change]
    fault: str = ""


Outcomes = dict[tuple[object, ...], _Outcome]
"""What one rule makes of each revision and its matches, so that a second plan is quick."""


def plan(
    session: Session,
    request: pb.RewriteRequest,
    rule: Rule,
    stretches: Iterable[tuple[Stretch, list[int]]],
    known: Outcomes,
) -> Plan:
    matches, gold = _matches(rule, stretches, gold=request.gold)
    result, enhanced = Plan(), 0
    for stored in _stored(session, request.corpus, matches, request.annotator):
        row, own = stored.row, matches[stored.row.number]
        if (key := (row.number, row.accepted, *own)) not in known:
            known[key] = _outcome(Sentence.from_conllu(stored.accepted.conllu), rule, own)
        new, cells, fault = known[key]
        if fault or (cells and stored.obstacle):
            reason = fault or stored.obstacle
            result.left_alone.append(pb.LeftAlone(sent_id=row.sent_id, reason=reason))
        elif cells:
            result.changed.append((stored, new, cells))
            enhanced += (
                any(c.column in ("head", "deprel") for c in cells) and new.has_enhanced_graph
            )
    if gold:
        result.notes.append(
            f"Gold is left out unless you ask for it. Its sentences that match: {gold:,}."
        )
    if enhanced:
        result.notes.append(
            f"Sentences whose tree changes, but not the enhanced graph in DEPS: {enhanced:,}."
        )
    return result


def apply(session: Session, request: pb.RewriteRequest, planned: Plan) -> int:
    """Returns the rewrite's number."""
    if request.apply != planned.fingerprint:
        raise Conflict(
            "The changes are no longer those of the preview: the corpus or the rule has changed, "
            "or someone has opened one of the sentences. Nothing was changed. Preview it again."
        )
    if not planned.changed:
        raise Conflict("The rule changes nothing.")
    corpus, annotator = request.corpus, request.annotator
    last = session.scalar(select(func.max(RewriteRow.number)).filter_by(corpus=corpus))
    number = (last or 0) + 1
    session.add(RewriteRow(corpus=corpus, number=number, rule=request.rule, annotator=annotator))
    session.flush()
    with session.no_autoflush:  # so that the rows are written together
        for (row, accepted, _), sentence, _cells in planned.changed:
            made = add_revision(session, row, sentence, DONE, annotator, accepted).number
            session.add(
                RewrittenRow(corpus=corpus, rewrite=number, sentence=row.number, revision=made)
            )
    return number


def undo(session: Session, request: pb.UndoRewriteRequest) -> pb.UndoRewriteResponse:
    """A second undo tries again the sentences that the first left alone."""
    corpus, annotator = request.corpus, request.annotator
    if session.get(RewriteRow, (corpus, request.number)) is None:
        raise NotFound(f"The corpus {corpus} has no rewrite {request.number}.")
    made, before, own = aliased(RevisionRow), aliased(RevisionRow), RewrittenRow
    query = select(own, made.conllu, before.conllu).select_from(own)
    query = query.where(own.corpus == corpus, own.rewrite == request.number, ~own.undone)
    for each, number in ((made, own.revision), (before, made.based_on)):
        same = (each.corpus == own.corpus) & (each.sentence == own.sentence)
        query = query.join(each, same & (each.number == number))
    found = {mark.sentence: (mark, new, old) for mark, new, old in session.execute(query)}
    left_alone = []
    everything = list(_stored(session, corpus, sorted(found), annotator))
    with session.no_autoflush:
        for row, accepted, obstacle in everything:
            mark, new, old = found[row.number]
            if accepted.conllu != new:
                obstacle = f"{accepted.annotator or 'someone'} has changed it since."
            if obstacle:
                left_alone.append(pb.LeftAlone(sent_id=row.sent_id, reason=obstacle))
            else:
                add_revision(session, row, Sentence.from_conllu(old), DONE, annotator, accepted)
                mark.undone = True
    return pb.UndoRewriteResponse(
        sentences=len(found) - len(left_alone),
        left_alone=left_alone[:_SHOWN],
        left_alone_count=len(left_alone),
    )


def listed(session: Session, corpus: str) -> list[pb.AppliedRewrite]:
    own = RewrittenRow
    sums = select(own.rewrite, func.count(), func.sum(case((own.undone, 1), else_=0)))
    found = session.execute(sums.filter_by(corpus=corpus).group_by(own.rewrite))
    counts = {number: (sentences, undone) for number, sentences, undone in found}
    rows = select(RewriteRow).filter_by(corpus=corpus).order_by(RewriteRow.number.desc())
    return [
        pb.AppliedRewrite(
            number=row.number,
            rule=row.rule,
            annotator=row.annotator,
            created_at=to_timestamp(row.created_at),
            sentences=counts[row.number][0],
            undone=counts[row.number][1],
        )
        for row in session.scalars(rows.limit(_SHOWN))
    ]


def _outcome(old: Sentence, rule: Rule, matches: Iterable[Sequence[int]]) -> _Outcome:
    try:
        new = rewritten(old, rule, matches)
    except InputError as error:
        return _Outcome(old, [], str(error))
    return _Outcome(new, changes_between(old, new))


def _matches(
    rule: Rule, stretches: Iterable[tuple[Stretch, list[int]]], *, gold: bool
) -> tuple[dict[int, list[Sequence[int]]], int]:
    """The IDs of each match by its sentence's number, and how many gold sentences are left out."""
    found, spared, words, budget = defaultdict[int, list[Sequence[int]]](list), set(), 0, Budget()
    for stretch, numbers in stretches:
        if {CORRECTED, GOLD}.isdisjoint(stretch.statuses.values):
            continue
        sentences, rows, _ = find_matches(rule.request, stretch, budget)
        for place, ids in zip(sentences.tolist(), stretch.words.ids[rows].tolist(), strict=True):
            if (status := stretch.statuses[place]) == GOLD and not gold:
                spared.add(numbers[place])
            elif status in (CORRECTED, GOLD):
                found[numbers[place]].append(tuple(ids))
                words += int(stretch.words.lengths[place])
        if len(found) > MAX_SENTENCES or words > MAX_MATCHED_WORDS:
            raise InputError(
                f"A rewrite may match {MAX_SENTENCES:,} sentences, and fewer if it matches many "
                "times in each. Narrow the pattern, or take some documents at a time."
            )
    return found, len(spared)


def _stored(
    session: Session, corpus: str, numbers: Iterable[int], annotator: str
) -> Iterator[_Stored]:
    query = select(SentenceRow, RevisionRow).join(RevisionRow, IS_ACCEPTED)
    query = query.where(SentenceRow.corpus == corpus)
    for some in chunks(numbers):
        pairs = session.execute(query.where(SentenceRow.number.in_(some)))
        accepted = {row.number: (row, revision) for row, revision in pairs}
        for each in standings(session, [accepted[number][0] for number in some], annotator):
            if each.row.status not in (CORRECTED, GOLD):
                obstacle = f"its status is now {each.row.status}."
            elif each.view.holders:
                obstacle = f"{each.view.holders[0]} is working on it."
            else:
                obstacle = "" if each.view.state == DONE else "it has a draft or a conflict."
            yield _Stored(*accepted[each.row.number], obstacle)
