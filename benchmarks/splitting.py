"""Scores sentence and word splitting on running text with the official scorer, as Markdown.

Each file's sentences are joined with spaces into one paragraph, so no line break gives an end away.
By default a splitter learns from two thirds of a training file and is scored on the rest, which is
how settings are chosen. `--test` learns from the whole file and scores the test file.
"""

import argparse
import io
import os
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random

from emenda_treebank.any_file import read_any
from emenda_treebank.errors import Notes
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.scoring import score
from emenda_treebank.sentence import Sentence
from emenda_treebank.splitting.splitter import Splitter

DATA = Path(os.environ.get("EMENDA_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
TREEBANKS = {
    "Marseille": ("marseille/batches/*.conllu", "marseille/gold.conllu"),
    "Perseus": ("ud-latin/la_perseus-ud-train.conllu", "ud-latin/la_perseus-ud-test.conllu"),
    "LLCT": ("ud-latin/la_llct-ud-dev.conllu", "ud-latin/la_llct-ud-test.conllu"),
    "ITTB": ("ud-latin/la_ittb-ud-dev.conllu", "ud-latin/la_ittb-ud-test.conllu"),
    "UDante": ("ud-latin/la_udante-ud-train.conllu", "ud-latin/la_udante-ud-test.conllu"),
    "PROIEL": ("ud-latin/la_proiel-ud-dev.conllu", "ud-latin/la_proiel-ud-test.conllu"),
    "Birchbark": ("other-languages/orv_*-train.conllu", "other-languages/orv_*-test.conllu"),
    "English": ("other-languages/en_ewt-ud-dev.conllu", None),
    "Hebrew": ("other-languages/hbo_ptnk-ud-dev.conllu", None),
    "Occitan": ("other-languages/oc_ttb-ud-train.conllu", None),
}
FEW = 25


def read(pattern: str) -> list[Sentence]:
    return [each for path in sorted(DATA.glob(pattern)) for each in read_conllu_file(path)]


def with_any_tree(sentence: Sentence) -> Sentence:
    """The scorer wants a tree, though none of these figures depends on it."""
    words = sentence.forms_only().words
    flat = [word._replace(head=str(int(word.id != "1")), deprel="dep") for word in words]
    return sentence.forms_only().with_words(flat)


def f1(splitter: Splitter, gold: Sequence[Sentence]) -> tuple[float, float]:
    """Of words and of sentences."""
    text = " ".join(running_text(each) for each in gold)
    found = read_any(io.BytesIO(text.encode()), "text.txt", Notes(), splitter=splitter)
    scores = score(map(with_any_tree, gold), map(with_any_tree, found))
    return 100 * scores["Words"].f1, 100 * scores["Sentences"].f1


def running_text(sentence: Sentence) -> str:
    """`# text`, unless it has other characters than the tokens, which the scorer refuses."""
    text = sentence.text or ""
    same = "".join(text.split()) == "".join(sentence.spell_out().split())
    return text if same else sentence.spell_out()


def row(name: str, training: Sequence[Sentence], gold: Sequence[Sentence], samples: int) -> str:
    began = time.process_time()
    splitter = Splitter.train(training)
    seconds = time.process_time() - began
    few = [f1(Splitter.train(Random(n).sample(training, FEW)), gold) for n in range(samples)]
    rules, trained = f1(Splitter(), gold), f1(splitter, gold)
    cells = [name, f"{sum(len(each.words) for each in training):,}", f"{seconds:.1f}"]
    for metric in (0, 1):
        values = [each[metric] for each in few]
        mean_and_worst = f"{statistics.mean(values):.1f} ({min(values):.1f})"
        cells += [f"{rules[metric]:.1f}", mean_and_worst, f"{trained[metric]:.1f}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(TREEBANKS), help=", ".join(TREEBANKS))
    parser.add_argument("--test", action="store_true", help="score the test files")
    parser.add_argument("--samples", type=int, default=5, help=f"draws of {FEW} sentences")
    arguments = parser.parse_args()
    stages = ("rules", f"{FEW} sentences (worst)", "trained")
    titles = [f"{metric}: {stage}" for metric in ("words", "sentences") for stage in stages]
    print(f"| treebank | training words | CPU seconds | {' | '.join(titles)} |\n{'|---' * 9}|")
    for name in arguments.names:
        source, test = TREEBANKS[name]
        sentences = read(source)
        if not arguments.test:
            # Blocks of neighbours, from all over the file, so that every author is on both sides.
            held = [each for n, each in enumerate(sentences) if n // 30 % 3 == 2]
            rest = [each for n, each in enumerate(sentences) if n // 30 % 3 != 2]
            print(row(name, rest, held, arguments.samples), flush=True)
        elif test:
            print(row(name, sentences, read(test), arguments.samples), flush=True)


if __name__ == "__main__":
    main()
