"""How far a corpus's people have come: what waits, the time spent, and how well they agree."""

from itertools import groupby

from sqlalchemy import and_, distinct, func, select
from sqlalchemy.orm import Session

from emenda_common.stubs import workbench_pb2 as pb
from emenda_corpus import queues, readings
from emenda_corpus.tables import RESERVED, DrawnRow, RevisionRow, SentenceRow, StintRow
from emenda_treebank.agreement import agreement
from emenda_treebank.sentence import Sentence

_EFFORT = (func.count(distinct(StintRow.sentence)), func.sum(StintRow.seconds))


def progress(session: Session, corpus: str, annotator: str) -> pb.GetProgressResponse:
    report = pb.GetProgressResponse()
    for name in queues.NAMES:
        query = queues.members(session, corpus, name, annotator)
        if name == queues.GOLD_QUEUE:
            query = query.where(SentenceRow.status == RESERVED)
        if size := queues.size_of(session, query):
            report.queues[name] = size
    people = select(StintRow.annotator, *_EFFORT).filter_by(corpus=corpus)
    for name, sentences, seconds in session.execute(people.group_by(StintRow.annotator)):
        report.annotators[name].CopyFrom(pb.Effort(sentences=sentences, seconds=seconds))
    for number, effort in effort_by_round(session, corpus).items():
        report.rounds[number].CopyFrom(effort)
    pairs = _read_twice(session, corpus)
    report.read_twice = len(pairs)
    report.agreement.update(agreement(pairs))
    return report


def effort_by_round(session: Session, corpus: str) -> dict[int, pb.Effort]:
    drawn = and_(DrawnRow.corpus == StintRow.corpus, DrawnRow.sentence == StintRow.sentence)
    rounds = select(DrawnRow.batch, *_EFFORT).join(StintRow, drawn).where(StintRow.corpus == corpus)
    return {
        number: pb.Effort(sentences=sentences, seconds=seconds)
        for number, sentences, seconds in session.execute(rounds.group_by(DrawnRow.batch))
    }


def _read_twice(session: Session, corpus: str) -> list[tuple[Sentence, Sentence]]:
    read = select(DrawnRow.sentence).filter_by(corpus=corpus, readings=readings.READERS)
    query = select(RevisionRow).filter_by(corpus=corpus, aside=True)
    query = query.where(RevisionRow.sentence.in_(read))
    revisions = session.scalars(query.order_by(RevisionRow.sentence, RevisionRow.number))
    pairs = []
    for _, own in groupby(revisions, lambda each: each.sentence):
        # By name, so that each person is the same side of the table in every sentence.
        done = sorted(readings.finished(list(own)), key=lambda each: each.annotator)
        if len(done) == readings.READERS:
            pairs.append(
                (Sentence.from_conllu(done[0].conllu), Sentence.from_conllu(done[1].conllu))
            )
    return pairs
