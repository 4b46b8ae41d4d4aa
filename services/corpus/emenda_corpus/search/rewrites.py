"""Bulk rewrites: previewed, saved as ordinary revisions, and undone by further ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, func, insert, select, update
from sqlalchemy.orm import Session, aliased

from emenda_common.errors import Conflict, NotFound
from emenda_common.messages import to_timestamp
from emenda_common.stubs import search_pb2 as pb
from emenda_corpus.arrivals import digest
from emenda_corpus.bulk_revisions import Version, accept_all
from emenda_corpus.chunking import chunks
from emenda_corpus.exports import IS_ACCEPTED
from emenda_corpus.search.tables import RewriteRow, RewrittenRow
from emenda_corpus.standings import standings
from emenda_corpus.tables import CORRECTED, DONE, GOLD, RevisionRow, SentenceRow
from emenda_treebank.errors import InputError
from emenda_treebank.search.budget import Budget
from emenda_treebank.search.commands import Rule
from emenda_treebank.search.matching import find_matches
from emenda_treebank.search.metadata import Stretch
from emenda_treebank.search.rewriting import Change, changes_between, foreign_labels, rewritten
from emenda_treebank.sentence import Sentence

MAX_SENTENCES = 20_000
"""Others' saves wait while a rewrite is applied."""
MAX_MATCHED_WORDS = 5_000_000
"""Its matches, each counted by the length of its sentence."""
_SHOWN = 1000
_MADE, _BEFORE = aliased(RevisionRow), aliased(RevisionRow)


def _of_it(revision: type[RevisionRow]) -> ColumnElement[bool]:
    return (revision.corpus == RewrittenRow.corpus) & (revision.sentence == RewrittenRow.sentence)


_REWRITTEN = (
    select(RewrittenRow.sentence)
    .join(_MADE, _of_it(_MADE) & (_MADE.number == RewrittenRow.revision))
    .join(_BEFORE, _of_it(_BEFORE) & (_BEFORE.number == _MADE.based_on))
)


class _Stored(NamedTuple):
    number: int
    sent_id: str
    status: str
    accepted: int
    obstacle: str
    """Why it must be left alone, if it must."""


class _Outcome(NamedTuple):
    """What a rule makes of one revision."""

    version: Version
    text: str
    changes: list[Change]
    digest: str
    """Of the changes."""
    outdates_graph: bool


Outcomes = dict[tuple[object, ...], _Outcome | str]
"""Of one rule, or why it has none, by revision and matches, so that a second plan is quick."""


@dataclass
class Plan:
    changed: list[tuple[_Stored, _Outcome]] = field(default_factory=list)
    left_alone: list[pb.LeftAlone] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def fingerprint(self) -> str:
        changes = [(stored.sent_id, outcome.digest) for stored, outcome in self.changed]
        return digest(repr(changes))[:16]

    def view(self, page: slice, number: int | None = None) -> pb.RewriteResponse:
        return pb.RewriteResponse(
            number=number,
            sentences=len(self.changed),
            words=sum(len({cell.word for cell in each.changes}) for _, each in self.changed),
            fingerprint=self.fingerprint,
            changes=[
                pb.RewrittenSentence(
                    sent_id=stored.sent_id,
                    status=stored.status,
                    text=outcome.text,
                    cells=[pb.RewrittenCell(**cell._asdict()) for cell in outcome.changes],
                )
                for stored, outcome in self.changed[page]
            ],
            left_alone=self.left_alone[:_SHOWN],
            left_alone_count=len(self.left_alone),
            notes=self.notes,
        )


