"""What a route works with: the services, and files on their way to and from them."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from fastapi import Depends, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.datastructures import UploadFile

from emenda_common.access import ACTOR, Actor
from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_common.rpc_client import Services
from emenda_common.stubs.corpus_pb2 import Upload
from emenda_common.validation import check_corpus_name
from emenda_treebank.errors import InputError
from emenda_web import audit
from emenda_web.credentials import Credentials

if TYPE_CHECKING:
    from emenda_web.provider import Provider

MAX_FILES = 20_000


@dataclass(frozen=True)
class Backend:
    services: Services
    blobs: BlobStore
    database: Database
    credentials: Credentials
    provider: "Provider | None"
    public_url: str

    def download(self, blob: str, name: str, media_type: str) -> StreamingResponse:
        """Send a blob as a file, and then delete it if it is a transfer."""
        with ExitStack() as stack:
            file = stack.enter_context(self.blobs.open(stack.enter_context(self.blobs.using(blob))))
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            cleanup = stack.pop_all()

        def chunks() -> Iterator[bytes]:
            with cleanup:
                while chunk := file.read(1 << 20):
                    yield chunk

        # The length lets a client notice a download that was cut short.
        headers = attachment(name) | {"Content-Length": str(size)}
        return StreamingResponse(chunks(), media_type=media_type, headers=headers)


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _corpus(corpus: str) -> str:
    check_corpus_name(corpus)
    return corpus


async def _me() -> Actor | None:
    """Never None in a route whose rule asks for a sign-in."""
    return ACTOR.get()


Me = Annotated[Actor, Depends(_me)]
Back = Annotated[Backend, Depends(_backend)]
Corpus = Annotated[str, Depends(_corpus)]
RoundNumber = Annotated[int, Path(ge=0, lt=2**31, description="0 for the latest round.")]


async def _uploads(request: Request, back: Back) -> AsyncIterator[list[Upload]]:
    """The request's files as transfers, which last as long as the route."""
    stack, uploads = ExitStack(), []
    try:
        async with request.form(max_files=MAX_FILES) as form:
            for _, part in form.multi_items():
                if isinstance(part, UploadFile):
                    blob = await run_in_threadpool(back.blobs.put, part.file, transfer=True)
                    stack.enter_context(back.blobs.using(blob))
                    uploads.append(Upload(name=part.filename or "upload", content_blob=blob))
        if not uploads:
            raise InputError("The request holds no file. Send it as multipart/form-data.")
        audit.remark(request, files=", ".join(each.name for each in uploads[:20]))
        yield uploads
    finally:
        await run_in_threadpool(stack.close)


Uploads = Annotated[list[Upload], Depends(_uploads, scope="function")]


def only(uploads: list[Upload]) -> Upload:
    if len(uploads) > 1:
        raise InputError("Send one file at a time.")
    return uploads[0]
