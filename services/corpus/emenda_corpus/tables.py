"""The corpus service's tables."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKeyConstraint, Index
from sqlalchemy.orm import Mapped, mapped_column

from emenda_common.tables import Blob, Created, NumberKey, Table, TextKey

UNANNOTATED, CORRECTED, GOLD = "unannotated", "corrected", "gold"
RESERVED, REVIEW, EXCLUDED, RETIRED = "reserved", "review", "excluded", "retired"
IN_POOL, IN_GOLD, GONE = (UNANNOTATED, CORRECTED, REVIEW), (GOLD, RESERVED), (EXCLUDED, RETIRED)
NEEDING_WORK = (UNANNOTATED, RESERVED, REVIEW)
IMPORTED, DRAFT, MORPHOLOGY, DONE = "imported", "draft", "morphology", "done"
PREDICTED, CONFLICT, TRANSCRIPTION = "predicted", "conflict", "transcription"


def in_corpus() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["corpus"], ["corpora.corpus"])


def belongs_to(table: str, column: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["corpus", column], [f"{table}.corpus", f"{table}.number"])


class CorpusRow(Table):
    __tablename__ = "corpora"

    settings: Mapped[dict[str, Any]]
    """Only those that were chosen, so that the rest follow the defaults."""
    created_at: Mapped[Created]


class LexiconRow(Table):
    """One version of a corpus's lexicon."""

    __tablename__ = "lexicons"
    __table_args__ = (in_corpus(),)

    number: Mapped[NumberKey]
    content: Mapped[Blob]
    entries: Mapped[int]
    created_at: Mapped[Created]
    record: Mapped[dict[str, Any] | None]
    """Who made it, how, and what changed: those fields of a `LexiconVersion`."""


class AuxiliaryRow(Table):
    """Another treebank that the corpus's models learn from."""

    __tablename__ = "auxiliaries"
    __table_args__ = (in_corpus(),)

    name: Mapped[TextKey]
    licence: Mapped[str] = mapped_column(default="")
    content: Mapped[Blob]
    sentences: Mapped[int]
    words: Mapped[int]
    rules: Mapped[str] = mapped_column(default="")


class FileRow(Table):
    """An imported file."""

    __tablename__ = "files"
    __table_args__ = (in_corpus(),)

    number: Mapped[NumberKey]
    name: Mapped[str]
    continues: Mapped[int | None]
    """The file of which this is a later version."""
    digest: Mapped[str | None]
    """Of raw text, which other settings would split into other sentences."""
    splitter: Mapped[Blob | None]
    """What raw text was split with, and so its later versions are."""
    created_at: Mapped[Created]


class SentenceRow(Table):
    __tablename__ = "sentences"
    __table_args__ = (
        belongs_to("files", "file"),
        Index(None, "corpus", "sent_id", unique=True),
        Index(None, "corpus", "origin"),
        Index(None, "corpus", "fingerprint", "status"),
        Index(None, "corpus", "file"),
        Index(None, "corpus", "status", "words"),
        Index(None, "corpus", "place", "part"),
    )

    number: Mapped[NumberKey]
    place: Mapped[int]
    """In the order of import. A sentence made or added later takes its neighbour's place."""
    part: Mapped[int] = mapped_column(default=0)
    """The order within a place."""
    file: Mapped[int]
    sent_id: Mapped[str]
    written_id: Mapped[str]
    """The ID that its file gave it or, if none, its place there. It can differ from `sent_id`."""
    fingerprint: Mapped[str]
    """A hash of its characters, whatever their annotation and tokenisation."""
    origin: Mapped[str]
    """A hash of `written_id` and `fingerprint`, by which a second upload is recognised."""
    status: Mapped[str]
    words: Mapped[int]
    length: Mapped[int]
    """Words that are not punctuation."""
    accepted: Mapped[int]
    """The revision that is exported and trained on."""
    former_status: Mapped[str | None]
    """Before it was excluded or retired."""
    successors: Mapped[str | None]
    """The IDs of the sentences that it was split or merged into, a line each."""


