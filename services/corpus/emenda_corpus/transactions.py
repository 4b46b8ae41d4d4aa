"""How a call reaches one corpus's records."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from emenda_common.database import Database
from emenda_corpus.corpora import find_corpus, lock_of


@contextmanager
def open_corpus(database: Database, corpus: str, *, write: bool = False) -> Iterator[Session]:
    """A transaction on a corpus that exists. One that may `write` holds the corpus's lock."""
    with database.write(lock_of(corpus)) if write else database.read() as session:
        find_corpus(session, corpus)
        yield session
