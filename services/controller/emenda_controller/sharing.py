"""What administrators offer to every corpus."""

from emenda_common.errors import Conflict, NotFound
from emenda_common.messages import to_plain, to_struct
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs.inference_pb2 import DescribeEncoderRequest
from emenda_common.tables import SHARED
from emenda_controller import models
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import ENCODER, MODEL, SharedRow
from emenda_parser.settings import is_encoder_name
from emenda_treebank.errors import InputError


def share(around: Surroundings, request: pb.ShareRequest) -> SharedRow:
    if not is_encoder_name(f"@{request.label}"):
        raise InputError("Name it with plain letters, digits, dots, hyphens and underscores.")
    if request.encoder:
        asking = DescribeEncoderRequest(
            encoder_blob=request.file.content_blob, name=request.file.name
        )
        description = to_plain(
            around.services.inference.DescribeEncoder(asking, timeout=LONG_DEADLINE).description
        )
        with around.blobs.open(request.file.content_blob) as file:
            content = around.blobs.put(file)
    else:
        _, description, content = models.source_of(around, request)
    with around.write() as session:
        if (row := session.get(SharedRow, (SHARED, request.label))) is None:
            row = SharedRow(
                corpus=SHARED,
                label=request.label,
                kind=ENCODER if request.encoder else MODEL,
                content=content,
                description=description,
            )
            session.add(row)
        elif row.content != content:
            raise Conflict(f"Something else is shared as @{request.label}. Withdraw it first.")
    return row


def unshare(around: Surroundings, label: str) -> None:
    with around.write() as session:
        if (row := session.get(SharedRow, (SHARED, label))) is None:
            raise NotFound(f"Nothing is shared as @{label}.")
        session.delete(row)


def view(row: SharedRow) -> pb.Shared:
    return pb.Shared(name=f"@{row.label}", kind=row.kind, description=to_struct(row.description))
