"""Scores a model on its corpus's current gold."""

from collections.abc import Sequence
from importlib.metadata import version

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs.corpus_pb2 import STATUS_GOLD, ExportSentencesRequest
from emenda_common.stubs.evaluation_pb2 import ScoreRequest
from emenda_common.stubs.evidence_pb2 import FindGoldOnlyFormsRequest
from emenda_common.stubs.inference_pb2 import GIVEN_HIDDEN, AnnotateRequest
from emenda_common.tables import now
from emenda_controller.surroundings import Setup, Surroundings
from emenda_controller.tables import EvaluationRow, ModelRow


def evaluate(around: Surroundings, model: ModelRow) -> EvaluationRow | None:
    """An evaluation that is not stored yet, or None if the corpus has no gold."""
    services = around.services
    if not (gold := export_gold(around, model.corpus)):
        return None
    setup = around.setup(model.corpus)
    lexicon, withheld = setup.lexicon_blob, withheld_forms(around, model.corpus, setup)
    predictions = services.inference.Annotate(
        AnnotateRequest(
            conllu_blob=gold,
            model_blob=model.content,
            lexicon_blob=lexicon,
            given=GIVEN_HIDDEN,
            withheld=withheld,
        ),
        timeout=LONG_DEADLINE,
    ).conllu_blob
    scores = services.evaluation.Score(
        ScoreRequest(gold_blob=gold, system_blob=predictions), timeout=LONG_DEADLINE
    )
    return EvaluationRow(
        corpus=model.corpus,
        label=model.label,
        created_at=now(),
        gold=gold,
        lexicon=lexicon or None,
        withheld=len(withheld),
        software=version("emenda"),
        predictions=predictions,
        scores=to_plain(scores)["scores"],
    )


def export_gold(around: Surroundings, corpus: str) -> str:
    """Its lasting blob, or nothing if there is no gold."""
    request = ExportSentencesRequest(corpus=corpus, status=STATUS_GOLD, lasting=True)
    gold = around.services.corpus.ExportSentences(request, timeout=LONG_DEADLINE)
    return gold.conllu_blob if gold.sentences else ""


def withheld_forms(around: Surroundings, corpus: str, setup: Setup) -> Sequence[str]:
    return gold_only_forms(around, corpus) if setup.settings.withhold_gold_words else ()


def gold_only_forms(around: Surroundings, corpus: str) -> Sequence[str]:
    request = FindGoldOnlyFormsRequest(corpus=corpus)
    return around.services.evidence.FindGoldOnlyForms(request, timeout=LONG_DEADLINE).forms


def latest_evaluation(session: Session, corpus: str, label: str) -> EvaluationRow | None:
    query = select(EvaluationRow).filter_by(corpus=corpus, label=label)
    return session.scalar(query.order_by(EvaluationRow.number.desc()).limit(1))


def store(session: Session, evaluation: EvaluationRow, *, accept: bool = False) -> None:
    """Add an evaluation, set against the one before. A drop counts only on an unchanged test."""
    before = latest_evaluation(session, evaluation.corpus, evaluation.label)
    evaluation.number = before.number + 1 if before else 1
    evaluation.change = _change(before, evaluation) if before else "first"
    same = before and before.gold == evaluation.gold and before.withheld >= evaluation.withheld
    best = before.best if before and same and not accept else {}
    evaluation.best = {
        metric: max(figures["f1"], best.get(metric, 0))
        for metric, figures in evaluation.scores.items()
    }
    session.add(evaluation)


def _change(before: EvaluationRow, after: EvaluationRow) -> str:
    for name in ("gold", "lexicon", "software"):
        if getattr(before, name) != getattr(after, name):
            return name
    if all(each["f1"] == after.scores[metric]["f1"] for metric, each in before.scores.items()):
        return "nothing"
    return "lexicon" if before.withheld != after.withheld else "unexplained"
