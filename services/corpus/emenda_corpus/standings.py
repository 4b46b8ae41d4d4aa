"""How sentences stand for one annotator, worked out without reading their text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.stubs import workbench_pb2 as pb
from emenda_common.tables import now
from emenda_corpus.readings import READERS
from emenda_corpus.revisions import in_line, is_blind
from emenda_corpus.tables import (
    CONFLICT,
    DONE,
    DRAFT,
    GONE,
    MORPHOLOGY,
    NEEDING_WORK,
    ClaimRow,
    DrawnRow,
    FlagRow,
    RevisionRow,
    SentenceRow,
)

WAITING, CHANGED, READ, DISPUTED = "waiting", "changed", "read", "disputed"
_FACTS = (
    RevisionRow.sentence,
    RevisionRow.number,
    RevisionRow.kind,
    RevisionRow.annotator,
    RevisionRow.aside,
    RevisionRow.stint,
)


@dataclass(frozen=True)
class Standing:
    row: SentenceRow
    view: pb.Standing
    room: bool
    """Whether it can be given to the annotator without a collision."""
    begun_by_another: bool


def standings(
    session: Session, rows: Sequence[SentenceRow], annotator: str, *, adjudicating: bool = False
) -> list[Standing]:
    if not rows:
        return []
    corpus, numbers = rows[0].corpus, [row.number for row in rows]

    def of(table: Any, *columns: Any) -> dict[int, list[Any]]:
        query = select(*columns or table.__table__.columns)
        found = defaultdict(list)
        for each in session.execute(
            query.where(table.corpus == corpus, table.sentence.in_(numbers))
        ):
            found[each.sentence].append(each)
        return found

    session.flush()
    revisions, claims, flags = of(RevisionRow, *_FACTS), of(ClaimRow), of(FlagRow)
    drawn = of(DrawnRow, DrawnRow.sentence, DrawnRow.twice, DrawnRow.readings)
    result, moment = [], now()
    for row in rows:
        twice = any(is_blind(row.status, each.twice) for each in drawn[row.number])
        readings = drawn[row.number][0].readings if twice else 0
        reader = annotator if twice and not adjudicating else None
        line = [each for each in revisions[row.number] if in_line(each, reader)]
        line.sort(key=lambda each: each.number)
        own = next((each for each in claims[row.number] if each.annotator == annotator), None)
        others = [each for each in claims[row.number] if each is not own]
        holders = [
            each.annotator for each in others if each.held_until and each.held_until > moment
        ]
        if own and own.pending == CONFLICT:
            state = CONFLICT
        elif readings >= READERS or (readings and adjudicating):
            state = DISPUTED
        else:
            state = _state(row.status, line, blind=twice)
        view = pb.Standing(
            sent_id=row.sent_id,
            state=state,
            flagged=bool(flags[row.number]),
            skipped=bool(own and own.skipped),
            twice=twice,
            holders=sorted(holders),
            revision=line[-1].number,
            stint=line[-1].stint or "" if line[-1].annotator == annotator else "",
        )
        room = len(holders) + readings < READERS if reader is not None else not holders
        begun = reader is None and any(each.pending == DRAFT for each in others)
        result.append(Standing(row, view, room, begun))
    return result


def standing(session: Session, row: SentenceRow, request: Any) -> pb.Standing:
    return standings(session, [row], request.annotator, adjudicating=request.adjudicating)[0].view


def _state(status: str, line: Sequence[Any], *, blind: bool) -> str:
    kinds = [each.kind for each in line]
    if status in GONE:
        return status
    if kinds[-1] == DONE:
        return READ if blind else DONE
    if status not in NEEDING_WORK:
        return CHANGED
    # A draft made by a split or a new transcription follows an import, and begins the work anew.
    since = kinds[max(n for n, kind in enumerate(kinds) if n == 0 or kind not in _UNDER_WAY) :]
    return MORPHOLOGY if MORPHOLOGY in since else DRAFT if DRAFT in since else WAITING


_UNDER_WAY = (DRAFT, MORPHOLOGY)
