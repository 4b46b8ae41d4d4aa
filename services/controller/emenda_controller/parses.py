"""Has models parse what an analysis needs, once."""

import hashlib
import json
from collections.abc import Sequence
from importlib.metadata import version

from emenda_common.blobs import digest_of
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs.evaluation_pb2 import Parsed
from emenda_common.stubs.inference_pb2 import GIVEN_HIDDEN, AnnotateRequest
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import ParseRow

_SOFTWARE = version("emenda")


def parse(
    around: Surroundings,
    corpus: str,
    model_blob: str,
    text_blob: str,
    *,
    lexicon_blob: str = "",
    withheld: Sequence[str] = (),
) -> Parsed:
    """The model sees only the forms."""
    inputs = [model_blob, digest_of(text_blob), lexicon_blob, list(withheld), _SOFTWARE]
    key = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
    with around.read() as session:
        row = session.get(ParseRow, (corpus, key))
    if row is None:
        request = AnnotateRequest(
            conllu_blob=text_blob,
            model_blob=model_blob,
            lexicon_blob=lexicon_blob,
            given=GIVEN_HIDDEN,
            with_confidence=True,
            withheld=withheld,
        )
        reply = around.services.inference.Annotate(request, timeout=LONG_DEADLINE)
        row = ParseRow(
            corpus=corpus, key=key, predictions=reply.conllu_blob, confidence=reply.confidence_blob
        )
        with around.write() as session:
            session.merge(row)
    return Parsed(conllu_blobs=[row.predictions], confidence_blobs=[row.confidence])
