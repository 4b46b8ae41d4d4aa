"""Gives many sentences a new accepted revision each, in a few statements."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.orm import Session

from emenda_common.tables import now
from emenda_corpus.arrivals import sizes
from emenda_corpus.chunking import chunks
from emenda_corpus.tables import RevisionRow, SentenceRow
from emenda_treebank.sentence import Sentence


class Version(NamedTuple):
    """A sentence's new annotation. Its words and letters are those of the revision before."""

    sentence: int
    based_on: int
    conllu: str
    length: int

    @classmethod
    def of(cls, number: int, based_on: int, sentence: Sentence) -> "Version":
        return cls(number, based_on, sentence.to_conllu(), sizes(sentence)[1])


def accept_all(
    session: Session, corpus: str, versions: Iterable[Version], kind: str, annotator: str
) -> dict[int, int]:
    """Returns each sentence's new revision. No status changes, and no row that is loaded."""
    shared = {"corpus": corpus, "kind": kind, "annotator": annotator, "created_at": now()}
    following = select(RevisionRow.sentence, func.max(RevisionRow.number) + 1)
    following = following.filter_by(corpus=corpus).group_by(RevisionRow.sentence)
    accepting = update(SentenceRow).filter_by(corpus=corpus, number=bindparam("sentence"))
    connection, made = session.connection(), dict[int, int]()
    for chunk in chunks(versions):
        among = RevisionRow.sentence.in_([each.sentence for each in chunk])
        made.update(connection.execute(following.where(among)).tuples().all())
        connection.execute(
            insert(RevisionRow),
            [
                shared | {"sentence": n, "number": made[n], "based_on": based_on, "conllu": conllu}
                for n, based_on, conllu, _ in chunk
            ],
        )
        connection.execute(
            accepting,
            [{"sentence": n, "accepted": made[n], "length": length} for n, *_, length in chunk],
        )
    return made
