"""A corpus's models: its own, its baselines and its base."""

import re
from pathlib import PurePath
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from emenda_common.blobs import digest_of
from emenda_common.errors import NotFound
from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs.inference_pb2 import DescribeModelRequest
from emenda_common.tables import SHARED, now
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import BASELINE, MODEL, ModelRow, RoundRow, RunRow, SharedRow


def find_model(session: Session, name: str) -> ModelRow:
    corpus, _, label = name.partition("@")
    if (model := session.get(ModelRow, (corpus, label))) is None:
        raise NotFound(f"There is no model {name!r}. `emenda model list` shows those there are.")
    return model


def base_model(session: Session, corpus: str) -> ModelRow | None:
    return session.scalar(select(ModelRow).filter_by(corpus=corpus, base=True))


def current_model(session: Session, corpus: str) -> ModelRow | None:
    """The corpus's latest model of its own, or else its base."""
    own = select(ModelRow).where(ModelRow.corpus == corpus, ModelRow.kind != BASELINE)
    latest = session.scalar(own.order_by(ModelRow.chosen_at.desc()).limit(1))
    return latest or base_model(session, corpus)


def adviser(session: Session, corpus: str, number: int) -> ModelRow | None:
    """A round's own model if it has one: another's advice would differ from what is on screen."""
    row = session.get(RoundRow, (corpus, number))
    if row and row.preannotated_by:
        return session.get(ModelRow, (corpus, row.preannotated_by))
    return current_model(session, corpus)


def started_with_model(session: Session, corpus: str) -> bool:
    """Whether there is a model that the rounds did not have to make."""
    given = select(ModelRow).where(
        ModelRow.corpus == corpus, ModelRow.base | (ModelRow.kind == "trained")
    )
    return session.scalar(given.limit(1)) is not None


def clear_base(session: Session, corpus: str) -> None:
    session.execute(update(ModelRow).filter_by(corpus=corpus).values(base=False))


def make_base(session: Session, model: ModelRow) -> None:
    clear_base(session, model.corpus)
    model.base = True


def label_from(origin: str) -> str:
    return "from-" + re.sub(r"[^\w.-]+", "-", origin).strip("-")[:60]


def register(session: Session, run: RunRow, label: str, kind: str) -> ModelRow:
    """Make a finished run's result a model of its corpus."""
    if model := session.get(ModelRow, (run.corpus, label)):
        model.chosen_at = now()
    else:
        model = ModelRow(
            corpus=run.corpus,
            label=label,
            kind=kind,
            content=run.result,
            description=run.description,
        )
        session.add(model)
    return model


def describe(around: Surroundings, blob: str, name: str) -> dict[str, Any]:
    request = DescribeModelRequest(model_blob=blob, name=name)
    return to_plain(
        around.services.inference.DescribeModel(request, timeout=LONG_DEADLINE).description
    )


def source_of(
    around: Surroundings, request: pb.AddModelRequest | pb.ShareRequest
) -> tuple[str, dict[str, Any], str]:
    """The name, description and lasting blob of a model that is uploaded, shared or a corpus's."""
    if request.HasField("file"):
        description = describe(around, request.file.content_blob, request.file.name)
        with around.blobs.open(request.file.content_blob) as file:
            return PurePath(request.file.name).stem, description, around.blobs.put(file)
    with around.read() as session:
        shared = session.get(SharedRow, (SHARED, request.model[1:]))
        if shared and shared.kind == MODEL and request.model.startswith("@"):
            return shared.label, shared.description, shared.content
        source = find_model(session, request.model)
    return source.name, source.description, source.content


def add_model(around: Surroundings, request: pb.AddModelRequest) -> ModelRow:
    """Copy a model into a corpus, so that the corpus does not depend on where it came from."""
    around.setup(request.corpus)
    origin, description, content = source_of(around, request)
    with around.write() as session:
        same = select(ModelRow).filter_by(corpus=request.corpus, content=content)
        if (model := session.scalar(same.limit(1))) is None:
            label = label_from(origin)
            if session.get(ModelRow, (request.corpus, label)):
                label += f"-{digest_of(content)[:8]}"
            model = ModelRow(
                corpus=request.corpus,
                label=label,
                kind=BASELINE,
                content=content,
                description=description,
            )
            session.add(model)
        if request.base:
            make_base(session, model)
    return model
