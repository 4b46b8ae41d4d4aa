"""The HTTP API for a corpus's members and audit log, and for what all corpora share."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict
from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2, corpus_pb2
from emenda_common.vocabulary import Role
from emenda_treebank.errors import InputError
from emenda_web import accounts, audit
from emenda_web.backend import Back, Backend, Corpus, Uploads, only
from emenda_web.credentials import group_holder
from emenda_web.tables import LOCK, MemberRow, UserRow

router = APIRouter(tags=["teams"])
_Name = Annotated[str, Query(max_length=300)]


@router.get("/corpora/{corpus}/members")
def list_members(back: Back, corpus: Corpus) -> dict[str, Any]:
    back.services.corpus.GetSetup(corpus_pb2.GetSetupRequest(corpus=corpus))
    query = select(MemberRow, UserRow).outerjoin(UserRow, UserRow.id == MemberRow.holder)
    with back.database.read() as session:
        rows = session.execute(query.where(MemberRow.corpus == corpus)).all()
    ours = group_holder(back.provider.issuer, "") if back.provider else None
    members = [
        {"user": user.name, "group": None, "role": member.role, "disabled": user.disabled}
        if user
        else {"user": None, "group": member.holder.partition(" ")[2], "role": member.role}
        for member, user in rows
        if user or (ours and member.holder.startswith(ours))
    ]
    return {"members": sorted(members, key=lambda each: each["user"] or each["group"])}


@router.put("/corpora/{corpus}/members")
def set_member(
    back: Back, corpus: Corpus, role: Role, user: _Name = "", group: _Name = ""
) -> dict[str, Any]:
    """Gives a role to a `user`, or to a `group` of the provider's."""
    back.services.corpus.GetSetup(corpus_pb2.GetSetupRequest(corpus=corpus))
    with back.database.write(LOCK) as session:
        session.merge(
            MemberRow(corpus=corpus, holder=_holder(back, session, user, group), role=role)
        )
    return {}


@router.delete("/corpora/{corpus}/members")
def remove_member(
    back: Back, corpus: Corpus, user: _Name = "", group: _Name = ""
) -> dict[str, Any]:
    with back.database.write(LOCK) as session:
        holder = _holder(back, session, user, group)
        session.execute(delete(MemberRow).filter_by(corpus=corpus, holder=holder))
    return {}


@router.get("/corpora/{corpus}/audit")
def list_corpus_audit(
    back: Back, corpus: Corpus, offset: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> dict[str, Any]:
    """A hundred entries, the latest first."""
    return {"entries": audit.entries(back.database, corpus, offset)}


@router.get("/usage")
def get_usage(back: Back) -> dict[str, Any]:
    """Each corpus's storage and training time."""
    corpus, controller = back.services.corpus, back.services.controller
    storage = corpus.MeasureStorage(corpus_pb2.MeasureStorageRequest(), timeout=LONG_DEADLINE)
    training = controller.MeasureTraining(controller_pb2.MeasureTrainingRequest())
    return {
        "corpora": [
            {
                "name": each.name,
                "record_bytes": storage.record_bytes[each.name],
                "blob_bytes": storage.blob_bytes[each.name],
                "training_runs": training.runs[each.name],
                "training_seconds": round(training.seconds[each.name], 1),
            }
            for each in corpus.ListCorpora(corpus_pb2.ListCorporaRequest()).corpora
        ]
    }


@router.get("/shared")
def list_shared(back: Back) -> dict[str, Any]:
    return to_plain(back.services.controller.ListShared(controller_pb2.ListSharedRequest()))


@router.post("/shared/{label}")
def share_file(back: Back, label: str, files: Uploads, encoder: bool = False) -> dict[str, Any]:
    """Offers a model file, or the zip of an `encoder`'s folder, to every corpus as `@label`."""
    request = controller_pb2.ShareRequest(label=label, file=only(files), encoder=encoder)
    return to_plain(back.services.controller.Share(request, timeout=LONG_DEADLINE).shared)


@router.put("/shared/{label}")
def share_model(back: Back, label: str, model: str) -> dict[str, Any]:
    """Offers one corpus's model to every corpus as `@label`."""
    request = controller_pb2.ShareRequest(label=label, model=model)
    return to_plain(back.services.controller.Share(request).shared)


@router.delete("/shared/{label}")
def unshare(back: Back, label: str) -> dict[str, Any]:
    return to_plain(back.services.controller.Unshare(controller_pb2.UnshareRequest(label=label)))


def _holder(back: Backend, session: Session, user: str, group: str) -> str:
    if bool(user.strip()) == bool(group.strip()):
        raise InputError("Name either a user or a group.")
    if user.strip():
        return accounts.find_user(session, user).id
    if back.provider is None:
        raise Conflict("Groups come from a sign-in provider, and this installation has none.")
    return group_holder(back.provider.issuer, group.strip())
