"""Gathers what each analysis needs, for the evaluation service to carry it out."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import get_args

from sqlalchemy import select

from emenda_common.errors import Conflict, NotFound
from emenda_common.messages import to_timestamp
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2, evidence_pb2
from emenda_common.stubs import evaluation_pb2 as pb
from emenda_common.stubs.controller_pb2 import AnalyseCorpusRequest
from emenda_common.stubs.corpus_pb2 import Upload
from emenda_common.stubs.lexicon_pb2 import ListWordListsRequest
from emenda_common.stubs.search_pb2 import ListConstructionsRequest
from emenda_common.vocabulary import AnalysisKind
from emenda_controller import evaluations, models, validations
from emenda_controller.parses import parse
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import BASELINE, DONE, MODEL, ModelRow, RoundRow, RunRow, SharedRow
from emenda_treebank.analysis.stopping import COMPARED, WORTH
from emenda_treebank.sentence import forms_in

_RANKING_WORDS, _PROFILE_WORDS = 5000, 200_000
_LATEST_MODELS = 12


def analyse(around: Surroundings, request: AnalyseCorpusRequest) -> str:
    """The result's transfer. `Conflict` says what the corpus still lacks for it."""
    if request.kind not in (kinds := get_args(AnalysisKind)):
        raise NotFound(f"There is no analysis {request.kind!r}. There are: {', '.join(kinds)}.")
    with ExitStack() as transfers:
        inputs = getattr(_Gathering(around, request, transfers), request.kind)()
        asking = pb.AnalyseRequest(**{request.kind: inputs})
        return around.services.evaluation.Analyse(asking, timeout=LONG_DEADLINE).result_blob


