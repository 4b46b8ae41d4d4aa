"""The controller's tables."""

import hashlib
from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKeyConstraint, Index
from sqlalchemy.orm import Mapped, mapped_column

from emenda_common.tables import Blob, Created, NumberKey, Table, TextKey

SAMPLING, PRE_ANNOTATING, CORRECTING = "sampling", "pre-annotating", "correcting"
TRAINING, EVALUATING, DONE, FAILED = "training", "evaluating", "done", "failed"
ROUND_STATES = (SAMPLING, PRE_ANNOTATING, CORRECTING, TRAINING, EVALUATING, DONE, FAILED)
WAITING, RUNNING = "waiting", "running"
BASELINE = "baseline"
MODEL, ENCODER = "model", "encoder"
AUXILIARY, TEXT, MEMBER = "auxiliary", "text", "member"

LOCK = "controller"
"""Every write of every controller holds this lock, and makes no call while it does."""


def _of(table: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["corpus", "label"], [f"{table}.corpus", f"{table}.label"])


class RoundRow(Table):
    __tablename__ = "rounds"
    __table_args__ = (Index(None, "state"),)

    number: Mapped[NumberKey]
    state: Mapped[str]
    entered_at: Mapped[Created]
    """When it came into its state."""
    failed_in: Mapped[str | None]
    cause: Mapped[str] = mapped_column(default="")
    seconds: Mapped[dict[str, Any]] = mapped_column(default=dict)
    file: Mapped[str]
    drawn_sentences: Mapped[int] = mapped_column(default=0)
    drawn_words: Mapped[int] = mapped_column(default=0)
    preannotated_by: Mapped[str | None]
    """A model's label."""
    corrected_sentences: Mapped[int] = mapped_column(default=0)
    corrected_words: Mapped[int] = mapped_column(default=0)
    words: Mapped[int | None]
    run: Mapped[str | None]
    rates: Mapped[dict[str, Any]] = mapped_column(default=dict)
    scores: Mapped[dict[str, Any]] = mapped_column(default=dict)


class RunRow(Table):
    """A training run, keyed by the hash of its inputs."""

    __tablename__ = "runs"
    __table_args__ = (Index(None, "state"),)

    key: Mapped[TextKey]
    state: Mapped[str]
    cause: Mapped[str] = mapped_column(default="")
    queued_at: Mapped[Created]
    snapshot: Mapped[Blob]
    lexicon: Mapped[Blob | None]
    base: Mapped[Blob | None]
    licence: Mapped[str]
    settings: Mapped[dict[str, Any]]
    attempt: Mapped[int] = mapped_column(default=1)
    interruptions: Mapped[int] = mapped_column(default=0)
    step: Mapped[int] = mapped_column(default=0)
    steps: Mapped[int] = mapped_column(default=0)
    log: Mapped[str] = mapped_column(default="")
    label: Mapped[str | None]
    """The label that the model is to get, where no round will give it one."""
    result: Mapped[Blob | None]
    description: Mapped[dict[str, Any]] = mapped_column(default=dict)
    treebank: Mapped[str | None]
    """The name of the treebank from elsewhere that it trains the corpus's base on."""
    seconds: Mapped[float] = mapped_column(default=0)
    """The time spent training, over all attempts."""
    followed_at: Mapped[datetime | None]
    member: Mapped[int] = mapped_column(default=0)
    """Which of an ensemble's members is being trained, from 0."""
    passing: Mapped[bool] = mapped_column(default=False)
    """Whether its model serves one purpose and is then let go. Other runs go before it."""

    @property
    def worker_key(self) -> str:
        """Names the run's files and Jobs. A corpus restored under a new name keeps only `key`."""
        member = f" {self.member}" if self.member else ""
        return hashlib.sha256(f"{self.corpus} {self.key}{member}".encode()).hexdigest()


class RunPartRow(Table):
    """A further input of a training run, or the model of one of its members."""

    __tablename__ = "run_parts"

    key: Mapped[TextKey]
    kind: Mapped[TextKey]
    name: Mapped[TextKey]
    licence: Mapped[str] = mapped_column(default="")
    content: Mapped[Blob]


