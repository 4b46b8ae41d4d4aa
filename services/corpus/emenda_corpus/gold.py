"""Sets sentences aside as gold, and knows their text."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus import batches
from emenda_corpus.arrivals import digest
from emenda_corpus.revisions import add_revision
from emenda_corpus.tables import IN_GOLD, PREDICTED, RESERVED, RevisionRow, SentenceRow
from emenda_treebank.sentence import Sentence


def reserve(
    session: Session, request: pb.ReserveGoldRequest, predicted: Sequence[Sentence]
) -> None:
    batches.require_undrawn(session, request.corpus, request.sentences)
    by_id = {each.sent_id: each for each in predicted}
    for number in request.sentences:
        row = session.get_one(SentenceRow, (request.corpus, number))
        row.status = RESERVED
        if sentence := by_id.get(row.sent_id):
            add_revision(session, row, sentence, PREDICTED, request.model, None)


def fingerprints(session: Session, corpus: str) -> set[str]:
    """Of every text that gold has had, before a respelling, a split or a merge too."""
    is_gold = SentenceRow.status.in_(IN_GOLD) | SentenceRow.former_status.in_(IN_GOLD)
    texts = (
        select(RevisionRow.conllu).join(SentenceRow).where(SentenceRow.corpus == corpus, is_gold)
    )
    return {digest(Sentence.from_conllu(each).characters) for each in session.scalars(texts)}
