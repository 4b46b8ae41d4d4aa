"""Accuracy over several seeds: after training on everything, or after rounds of a strategy.

python benchmarks/curve.py marseille
python benchmarks/curve.py marseille preset=best
python benchmarks/curve.py marseille --strategy active --rounds 4 --batch-words 1600

It runs the services' own sampling and training in one process. Each line is one seed's JSON, and
the last has the means and their intervals.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from random import Random
from statistics import mean, stdev
from typing import Any

import numpy as np

from emenda.commands.options import parse_assignments
from emenda_common.corpus_settings import CorpusSettings
from emenda_common.stubs import sampling_pb2 as pb
from emenda_corpus.arrivals import digest, sizes
from emenda_parser.model import Model
from emenda_parser.settings import TrainingSettings
from emenda_parser.training import train
from emenda_sampling.choosing import choose
from emenda_sampling.shortlist import begin_batch
from emenda_sampling.stratified import draw_batch
from emenda_treebank.lexicon_files import read_lexicon_file
from emenda_treebank.scoring import score
from emenda_treebank.sentence import Sentence
from engines import DATA, METRICS, TEST, TRAINING, Stopwatch, read

OTHERS = {
    "llct": "ud-latin/la_llct-ud-dev.conllu",
    "occitan": "other-languages/oc_ttb-ud-train.conllu",
    "birchbark": "other-languages/orv_birchbark-ud-train.conllu",
}
STUDENT_95 = {2: 12.71, 3: 4.30, 4: 3.18, 5: 2.78}
"""By the number of seeds."""


def split(corpus: str, *, held_out: bool) -> tuple[list[Sentence], list[Sentence]]:
    """What can be trained on, and what is scored: gold, or a quarter in runs of ten sentences."""
    sentences = read((TRAINING | OTHERS)[corpus])
    if corpus in TEST and not held_out:
        return sentences, read(TEST[corpus])
    runs = [sentences[start : start + 10] for start in range(0, len(sentences), 10)]
    Random(0).shuffle(runs)
    shuffled = [sentence for run in runs for sentence in run]
    return shuffled[len(shuffled) // 4 :], shuffled[: len(shuffled) // 4]


def next_batch(
    bare: Sequence[Sentence], done: set[int], model: Model | None, plan: pb.Plan
) -> list[int]:
    words, lengths = zip(*map(sizes, bare), strict=True)
    pool = pb.Pool(
        sentences=range(len(bare)),
        words=words,
        lengths=lengths,
        available=[number not in done for number in range(len(bare))],
        texts=[int(digest(each.characters)[:16], 16) for each in bare],
    )
    if plan.strategy == pb.STRATEGY_STRATIFIED:
        return draw_batch(pool, plan)
    if not model and plan.strategy == pb.STRATEGY_UNCERTAINTY:
        plan.random_share = 1
    begun = begin_batch(pool, plan)
    shortlist = begun.shortlist
    candidates, known = (
        [bare[n] for n in each] for each in (shortlist.candidates, shortlist.known)
    )
    confidence = None
    if model:
        rounded = (each.confidence.astype(float).round(3) for each in model.annotate(candidates))
        confidence = [each.tolist() for each in rounded]
    chosen = choose(candidates, confidence, [] if model else known, shortlist.rest)
    return [*begun.sentences, *(shortlist.candidates[index] for index in chosen)]


def evaluate(model: Model, test: Sequence[Sentence]) -> dict[str, float]:
    predictions = list(model.annotate(each.forms_only() for each in test))
    scores = score(test, [each.sentence for each in predictions])
    right, guessed = (
        np.array([(word.head, word.deprel) for each in sentences for word in each.words])
        for sentences in (test, [each.sentence for each in predictions])
    )
    confidence = np.concatenate([each.confidence[:, -2:] for each in predictions])
    wrong = (right != guessed).any(1)
    doubted = np.argsort(confidence.prod(1), kind="stable")[: len(wrong) // 5]
    # The gap between the confidence in a head and how often it is right, by tenths of the words.
    gaps = confidence[:, 0] - (right[:, 0] == guessed[:, 0])
    tenths = np.array_split(gaps[np.argsort(confidence[:, 0], kind="stable")], 10)
    shares = {name: scores[name].f1 for name in METRICS} | {
        "errors_in_least_confident_fifth": wrong[doubted].sum() / wrong.sum(),
        "head_calibration_error": mean(abs(each.mean()) for each in tenths),
    }
    return {name: round(100 * float(share), 2) for name, share in shares.items()}


def run(options: argparse.Namespace, seed: int) -> Iterator[dict[str, Any]]:
    """The figures of each model that is trained. A round needs none unless the next one asks it."""
    sentences, test = split(options.corpus, held_out=options.held_out)
    path = DATA / options.corpus / "lexicon.json"
    lexicon = read_lexicon_file(path) if path.exists() else None
    settings = TrainingSettings(**parse_assignments(options.settings), seed=seed)
    asks = options.strategy in ("active", "uncertainty")
    bare, defaults = [each.forms_only() for each in sentences], CorpusSettings()
    done, model = set(() if options.strategy else range(len(bare))), None
    last = options.rounds if options.strategy else 1
    for number in range(1, last + 1):
        if options.strategy:
            plan = pb.Plan(
                size=options.batch_words,
                strata=defaults.strata,
                max_words=options.batch_words,
                seed=f"{seed}/{number}",
                strategy=pb.Strategy.Value(f"STRATEGY_{options.strategy.upper()}"),
                random_share=defaults.random_share,
            )
            done.update(next_batch(bare, done, model, plan))
        if asks or number == last:
            watch, corrected = Stopwatch(), [sentences[index] for index in sorted(done)]
            model = train(corrected, settings, name=options.corpus, lexicon=lexicon)
            cost = {"words": model.manifest.data.words, "cpu_s": watch.read()["cpu_s"]}
            yield cost | evaluate(model, test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=TRAINING | OTHERS)
    parser.add_argument("settings", nargs="*", metavar="SETTING=VALUE")
    parser.add_argument("--held-out", action="store_true", help="leave gold alone")
    parser.add_argument("--strategy", choices=["active", "uncertainty", "diversity", "stratified"])
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--batch-words", type=int, default=1600)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options = parser.parse_args()

    ends = []
    for seed in options.seeds:
        rounds = list(run(options, seed))
        print(json.dumps({"seed": seed, "rounds": rounds}), flush=True)
        ends.append(rounds[-1])
    if len(ends) in STUDENT_95:
        columns = {name: [each[name] for each in ends] for name in ends[0]}
        reach = STUDENT_95[len(ends)] / len(ends) ** 0.5
        print(
            json.dumps({n: f"{mean(x):.1f} ± {reach * stdev(x):.1f}" for n, x in columns.items()})
        )


if __name__ == "__main__":
    main()
