"""UDPipe's REST API, for the clients that were written for it."""

import threading
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from emenda_common.access import ACTOR, Rank
from emenda_common.errors import Unauthenticated, Unavailable
from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs.inference_pb2 import Processing
from emenda_treebank.errors import InputError
from emenda_web import model_api
from emenda_web.backend import Back, Backend
from emenda_web.door import MAX_TEXT_BYTES

router = APIRouter(include_in_schema=False)
_STEPS = ["tokenizer", "tagger", "parser"]
# So that the public cannot take every thread from the people who are correcting.
_at_once = threading.Semaphore(4)


@router.api_route("/models", methods=["GET", "POST"])
def udpipe_models(back: Back) -> dict[str, Any]:
    models = _usable(back)
    return {"models": dict.fromkeys(models, _STEPS), "default_model": next(iter(models), "")}


@router.api_route("/process", methods=["GET", "POST"])
async def udpipe_process(request: Request, back: Back) -> dict[str, Any]:
    given = _fields(request.scope["query_string"])
    if request.headers.get("content-type", "").startswith("multipart/"):
        async with request.form(max_part_size=MAX_TEXT_BYTES) as form:
            for name, part in form.items():
                given[name] = part.encode() if isinstance(part, str) else await part.read()
    else:
        given |= _fields(await request.body())
    if not _at_once.acquire(blocking=False):
        raise Unavailable("Too many texts are being processed. Try again.")
    try:
        return await run_in_threadpool(_process, back, given)
    finally:
        _at_once.release()


def _fields(encoded: bytes) -> dict[str, bytes]:
    """The values as the bytes that were sent, escaped or not. Latin-1 changes none of them."""
    pairs = parse_qsl(encoded.decode("latin-1"), keep_blank_values=True, encoding="latin-1")
    return {name: value.encode("latin-1") for name, value in pairs}


def _usable(back: Backend) -> dict[str, Any]:
    """One's own models and the published ones: the corpora's own before baselines, latest first."""
    actor = ACTOR.get()
    models = to_plain(back.services.controller.ListPublished(pb.ListPublishedRequest()))["models"]
    models += model_api.list_models(back, actor)["models"] if actor else []
    models.sort(key=lambda each: (each["kind"] != "baseline", each["created_at"]), reverse=True)
    return {each["name"]: each for each in models}


def _process(back: Backend, given: Mapping[str, bytes]) -> dict[str, Any]:
    if "data" not in given:
        raise InputError("Give the text as the parameter `data`.")
    options = {
        name: value.decode(errors="replace") for name, value in given.items() if name != "data"
    }
    wanted, actor = options.get("model", ""), ACTOR.get()
    fitting = (
        each for each in _usable(back).values() if wanted in ("", each["name"], each["corpus"])
    )
    if (model := next(fitting, None)) is None:
        if actor is None:
            raise Unauthenticated("No such model is published. Any other needs an API token.")
        raise InputError(f"You have no model {wanted!r}. /models lists those that you have.")
    controller, blobs = back.services.controller, back.blobs
    with blobs.using(blobs.put_bytes(given["data"], transfer=True)) as data:
        processing = Processing(
            data_blob=data,
            tagger="tagger" in given,
            parser="parser" in given,
            **{name: options[name] for name in ("tokenizer", "input", "output") if name in options},
        )
        asking: dict[str, Any] = {"name": model["name"], "processing": processing}
        if actor and actor.rank_in(model["corpus"]) >= Rank.VIEWER:
            blob = controller.ProcessText(
                pb.ProcessTextRequest(**asking), timeout=LONG_DEADLINE
            ).result_blob
        else:
            blob = controller.ProcessPublicly(
                pb.ProcessPubliclyRequest(**asking), timeout=LONG_DEADLINE
            ).result_blob
    with blobs.using(blob):
        result = blobs.read(blob).decode()
    described = model["description"]
    sources = [described["data"], *described.get("auxiliary", ()), *described["bases"]]
    credits = [
        f"Trained on {each['name']} ({each['licence'] or 'no licence stated'})" for each in sources
    ]
    return {"model": model["name"], "acknowledgements": credits, "result": result}