def plan(
    session: Session,
    request: pb.RewriteRequest,
    rule: Rule,
    stretches: Iterable[tuple[Stretch, list[int]]],
    known: Outcomes,
) -> Plan:
    matches, gold = _matches(rule, stretches, gold=request.gold)
    everything = list(_stored(session, request.corpus, matches, request.annotator))
    keys = {each.number: (each.number, each.accepted, *matches[each.number]) for each in everything}
    new = (number for number, key in keys.items() if key not in known)
    for revision in _accepted(session, request.corpus, new):
        known[keys[revision.sentence]] = _outcome(revision, rule, matches[revision.sentence])
    result = Plan()
    for stored in everything:
        if isinstance(outcome := known[keys[stored.number]], str):
            result.left_alone.append(pb.LeftAlone(sent_id=stored.sent_id, reason=outcome))
        elif outcome.changes and stored.obstacle:
            result.left_alone.append(pb.LeftAlone(sent_id=stored.sent_id, reason=stored.obstacle))
        elif outcome.changes:
            result.changed.append((stored, outcome))
    if gold:
        result.notes.append(
            f"Gold is left out unless you ask for it. Its sentences that match: {gold:,}."
        )
    if enhanced := sum(outcome.outdates_graph for _, outcome in result.changed):
        result.notes.append(
            f"Sentences whose tree changes, but not the enhanced graph in DEPS: {enhanced:,}."
        )
    if foreign := foreign_labels(cell for _, each in result.changed for cell in each.changes):
        result.notes.append(
            f"UD does not permit {', '.join(foreign[:10])}, so a release will leave these "
            "sentences out."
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
    versions = (outcome.version for _, outcome in planned.changed)
    made = accept_all(session, corpus, versions, DONE, annotator)
    session.connection().execute(
        insert(RewrittenRow).values(corpus=corpus, rewrite=number),
        [{"sentence": sentence, "revision": revision} for sentence, revision in made.items()],
    )
    return number


def undo(session: Session, request: pb.UndoRewriteRequest) -> pb.UndoRewriteResponse:
    """A second undo tries again the sentences that the first left alone."""
    corpus, annotator = request.corpus, request.annotator
    if session.get(RewriteRow, (corpus, request.number)) is None:
        raise NotFound(f"The corpus {corpus} has no rewrite {request.number}.")
    marks = RewrittenRow.corpus == corpus, RewrittenRow.rewrite == request.number
    query = _REWRITTEN.add_columns(_MADE.conllu, _BEFORE.conllu).where(*marks, ~RewrittenRow.undone)
    found = {number: (new, old) for number, new, old in session.execute(query)}
    changers = {
        each.sentence: each.annotator or "someone"
        for each in _accepted(session, corpus, found)
        if each.conllu != found[each.sentence][0]
    }
    left_alone, versions = [], []
    for number, sent_id, _, accepted, obstacle in _stored(
        session, corpus, sorted(found), annotator
    ):
        if (
            reason := f"{changers[number]} has changed it since."
            if number in changers
            else obstacle
        ):
            left_alone.append(pb.LeftAlone(sent_id=sent_id, reason=reason))
        else:
            versions.append(Version.of(number, accepted, Sentence.from_conllu(found[number][1])))
    for some in chunks(accept_all(session, corpus, versions, DONE, annotator)):
        among = RewrittenRow.sentence.in_(some)
        session.execute(update(RewrittenRow).where(*marks, among).values(undone=True))
    return pb.UndoRewriteResponse(
        sentences=len(versions),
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


def revisions_made(session: Session, corpus: str) -> set[tuple[int, int]]:
    """The sentence and the number of each revision that a rewrite or its undo made."""
    own = _REWRITTEN.where(RewrittenRow.corpus == corpus)
    put_back = own.add_columns(RevisionRow.number).join(RevisionRow, _of_it(RevisionRow))
    put_back = put_back.where(
        RewrittenRow.undone,
        RevisionRow.number > _MADE.number,
        RevisionRow.stint.is_(None),
        RevisionRow.conllu == _BEFORE.conllu,
    )
    both = own.add_columns(_MADE.number).union_all(put_back)
    return {(sentence, number) for sentence, number in session.execute(both)}


def _outcome(revision: RevisionRow, rule: Rule, matches: Iterable[Sequence[int]]) -> _Outcome | str:
    old = Sentence.from_conllu(revision.conllu)
    try:
        new = rewritten(old, rule, matches)
    except InputError as error:
        return str(error)
    changes = changes_between(old, new)
    return _Outcome(
        Version.of(revision.sentence, revision.number, new),
        new.text or "",
        changes,
        digest(repr(changes)),
        any(each.column in ("head", "deprel") for each in changes) and new.has_enhanced_graph,
    )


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


def _accepted(session: Session, corpus: str, numbers: Iterable[int]) -> Iterator[RevisionRow]:
    query = select(RevisionRow).join(SentenceRow, IS_ACCEPTED).where(SentenceRow.corpus == corpus)
    for some in chunks(numbers):
        yield from session.scalars(query.where(SentenceRow.number.in_(some)))


def _stored(
    session: Session, corpus: str, numbers: Iterable[int], annotator: str
) -> Iterator[_Stored]:
    query = select(SentenceRow).filter_by(corpus=corpus)
    for some in chunks(numbers):
        found = session.scalars(query.where(SentenceRow.number.in_(some)))
        rows = {row.number: row for row in found}
        for each in standings(session, [rows[number] for number in some], annotator):
            if (row := each.row).status not in (CORRECTED, GOLD):
                obstacle = f"its status is now {row.status}."
            elif each.view.holders:
                obstacle = f"{each.view.holders[0]} is working on it."
            else:
                obstacle = "" if each.view.state == DONE else "it has a draft or a conflict."
            yield _Stored(row.number, row.sent_id, row.status, row.accepted, obstacle)
