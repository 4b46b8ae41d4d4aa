"""The record of who changed or took what, and of what was refused."""

import logging
import secrets
from collections.abc import Mapping
from typing import Any

from fastapi import Request
from sqlalchemy import select

from emenda_common.access import Actor, Rank, corpus_of
from emenda_common.database import Database
from emenda_common.errors import Unavailable
from emenda_common.tables import SHARED
from emenda_web.tables import AuditRow

PAGE = 100
_MAX_PARAMETERS = 200
_log = logging.getLogger("emenda.web")
_DOWNLOADS = {
    *("export_sentences", "export_batch", "export_lexicon", "export_with_predictions"),
    *("export_model", "export_release", "export_hits", "get_report", "backup"),
}
# These change nothing, or a sentence's own history is their record.
_EDITING = {
    *("take_sentences", "save_sentence", "mark_sentence", "check_sentence", "get_advice"),
    *("retokenise_sentence", "udpipe_models", "udpipe_process"),
}


def remark(request: Request, **details: Any) -> None:
    """Add to a request's entry, and have it recorded whatever its route."""
    request.state.audited = getattr(request.state, "audited", {}) | details


def is_due(request: Request, route: str, actor: Actor | None, status: int) -> bool:
    if hasattr(request.state, "audited"):
        return True
    changes = request.method not in ("GET", "HEAD") and route not in _EDITING
    return (
        actor is not None and route != "none" and (changes or route in _DOWNLOADS or status == 403)
    )


def record(
    database: Database, request: Request, route: str, actor: Actor | None, status: int
) -> None:
    """What is done cannot be undone for want of an entry, so that goes to the log instead."""
    path = dict(request.path_params)
    corpus = path.get("corpus") or corpus_of(path.get("name", ""))
    query = {key: value for key, value in request.query_params.items() if actor and key != "token"}
    remarks = dict(getattr(request.state, "audited", {}))
    name = remarks.pop("actor", actor.name if actor else "")
    details = dict(list(query.items())[-_MAX_PARAMETERS:]) | path | remarks
    # A corpus's managers read its entries, so an outsider's go only to the administrators.
    inside = actor and actor.rank_in(corpus) >= Rank.VIEWER and status not in (400, 404)
    if corpus and inside:
        details.pop("corpus", None)
    row = AuditRow(
        corpus=corpus if corpus and inside else SHARED,
        key=secrets.token_hex(16),
        actor=name,
        action=route,
        details={key[:100]: _short(value) for key, value in details.items()},
        status=status,
    )
    try:
        with database.write("audit") as session:
            session.add(row)
    except Unavailable as error:
        facts = {"actor": name, "route": route, "status": status, "cause": error}
        _log.error("cannot write to the audit log", extra=facts)


def _short(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key)[:100]: _short(inner) for key, inner in list(value.items())[:50]}
    return value if isinstance(value, bool | int | float | None) else str(value)[:300]


def entries(database: Database, corpus: str | None, offset: int) -> list[dict[str, Any]]:
    """The latest first."""
    query = select(AuditRow).order_by(AuditRow.at.desc()).offset(offset).limit(PAGE)
    with database.read() as session:
        return [
            {
                "at": row.at,
                "actor": row.actor,
                "action": row.action,
                "corpus": "" if row.corpus == SHARED else row.corpus,
                "details": row.details,
                "status": row.status,
            }
            for row in session.scalars(query.filter_by(corpus=corpus) if corpus else query)
        ]
