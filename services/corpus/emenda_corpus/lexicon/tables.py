"""The lexicon's tables, beside that of its versions."""

from sqlalchemy.orm import Mapped

from emenda_common.tables import Blob, Table, TextKey
from emenda_corpus.tables import in_corpus


class WordListRow(Table):
    __tablename__ = "word_lists"
    __table_args__ = (in_corpus(),)

    name: Mapped[TextKey]
    place: Mapped[int]
    """The lowest is consulted first."""
    label: Mapped[str]
    content: Mapped[Blob]
    words: Mapped[int]


class RemovalRow(Table):
    """An entry that a person took out, which building from the corrections does not bring back."""

    __tablename__ = "lexicon_removals"
    __table_args__ = (in_corpus(),)

    key: Mapped[TextKey]
    """A hash of its form, lemma and tag or, to stand for its gloss alone, of all four."""
