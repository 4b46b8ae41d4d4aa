"""Draws a gold set."""

from emenda_common.errors import Conflict
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs import corpus_pb2
from emenda_common.stubs.sampling_pb2 import Plan
from emenda_controller import models
from emenda_controller.surroundings import Surroundings
from emenda_treebank.errors import InputError

MAX_SENTENCES = 10_000


def draw_gold(around: Surroundings, request: pb.DrawGoldRequest) -> pb.DrawGoldResponse:
    """At random, in the corpus's own distribution of lengths, whatever its batches follow."""
    if not 0 < request.sentences <= MAX_SENTENCES:
        raise InputError(f"A gold set that is drawn has from 1 to {MAX_SENTENCES:,} sentences.")
    name, corpus, setup = request.corpus, around.services.corpus, around.setup(request.corpus)
    sizes = corpus.ListCorpora(corpus_pb2.ListCorporaRequest(corpus=name)).corpora[0]
    there = sizes.gold.sentences + sizes.reserved.sentences
    if there >= request.sentences:
        return pb.DrawGoldResponse()
    pool = corpus.GetPool(corpus_pb2.GetPoolRequest(corpus=name), timeout=LONG_DEADLINE)
    with around.blobs.using(pool.pool_blob):
        if (wanted := request.sentences - there) > pool.available:
            raise Conflict(f"{name} has only {pool.available:,} sentences left to draw from.")
        seed = f"{setup.settings.seed}/gold/{there}"
        plan = Plan(size=wanted, strata=setup.settings.strata, seed=seed)
        drawn = around.draw(pool.pool_blob, plan).sentences
    reserving = corpus_pb2.ReserveGoldRequest(corpus=name, sentences=drawn)
    if request.preannotate:
        with around.read() as session:
            model = models.current_model(session, name)
        text = corpus.ExportSentences(
            corpus_pb2.ExportSentencesRequest(corpus=name, sentences=drawn)
        )
        annotated = around.preannotate(text.conllu_blob, model.content if model else "", setup)
        reserving.conllu_blob = annotated.conllu_blob
        reserving.model = model.name if model else "the lexicon"
    notes = corpus.ReserveGold(reserving, timeout=LONG_DEADLINE).notes
    return pb.DrawGoldResponse(drawn=len(drawn), notes=notes)
