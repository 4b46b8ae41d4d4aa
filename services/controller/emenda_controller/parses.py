"""Has models parse what an analysis needs, once."""

import hashlib
import io
import json
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version

from emenda_common.blobs import digest_of
from emenda_common.errors import Failure
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs.evaluation_pb2 import Parsed
from emenda_common.stubs.inference_pb2 import GIVEN_HIDDEN, AnnotateRequest
from emenda_controller.surroundings import Surroundings

_SOFTWARE = version("emenda")


def parse(
    around: Surroundings,
    model_blob: str,
    text_blob: str,
    *,
    lexicon_blob: str = "",
    withheld: Sequence[str] = (),
) -> Parsed:
    """The model sees only the forms."""
    inputs = [model_blob, digest_of(text_blob), lexicon_blob, list(withheld), _SOFTWARE]
    key = f"caches/parses/{hashlib.sha256(json.dumps(inputs).encode()).hexdigest()}"
    # No record refers to these blobs, so they may have been collected.
    with suppress(Failure, ValueError):
        if file := around.blobs.objects.open(key):
            with file:
                conllu, confidence = file.read().decode().split()
            for each in (conllu, confidence):
                around.blobs.open(each).close()
            return Parsed(conllu_blobs=[conllu], confidence_blobs=[confidence])
    request = AnnotateRequest(
        conllu_blob=text_blob,
        model_blob=model_blob,
        lexicon_blob=lexicon_blob,
        given=GIVEN_HIDDEN,
        with_confidence=True,
        withheld=withheld,
    )
    reply = around.services.inference.Annotate(request, timeout=LONG_DEADLINE)
    conllu, confidence = reply.conllu_blob, reply.confidence_blob
    around.blobs.objects.write(key, io.BytesIO(f"{conllu} {confidence}".encode()))
    return Parsed(conllu_blobs=[conllu], confidence_blobs=[confidence])
