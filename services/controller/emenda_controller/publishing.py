"""Processing people's texts with a model, and the models that anyone may do that with."""

from sqlalchemy import delete, select

from emenda_common.errors import NotFound
from emenda_common.messages import to_struct, to_timestamp
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs.inference_pb2 import Processing, ProcessRequest
from emenda_controller.models import find_model
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import PublicationRow


def publish(around: Surroundings, name: str, *, published: bool) -> None:
    with around.write() as session:
        find_model(session, name)
        if published:
            session.merge(PublicationRow(corpus="", name=name))
        else:
            session.execute(delete(PublicationRow).filter_by(name=name))


def published(around: Surroundings) -> list[pb.Model]:
    with around.read() as session:
        rows = [
            find_model(session, name) for name in session.scalars(select(PublicationRow.name)).all()
        ]
    return [
        pb.Model(
            name=row.name,
            corpus=row.corpus,
            kind=row.kind,
            created_at=to_timestamp(row.created_at),
            description=to_struct(row.description),
            published=True,
        )
        for row in rows
    ]


def process(around: Surroundings, name: str, processing: Processing, *, publicly: bool) -> str:
    """What was published is the model, and not the lexicon that its corpus has since."""
    with around.read() as session:
        if publicly and not session.get(PublicationRow, ("", name)):
            raise NotFound(f"No model is published as {name!r}.")
        model = find_model(session, name)
    setup = around.setup(model.corpus)
    request = ProcessRequest(
        processing=processing,
        model_blob=model.content,
        lexicon_blob="" if publicly else setup.lexicon_blob,
        text=to_struct(setup.settings.text.model_dump(mode="json")),
    )
    return around.services.inference.Process(request, timeout=LONG_DEADLINE).result_blob
