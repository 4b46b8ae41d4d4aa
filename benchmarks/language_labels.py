"""How well the character model guesses the language of lemmas that no list has.

python benchmarks/language_labels.py

Five-fold cross-validation over the lemmas of the Latin dev and train files and of Occitan-TTB.
Lemmas that both have are not scored.
"""

import os
from collections import Counter
from pathlib import Path
from random import Random

from emenda_treebank import languages
from emenda_treebank.errors import Notes
from emenda_treebank.sentence import fold
from emenda_treebank.word_lists import read_word_list

DATA = Path(os.environ.get("EMENDA_DATA", Path(__file__).parents[2] / "shared" / "data"))
FOLDS = 5


def lemmas(*patterns: str) -> list[str]:
    found: set[str] = set()
    for path in (path for pattern in patterns for path in DATA.glob(pattern)):
        with path.open("rb") as file:
            found.update(map(fold, read_word_list(file, path.name, Notes())))
    return Random(1).sample(sorted(found), len(found))


def outcomes(words: dict[str, list[str]]) -> dict[str, Counter[str]]:
    shared = set.intersection(*map(set, words.values()))
    counts: dict[str, Counter[str]] = {language: Counter() for language in words}
    for part in range(FOLDS):
        held = {language: set(each[part::FOLDS]) for language, each in words.items()}
        labeller = languages.Labeller(
            [(name, languages.stored_words(set(each) - held[name])) for name, each in words.items()]
        )
        for language in words:
            counts[language].update(labeller.label(w).language for w in held[language] - shared)
    return counts


def main() -> None:
    words = {
        "Latin": lemmas("ud-latin/*-dev.conllu", "ud-latin/*-train.conllu"),
        "Occitan": lemmas("other-languages/oc_ttb-ud-train.conllu"),
    }
    print("| odds | language | lemmas | right | wrong | indeterminate |\n" + "|---" * 6 + "|")
    for languages.ODDS in (1, 5, 10, 20, 50, 100):
        for language, given in outcomes(words).items():
            total, right, unsure = given.total(), given[language], given[languages.INDETERMINATE]
            shares = " | ".join(f"{n / total:.1%}" for n in (right, total - right - unsure, unsure))
            print(f"| {languages.ODDS} | {language} | {total:,} | {shares} |")


if __name__ == "__main__":
    main()