IN_ORDER = (SentenceRow.place, SentenceRow.part)
FEW_IN_ORDER = (SentenceRow.place + 0, SentenceRow.part)
"""For a batch or a queue. Offered the index, SQLite would walk through the whole corpus."""


class RevisionRow(Table):
    """Never changed or deleted."""

    __tablename__ = "revisions"
    __table_args__ = (belongs_to("sentences", "sentence"),)

    sentence: Mapped[NumberKey]
    number: Mapped[NumberKey]
    kind: Mapped[str]
    conllu: Mapped[str]
    annotator: Mapped[str]
    based_on: Mapped[int | None]
    created_at: Mapped[Created]
    aside: Mapped[bool] = mapped_column(default=False)
    """Outside the sentence's line of work: a blind reading, a conflict or a transcription."""
    pinned: Mapped[str | None]
    """The cells that a person has set, with spaces between. If unknown, all that have a value."""
    stint: Mapped[str | None]
    seconds: Mapped[float] = mapped_column(default=0)


class StintRow(Table):
    """One spell of work on a sentence, in one editor."""

    __tablename__ = "stints"
    __table_args__ = (belongs_to("sentences", "sentence"),)

    sentence: Mapped[NumberKey]
    key: Mapped[TextKey]
    annotator: Mapped[str]
    sequence: Mapped[int]
    """Of its last save."""
    seconds: Mapped[float]


class ClaimRow(Table):
    """Where one annotator stands with a sentence that they were given or have opened."""

    __tablename__ = "claims"
    __table_args__ = (
        belongs_to("sentences", "sentence"),
        Index(None, "corpus", "annotator", "held_until"),
    )

    sentence: Mapped[NumberKey]
    annotator: Mapped[TextKey]
    held_until: Mapped[datetime | None]
    skipped: Mapped[bool] = mapped_column(default=False)
    pending: Mapped[str | None]
    """`DRAFT` or `CONFLICT`, while the annotator has work on it that is not settled."""


class NoteRow(Table):
    __tablename__ = "notes"
    __table_args__ = (belongs_to("sentences", "sentence"),)

    sentence: Mapped[NumberKey]
    key: Mapped[TextKey]
    author: Mapped[str]
    text: Mapped[str]
    created_at: Mapped[Created]


class FlagRow(Table):
    """A sentence that is flagged for discussion."""

    __tablename__ = "flags"
    __table_args__ = (belongs_to("sentences", "sentence"),)

    sentence: Mapped[NumberKey]


class BatchRow(Table):
    __tablename__ = "batches"
    __table_args__ = (in_corpus(),)

    number: Mapped[NumberKey]
    """Its round's."""
    created_at: Mapped[Created]
    preannotation: Mapped[Blob | None]
    confidence: Mapped[Blob | None]
    closed_at: Mapped[datetime | None]
    """The columns below are frozen at this time."""
    corrected_sentences: Mapped[int] = mapped_column(default=0)
    corrected_words: Mapped[int] = mapped_column(default=0)
    shown: Mapped[Blob | None]
    corrections: Mapped[Blob | None]
    snapshot: Mapped[Blob | None]
    snapshot_words: Mapped[int] = mapped_column(default=0)


class DrawnRow(Table):
    """A sentence in a batch. The key stops a second draw."""

    __tablename__ = "drawn"
    __table_args__ = (
        belongs_to("sentences", "sentence"),
        belongs_to("batches", "batch"),
        Index(None, "corpus", "batch"),
    )

    sentence: Mapped[NumberKey]
    batch: Mapped[int]
    shown: Mapped[str | None]
    """The pre-annotation that the annotator saw."""
    twice: Mapped[bool] = mapped_column(default=False)
    """Whether two people annotate it, blind."""
    readings: Mapped[int] = mapped_column(default=0)
    """How many of them have finished."""
    chosen: Mapped[bool] = mapped_column(default=False)
    """Whether a strategy picked it. If not, it was drawn at random."""
    unseen: Mapped[bool] = mapped_column(default=False)
    """Whether it is pre-annotated, and nobody has opened or exported it since."""