class ModelRow(Table):
    __tablename__ = "models"

    label: Mapped[TextKey]
    kind: Mapped[str]
    base: Mapped[bool] = mapped_column(default=False)
    content: Mapped[Blob]
    description: Mapped[dict[str, Any]]
    created_at: Mapped[Created]
    chosen_at: Mapped[Created]
    """When it was last asked for. The corpus uses the model of its own that was chosen last."""

    @property
    def name(self) -> str:
        return model_name(self.corpus, self.label)


class SharedRow(Table):
    """A model or an encoder that every corpus may use."""

    __tablename__ = "shared"

    label: Mapped[TextKey]
    kind: Mapped[str]
    content: Mapped[Blob]
    description: Mapped[dict[str, Any]]


class PublicationRow(Table):
    """A model that anyone may use. `corpus` is empty, so no restore publishes a copy of it."""

    __tablename__ = "publications"

    name: Mapped[TextKey]


class EvaluationRow(Table):
    """Never changed or deleted."""

    __tablename__ = "evaluations"
    __table_args__ = (_of("models"),)

    label: Mapped[TextKey]
    number: Mapped[NumberKey]
    created_at: Mapped[datetime]
    gold: Mapped[Blob]
    lexicon: Mapped[Blob | None]
    withheld: Mapped[int] = mapped_column(default=0)
    """How many of gold's forms the lexicon was not asked about."""
    software: Mapped[str]
    predictions: Mapped[Blob]
    scores: Mapped[dict[str, Any]]
    change: Mapped[str]
    best: Mapped[dict[str, Any]]
    """Each metric's best F1 since gold last changed or a drop was accepted."""

    @property
    def regression(self) -> float:
        return float(max(best - self.scores[metric]["f1"] for metric, best in self.best.items()))


class AnnotationRow(Table):
    """A whole corpus's predictions by one model."""

    __tablename__ = "annotations"
    __table_args__ = (_of("models"),)

    label: Mapped[TextKey]
    state: Mapped[str]
    cause: Mapped[str]
    queued_at: Mapped[datetime]
    lexicon: Mapped[Blob | None]
    keep: Mapped[bool]


class ShardRow(Table):
    __tablename__ = "shards"
    __table_args__ = (_of("annotations"),)

    label: Mapped[TextKey]
    first: Mapped[NumberKey]
    last: Mapped[int]
    predictions: Mapped[Blob | None]


class InterimRow(Table):
    """A training during a round's correcting, for the sentences that are still waiting."""

    __tablename__ = "interims"

    round: Mapped[NumberKey]
    words: Mapped[NumberKey]
    """The batch's corrected words by then."""
    run: Mapped[str]
    replaced: Mapped[str | None]
    """The IDs of the sentences that it pre-annotated, a line each. None until it has ended."""


class ValidationRow(Table):
    """A cross-validation of the corrections as they stood when it was asked for."""

    __tablename__ = "validations"

    number: Mapped[NumberKey]
    state: Mapped[str]
    cause: Mapped[str] = mapped_column(default="")
    queued_at: Mapped[Created]
    snapshot: Mapped[Blob]
    folds: Mapped[int]
    run: Mapped[str | None]
    """The training for the first fold that is not parsed yet."""


class FoldRow(Table):
    """A fold, parsed by a model that learned from the others."""

    __tablename__ = "folds"

    validation: Mapped[NumberKey]
    number: Mapped[NumberKey]
    predictions: Mapped[Blob]
    confidence: Mapped[Blob]


class ChoreRow(Table):
    """The last run of a recurring job. It belongs to no corpus, so `corpus` is empty."""

    __tablename__ = "chores"

    chore: Mapped[TextKey]
    ended_at: Mapped[datetime]
    failures: Mapped[int]
    succeeded_at: Mapped[datetime | None]


def model_name(corpus: str, label: str | int | None) -> str:
    return "" if label is None else f"{corpus}@{label}"
