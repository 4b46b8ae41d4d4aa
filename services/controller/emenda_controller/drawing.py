"""Has a round's batch drawn, and fetches what a strategy chooses by."""

from collections.abc import Sequence
from contextlib import ExitStack

from emenda_common.errors import Conflict
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2, inference_pb2, sampling_pb2
from emenda_controller import models
from emenda_controller.surroundings import Setup, Surroundings
from emenda_controller.tables import RoundRow
from emenda_treebank.errors import InputError


def draw_batch(around: Surroundings, seen: RoundRow) -> corpus_pb2.CreateBatchRequest:
    """Raises `Conflict` if the corpus changes meanwhile."""
    setup = around.setup(seen.corpus)
    settings = setup.settings
    with around.read() as session:
        started = models.started_with_model(session, seen.corpus)
        model = models.current_model(session, seen.corpus)
    pool = around.services.corpus.GetPool(
        corpus_pb2.GetPoolRequest(corpus=seen.corpus, file=seen.file), timeout=LONG_DEADLINE
    )
    with around.blobs.using(pool.pool_blob):
        if not pool.available:
            raise InputError("No sentence is left to draw. Import more.")
        plan = sampling_pb2.Plan(
            size=settings.size_of_batch(seen.number, started_with_model=started),
            strata=settings.strata,
            quotas=settings.quotas,
            max_words=settings.batch_words or 0,
            seed=f"{settings.seed}/{seen.number}",
            strategy=sampling_pb2.Strategy.Value(f"STRATEGY_{settings.strategy.upper()}"),
            random_share=settings.random_share,
        )
        if seen.file:
            plan.size, plan.strategy = pool.available, sampling_pb2.STRATEGY_STRATIFIED
        if not model and plan.strategy == sampling_pb2.STRATEGY_UNCERTAINTY:
            plan.random_share = 1
        drawn = around.draw(pool.pool_blob, plan)
    chosen: Sequence[int] = ()
    if drawn.HasField("shortlist"):
        chosen = _choose(
            around, seen.corpus, drawn.shortlist, model.content if model else "", setup
        )
    if not (sentences := sorted([*drawn.sentences, *chosen])):
        raise InputError(f"No sentence fits in batch_words = {settings.batch_words}. Raise it.")
    return corpus_pb2.CreateBatchRequest(
        corpus=seen.corpus, round=seen.number, sentences=sentences, chosen=chosen
    )


def _choose(
    around: Surroundings, corpus: str, shortlist: sampling_pb2.Shortlist, model: str, setup: Setup
) -> Sequence[int]:
    with ExitStack() as transfers:

        def export(numbers: Sequence[int]) -> str:
            exporting = corpus_pb2.ExportSentencesRequest(corpus=corpus, sentences=numbers)
            exported = around.services.corpus.ExportSentences(exporting, timeout=LONG_DEADLINE)
            transfers.enter_context(around.blobs.using(exported.conllu_blob))
            if exported.sentences != len(numbers):
                raise Conflict("Some of the sentences were split, merged or excluded meanwhile.")
            return exported.conllu_blob

        candidates = sampling_pb2.Candidates(
            sentences=shortlist.candidates,
            conllu_blob=export(shortlist.candidates),
        )
        if model and shortlist.rest.strategy != sampling_pb2.STRATEGY_DIVERSITY:
            annotating = inference_pb2.AnnotateRequest(
                conllu_blob=candidates.conllu_blob,
                model_blob=model,
                lexicon_blob=setup.lexicon_blob,
                given=inference_pb2.GIVEN_HIDDEN,
                with_confidence=True,
                transfer=True,
            )
            annotated = around.services.inference.Annotate(annotating, timeout=LONG_DEADLINE)
            for blob in (annotated.conllu_blob, annotated.confidence_blob):
                transfers.enter_context(around.blobs.using(blob))
            candidates.confidence_blob = annotated.confidence_blob
        elif shortlist.known:
            candidates.known_blob = export(shortlist.known)
        request = sampling_pb2.DrawRequest(plan=shortlist.rest, candidates=candidates)
        return around.services.sampling.Draw(request, timeout=LONG_DEADLINE).sentences
