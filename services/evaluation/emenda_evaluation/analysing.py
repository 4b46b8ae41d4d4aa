"""Reads each analysis's inputs from their blobs, and calls it."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, groupby, zip_longest
from pathlib import PurePath
from typing import Any, TypeVar

from emenda_common.blobs import BlobStore
from emenda_common.errors import Conflict
from emenda_common.stubs import evaluation_pb2 as pb
from emenda_treebank.analysis import base_models, mistakes, significance
from emenda_treebank.analysis.consistency import consistency
from emenda_treebank.analysis.coverage import coverage
from emenda_treebank.analysis.disputes import review_queue
from emenda_treebank.analysis.parses import Parse
from emenda_treebank.analysis.profiles import Profile, compare_profiles
from emenda_treebank.analysis.result import Analysis
from emenda_treebank.analysis.significance import System
from emenda_treebank.analysis.stopping import Round, stopping
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.reader import read_conllu
from emenda_treebank.scoring import score
from emenda_treebank.sentence import Sentence, fold

_Item = TypeVar("_Item")


class Analyst:
    """Has a method for each kind of analysis."""

    def __init__(self, blobs: BlobStore) -> None:
        self._blobs = blobs

    def start(self, inputs: pb.StartInputs) -> Analysis:
        result = Analysis("Where to start")
        others: dict[str, Profile] = {}
        for each in inputs.treebanks:
            with self._blobs.open(each.content_blob) as file:
                name = PurePath(each.name).name.removesuffix(".conllu")
                others[name + "′" * (name in (*others, inputs.corpus))] = Profile.of(
                    read_conllu(file, each.name)
                )
        own = Profile.of(chain.from_iterable(map(self._stream, inputs.text_blobs)))
        compare_profiles(result, inputs.corpus, own, others)
        base_models.rank_on_sample(result, {e.model: self._parse(e) for e in inputs.on_sample})
        alone, with_lexicon = (
            {each.model: self._system(each).sentences for each in parses}
            for parses in (inputs.alone, inputs.with_lexicon)
        )
        base_models.rank_on_gold(result, self._read(inputs.gold_blob), alone, with_lexicon)
        if not (others or inputs.on_sample or alone):
            result.findings.append("There is no other treebank or base model to compare yet.")
        return result

    def scores(self, inputs: pb.ScoresInputs) -> Analysis:
        trial = inputs.trial
        answers = self._read(trial.answers_blob)
        if trial.cross_validated:
            folds = _folds_with(trial, answers, lambda each: [each.characters])
            trained_on = {text for text, count in folds.items() if count > 1}
        else:
            trained_on = {each.characters for each in self._stream(trial.training_blob)}
        analyse = partial(significance.scores, trained_on=trained_on, subjects=inputs.subjects)
        return self._try(trial, answers, analyse)

    def errors(self, inputs: pb.ErrorsInputs) -> Analysis:
        trial = inputs.trial
        answers, known = self._read(trial.answers_blob), None
        if trial.cross_validated:
            known = {
                form for form, count in _folds_with(trial, answers, _forms).items() if count > 1
            }
        elif trial.training_blob:
            known = {form for each in self._stream(trial.training_blob) for form in _forms(each)}
        analyse = partial(
            mistakes.errors,
            known=known,
            word_lists=[(e.name, self._blobs.read(e.content_blob)) for e in inputs.word_lists],
            constructions={each.title: each.request for each in inputs.constructions},
        )
        return self._try(trial, answers, analyse)

    def consistency(self, inputs: pb.ConsistencyInputs) -> Analysis:
        corrections = inputs.corrections
        texts: list[list[str]] = [[] for _ in corrections.sources]
        blocks = self._blocks(corrections.conllu_blob)
        for source, block in zip(corrections.source_of, blocks, strict=True):
            texts[source].append(block)
        batches = (map(Sentence.from_conllu, texts.pop(0)) for _ in corrections.sources)
        gold = ("gold", self._stream(inputs.gold_blob))
        return consistency(chain(zip(corrections.sources, batches, strict=True), [gold]))

    def review(self, inputs: pb.ReviewInputs) -> Analysis:
        corrected = self._read(inputs.corrections.conllu_blob)
        rechecked = set(inputs.corrections.rechecked)
        return review_queue(corrected, self._parse(inputs.cross_validation), rechecked)

    def coverage(self, inputs: pb.CoverageInputs) -> Analysis:
        blob = inputs.lexicon_blob
        return coverage(
            Lexicon.from_bytes(self._blobs.read(blob)) if blob else Lexicon(),
            self._read(inputs.gold_blob),
            {
                "Corrected": self._stream(inputs.corrected_blob),
                "Unannotated, or a sample of it": self._stream(inputs.unannotated_blob),
            },
            inputs.gold_only,
            withheld=inputs.withheld,
        )

    def stop(self, inputs: pb.StopInputs) -> Analysis:
        gold = self._read(inputs.gold_blob)
        rounds = [
            Round(
                each.batch.round,
                each.words,
                self._read(each.batch.shown_blob),
                self._read(each.batch.corrections_blob),
                set(each.batch.chosen),
                {parsed.round: self._system(parsed).sentences for parsed in each.parsed},
                each.batch.seconds,
                each.batch.timed_sentences,
                score(gold, self._system(each.on_gold).sentences)["LAS"].f1 if gold else None,
            )
            for each in inputs.rounds
        ]
        return stopping(rounds, inputs.corpus_words, worth=inputs.worth)

    def _try(
        self, trial: pb.Trial, answers: list[Sentence], analyse: Callable[..., Analysis]
    ) -> Analysis:
        """A sentence may have been imported as corrected with only its tags."""
        whole = [each.has_tree for each in answers]
        if not any(whole):
            raise Conflict("No corrected sentence has a whole tree to score against.")
        systems = [
            each._replace(sentences=list(compress(each.sentences, whole)))
            for each in map(self._system, trial.systems)
        ]
        result = analyse(list(compress(answers, whole)), systems, on=_name(trial))
        if lacking := whole.count(False):
            result.findings.append(f"Sentences without a whole tree are left out: {lacking:,}.")
        result.figures["cross_validated"] = trial.cross_validated
        return result

    def _blocks(self, blob: str) -> Iterator[str]:
        """No blob stands for no sentences."""
        if blob:
            with self._blobs.open(blob) as file:
                for blank, lines in groupby(file, b"\n".__eq__):
                    if not blank:
                        yield f"{b''.join(lines).decode()}\n"

    def _stream(self, blob: str) -> Iterator[Sentence]:
        return map(Sentence.from_conllu, self._blocks(blob))

    def _read(self, blob: str) -> list[Sentence]:
        return list(self._stream(blob))

    def _system(self, parsed: pb.Parsed) -> System:
        sentences = _in_turn(map(self._stream, parsed.conllu_blobs))
        return System(parsed.model, sentences, parsed.words or None)

    def _parse(self, parsed: pb.Parsed) -> Parse:
        lines = _in_turn(self._blobs.read(each).splitlines() for each in parsed.confidence_blobs)
        return Parse(self._system(parsed).sentences, list(map(json.loads, lines)))


def _in_turn(folds: Iterable[Iterable[_Item]]) -> list[_Item]:
    return [item for items in zip_longest(*folds) for item in items if item is not None]


def _name(trial: pb.Trial) -> str:
    folds = len(trial.systems[0].conllu_blobs)
    return f"the corrections, by {folds}-fold cross-validation" if trial.cross_validated else "gold"


def _forms(sentence: Sentence) -> list[str]:
    return [fold(word.form) for word in sentence.words]


def _folds_with(
    trial: pb.Trial, sentences: Sequence[Sentence], items: Callable[[Sentence], Any]
) -> Counter[str]:
    """In how many folds each item stands. In two, it is always in the training data too."""
    folds = len(trial.systems[0].conllu_blobs)
    return Counter(
        item
        for number in range(folds)
        for item in {item for each in sentences[number::folds] for item in items(each)}
    )