class _Gathering:
    """Has a method for each kind of analysis."""

    def __init__(
        self, around: Surroundings, request: AnalyseCorpusRequest, transfers: ExitStack
    ) -> None:
        self._around = around
        self._services = around.services
        self._request = request
        self._corpus = corpus = request.corpus
        self._transfers = transfers
        self._setup = around.setup(corpus)
        with around.read() as session:
            own = select(ModelRow).filter_by(corpus=corpus).order_by(ModelRow.created_at)
            self._models = session.scalars(own).all()
            self._current = models.current_model(session, corpus)
            rounds = session.scalars(select(RoundRow).filter_by(corpus=corpus, state=DONE))
            self._rounds = {str(row.number): row for row in rounds if row.words}
            runs = select(RunRow).filter_by(corpus=corpus, state=DONE, passing=False)
            self._runs = {row.result: row for row in session.scalars(runs)}
            self._validations = [
                e for e in validations.of_corpus(session, corpus) if e.state == DONE
            ]

    def start(self) -> pb.StartInputs:
        candidates = {each.content: each.name for each in self._models if each.kind == BASELINE}
        with self._around.read() as session:
            for shared in session.scalars(select(SharedRow).filter_by(kind=MODEL)):
                if all(shared.content != each.content for each in self._models):
                    candidates[shared.content] = f"@{shared.label}"
        preparing = corpus_pb2.PrepareAuxiliariesRequest(corpus=self._corpus)
        auxiliaries = self._services.corpus.PrepareAuxiliaries(preparing, timeout=LONG_DEADLINE)
        treebanks = {run.treebank: run.snapshot for run in self._runs.values() if run.treebank}
        treebanks |= {each.name: each.conllu_blob for each in auxiliaries.treebanks}
        unannotated = self._sample(_PROFILE_WORDS, unannotated=True).conllu_blob
        inputs = pb.StartInputs(
            corpus=self._corpus,
            text_blobs=[self._gathered.corrections.conllu_blob, unannotated, self._gold],
            treebanks=[Upload(name=name, content_blob=blob) for name, blob in treebanks.items()],
            gold_blob=self._gold,
        )
        inputs.treebanks.extend(self._request.treebanks)
        sample = self._sample(_RANKING_WORDS, unannotated=False)
        in_gold = (
            sorted(forms_in(self._around.blobs.read(self._gold).decode())) if self._gold else []
        )
        for content, name in candidates.items():
            if sample.sentences:
                inputs.on_sample.append(self._parse(name, content, sample.conllu_blob))
            if self._gold:
                inputs.alone.append(self._parse(name, content, self._gold, withheld=in_gold))
            if self._gold and self._setup.lexicon_blob:
                inputs.with_lexicon.append(self._as_evaluated(name, content))
        return inputs

    def scores(self) -> pb.ScoresInputs:
        if not self._gold:
            return pb.ScoresInputs(trial=self._cross_validated())
        subject = self._subject()
        before = self._up_to(subject)[:-1] or [each for each in self._models if each.base]
        pair = [subject, *before[-1:]]
        if self._request.against:
            pair = [subject, self._named(self._request.against)]
        shown = [each for each in self._models if each.kind != BASELINE or each in pair]
        trial = self._on_gold(shown, self._gathered.corrections.conllu_blob)
        return pb.ScoresInputs(trial=trial, subjects=dict.fromkeys(each.name for each in pair))

    def errors(self) -> pb.ErrorsInputs:
        if self._gold:
            run = self._runs.get((subject := self._subject()).content)
            trial = self._on_gold(
                self._up_to(subject)[-_LATEST_MODELS:], run.snapshot if run else ""
            )
        else:
            trial = self._cross_validated()
        lists = self._services.lexicon.ListWordLists(ListWordListsRequest(corpus=self._corpus))
        kept = self._services.search.ListConstructions(
            ListConstructionsRequest(corpus=self._corpus)
        )
        return pb.ErrorsInputs(
            trial=trial,
            word_lists=[Upload(name=e.label, content_blob=e.words_blob) for e in lists.word_lists],
            constructions=[
                pb.Pattern(title=e.title, request=e.request) for e in kept.constructions
            ],
        )

    def consistency(self) -> pb.ConsistencyInputs:
        return pb.ConsistencyInputs(corrections=self._gathered.corrections, gold_blob=self._gold)

    def review(self) -> pb.ReviewInputs:
        [parsed] = self._cross_validated("The review queue").systems
        return pb.ReviewInputs(corrections=self._gathered.corrections, cross_validation=parsed)

    def coverage(self) -> pb.CoverageInputs:
        return pb.CoverageInputs(
            lexicon_blob=self._setup.lexicon_blob,
            gold_blob=self._gold,
            corrected_blob=self._gathered.corrections.conllu_blob,
            unannotated_blob=self._sample(_PROFILE_WORDS, unannotated=True).conllu_blob,
            gold_only=evaluations.gold_only_forms(self._around, self._corpus),
            withheld=self._setup.settings.withhold_gold_words,
        )

    def stop(self) -> pb.StopInputs:
        asked, by_label = self._request, {each.label: each for each in self._models}
        worth = asked.worth if asked.HasField("worth") else WORTH
        listing = corpus_pb2.ListCorporaRequest(corpus=self._corpus)
        [sizes] = self._services.corpus.ListCorpora(listing).corpora
        words = sizes.corrected.words + sizes.unannotated.words
        inputs = pb.StopInputs(worth=worth, gold_blob=self._gold, corpus_words=words)
        earlier: list[ModelRow] = []
        for batch in self._gathered.batches:
            if row := self._rounds.get(str(batch.round)):
                parsed = [
                    self._parse(each.name, each.content, batch.corrections_blob)
                    for each in earlier[-COMPARED:]
                ]
                earlier.append(model := by_label[str(batch.round)])
                on_gold = self._as_evaluated(model.name, model.content) if self._gold else None
                inputs.rounds.add(batch=batch, words=row.words, parsed=parsed, on_gold=on_gold)
        return inputs

    @cached_property
    def _gold(self) -> str:
        return evaluations.export_gold(self._around, self._corpus)

    @cached_property
    def _withheld(self) -> Sequence[str]:
        return evaluations.withheld_forms(self._around, self._corpus, self._setup)

    @cached_property
    def _gathered(self) -> evidence_pb2.GatherCorrectionsResponse:
        since = to_timestamp(self._validations[0].queued_at) if self._validations else None
        request = evidence_pb2.GatherCorrectionsRequest(corpus=self._corpus, since=since)
        reply = self._services.evidence.GatherCorrections(request, timeout=LONG_DEADLINE)
        self._transfers.enter_context(self._around.blobs.using(reply.corrections.conllu_blob))
        return reply

    def _sample(self, words: int, *, unannotated: bool) -> evidence_pb2.SampleTextResponse:
        request = evidence_pb2.SampleTextRequest(
            corpus=self._corpus, words=words, unannotated=unannotated
        )
        reply = self._services.evidence.SampleText(request, timeout=LONG_DEADLINE)
        self._transfers.enter_context(self._around.blobs.using(reply.conllu_blob))
        return reply

    def _named(self, name: str) -> ModelRow:
        if found := [each for each in self._models if name in (each.name, each.label)]:
            return found[0]
        raise NotFound(f"{self._corpus} has no model {name!r}. `emenda model list` shows its own.")

    def _subject(self) -> ModelRow:
        if self._request.subject:
            return self._named(self._request.subject)
        if not self._models:
            raise Conflict(f"The corpus {self._corpus} has no model yet. Finish a round first.")
        return self._named((self._current or self._models[-1]).name)

    def _up_to(self, model: ModelRow) -> list[ModelRow]:
        """The corpus's own models before this one, and it."""
        own = [each for each in self._models if each.kind != BASELINE]
        return own[: own.index(model) + 1] if model in own else [model]

    def _parse(
        self, name: str, content: str, text: str, lexicon: str = "", withheld: Sequence[str] = ()
    ) -> pb.Parsed:
        parsed = parse(self._around, content, text, lexicon_blob=lexicon, withheld=withheld)
        parsed.model = name
        if row := self._rounds.get(name.removeprefix(f"{self._corpus}@")):
            parsed.round, parsed.words = row.number, row.words or 0
        return parsed

    def _as_evaluated(self, name: str, content: str) -> pb.Parsed:
        return self._parse(name, content, self._gold, self._setup.lexicon_blob, self._withheld)

    def _on_gold(self, rows: Sequence[ModelRow], training_blob: str) -> pb.Trial:
        systems = [self._as_evaluated(each.name, each.content) for each in rows]
        return pb.Trial(answers_blob=self._gold, systems=systems, training_blob=training_blob)

    def _cross_validated(self, asker: str = "Without gold, this") -> pb.Trial:
        if self._request.subject or self._request.against:
            raise Conflict(f"The corpus {self._corpus} has no gold on which to try a given model.")
        if not (done := self._validations):
            raise Conflict(f"{asker} needs a cross-validation of the corrections.")
        with self._around.read() as session:
            folds = validations.folds_of(session, done[-1])
        parsed = pb.Parsed(
            model="the engine",
            conllu_blobs=[each.predictions for each in folds],
            confidence_blobs=[each.confidence for each in folds],
        )
        return pb.Trial(answers_blob=done[-1].snapshot, systems=[parsed], cross_validated=True)
