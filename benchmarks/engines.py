"""Train one model on public data, and print its scores and times as JSON.

python benchmarks/engines.py marseille engine=stanza parser_steps=4000
python benchmarks/engines.py perseus engine=latinpipe --out frozen.emenda
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import torch

from emenda.commands.options import parse_assignments
from emenda_parser.model import Model
from emenda_parser.settings import TrainingSettings
from emenda_parser.training import train
from emenda_treebank.lexicon_files import read_lexicon_file
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.scoring import score
from emenda_treebank.sentence import Sentence

DATA = Path(os.environ.get("EMENDA_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
TRAINING = {"marseille": "marseille/batches/s?.conllu", "perseus": "ud-latin/la_perseus-ud-train.*"}
TEST = {"marseille": "marseille/gold.conllu", "perseus": "ud-latin/la_perseus-ud-test.conllu"}
METRICS = ("UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS", "MLAS")


class Stopwatch:
    def __init__(self) -> None:
        self._wall, self._cpu = time.monotonic(), time.process_time()

    def read(self) -> dict[str, float]:
        wall, cpu = time.monotonic() - self._wall, time.process_time() - self._cpu
        return {"wall_s": round(wall, 1), "cpu_s": round(cpu, 1)}


def read(pattern: str) -> list[Sentence]:
    if not (paths := sorted(DATA.glob(pattern))):
        sys.exit(f"{DATA / pattern} is not there. Run `make data`.")
    return [sentence for path in paths for sentence in read_conllu_file(path)]


def evaluate(model: Model, test: list[Sentence]) -> dict[str, Any]:
    watch = Stopwatch()
    parsed = [each.sentence for each in model.annotate(each.forms_only() for each in test)]
    times, scores = watch.read(), score(test, parsed)
    return {
        "parsing": times | {"words": sum(len(each.words) for each in test)},
        "scores": {name: round(100 * scores[name].f1, 2) for name in METRICS},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=TRAINING)
    parser.add_argument("settings", nargs="*", metavar="SETTING=VALUE")
    parser.add_argument(
        "--held-out",
        action="store_true",
        help="score every tenth training sentence in place of the test file, to choose settings",
    )
    parser.add_argument("--base", type=Path, help="a model file to start from")
    parser.add_argument("--out", type=Path, help="where to keep the model")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()

    sentences = read(TRAINING[options.corpus])
    test = sentences[::10] if options.held_out else read(TEST[options.corpus])
    if options.held_out:
        del sentences[::10]
    lexicon = DATA / options.corpus / "lexicon.json"
    base = None
    if options.base:
        with options.base.open("rb") as stored:
            base = Model.load(stored, str(options.base), device=options.device)

    watch = Stopwatch()
    model = train(
        sentences,
        TrainingSettings(**parse_assignments(options.settings)),
        name=options.corpus,
        lexicon=read_lexicon_file(lexicon) if lexicon.exists() else None,
        base=base,
        device=options.device,
        on_progress=lambda step, steps: print(f"{step}/{steps}", watch.read(), file=sys.stderr),
    )
    training = watch.read() | {"threads": torch.get_num_threads()}
    if options.out:
        with options.out.open("wb") as file:
            model.save(file)
    print(json.dumps(model.manifest.description() | {"training": training} | evaluate(model, test)))


if __name__ == "__main__":
    main()
