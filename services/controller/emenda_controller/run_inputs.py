"""What a training run learns from beside its corrections, and how a worker is told."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.messages import to_struct
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2
from emenda_common.stubs.training_pb2 import TrainingInputs
from emenda_common.tables import SHARED
from emenda_controller.surroundings import Setup, Surroundings
from emenda_controller.tables import AUXILIARY, ENCODER, TEXT, RunPartRow, RunRow, SharedRow
from emenda_parser.members import member_settings
from emenda_parser.settings import TrainingSettings
from emenda_treebank.errors import InputError


class Part(NamedTuple):
    kind: str
    name: str
    content: str
    licence: str = ""


def encoders(around: Surroundings, setup: Setup) -> list[Part]:
    training, parts = setup.settings.training, []
    with around.read() as session:
        for name in dict.fromkeys(training.encoders if training.engine == "latinpipe" else ()):
            if not name.startswith("@"):
                continue
            row = session.get(SharedRow, (SHARED, name[1:]))
            if row is None or row.kind != ENCODER:
                raise InputError(
                    f"No encoder is shared as {name}. Ask an administrator, or choose another."
                )
            parts.append(Part(ENCODER, name, row.content))
    return parts


def gather(around: Surroundings, corpus: str, setup: Setup) -> list[Part]:
    """For training on the corpus's own corrections."""
    service, parts = around.services.corpus, encoders(around, setup)
    preparing = corpus_pb2.PrepareAuxiliariesRequest(corpus=corpus)
    for each in service.PrepareAuxiliaries(preparing, timeout=LONG_DEADLINE).treebanks:
        parts.append(Part(AUXILIARY, each.name, each.conllu_blob, each.licence))
    if setup.settings.training.engine == "stanza":
        exporting = corpus_pb2.ExportSentencesRequest(
            corpus=corpus, status=corpus_pb2.STATUS_UNANNOTATED, lasting=True
        )
        parts.append(
            Part(TEXT, "", service.ExportSentences(exporting, timeout=LONG_DEADLINE).conllu_blob)
        )
    return parts


def parts_of(session: Session, run: RunRow, kind: str) -> Sequence[RunPartRow]:
    rows = session.scalars(select(RunPartRow).filter_by(corpus=run.corpus, key=run.key, kind=kind))
    return sorted(rows, key=lambda row: row.name)


def members_of(run: RunRow) -> list[TrainingSettings]:
    return member_settings(TrainingSettings.model_validate(run.settings))


def for_worker(session: Session, run: RunRow) -> TrainingInputs:
    return TrainingInputs(
        corpus=run.corpus,
        data_name=run.treebank or "",
        licence=run.licence,
        snapshot_blob=run.snapshot,
        lexicon_blob=run.lexicon or "",
        base_blob=run.base or "",
        settings=to_struct(members_of(run)[run.member].model_dump(mode="json")),
        encoder_blobs={each.name: each.content for each in parts_of(session, run, ENCODER)},
        auxiliary=[
            corpus_pb2.Treebank(name=each.name, licence=each.licence, conllu_blob=each.content)
            for each in parts_of(session, run, AUXILIARY)
        ],
        text_blob=next((each.content for each in parts_of(session, run, TEXT)), ""),
    )
