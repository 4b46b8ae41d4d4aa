"""Times the lexicon, preparation and a release on a small and a large corpus, on SQLite.

The corpus repeats the Marseille batches, with a third of the words respelt so that its vocabulary
grows. A tenth of it is corrected, and the lexicon has a tenth as many entries as it has words.
The figures are processor time: the client and the services run in this one process.
"""

import io
import json
import os
import tempfile
import time
from collections.abc import Callable
from random import Random

import emenda
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.sentence import Sentence
from speed import DATA, describe_machine, print_table, repeat_to

SIZES = (10_000, 1_000_000)
RULES = {"preparation": {"roman_numerals": True, "lemmas": {"condam": "quondam"}}}


def respelt(word: str, rng: Random) -> str:
    return word + "".join(rng.choices("aeioulmnrst", k=2))


def corpus(words: int, rng: Random) -> list[Sentence]:
    paths = sorted(DATA.glob("marseille/batches/*.conllu"))
    source = [each for path in paths for each in read_conllu_file(path)]
    sentences = []
    for number, sentence in enumerate(repeat_to(source, words)):
        varied = sentence.with_words(
            word._replace(form=respelt(word.form, rng)) if rng.random() < 1 / 3 else word
            for word in sentence.words
        )
        varied = varied.with_attribute("text", varied.spell_out())
        sentences.append(varied.with_attribute("sent_id", f"s{number}"))
    return sentences


def steps(client: emenda.Client, words: int) -> dict[str, Callable[[], object]]:
    name, rng, lexicon = f"c{words}", Random(1), client.lexicon
    sentences = corpus(words, rng)
    corrected = "".join(each.to_conllu() for each in sentences[::10]).encode()
    raw = "".join(s.forms_only().to_conllu() for n, s in enumerate(sentences) if n % 10).encode()
    forms = sorted({word.form for each in sentences for word in each.words})
    rows = [
        [respelt(form, rng), form, "NOUN", "a gloss"] for form in rng.choices(forms, k=words // 10)
    ]
    entries = json.dumps(rows).encode()
    client.import_files(name, [("a.conllu", corrected)], status="corrected", language="la")
    lexicon.set_word_list(name, "Latin", DATA.glob("ud-latin/*-dev.conllu"))
    lexicon.set_word_list(name, "Occitan", DATA.glob("other-languages/oc_*.conllu"))
    return {
        "import without rules": lambda: client.import_files(f"{name}-plain", [("b.conllu", raw)]),
        "import with rules": lambda: client.import_files(name, [("b.conllu", raw)], settings=RULES),
        "undo the rules": lambda: client.prepare(name, undo=True, apply=True),
        "apply them again": lambda: client.prepare(name, apply=True),
        "import the lexicon": lambda: client.import_lexicon(name, ("a.json", entries)),
        "build from corrections": lambda: lexicon.build(name),
        "first page of entries": lambda: lexicon.entries(name),
        "find text": lambda: lexicon.entries(name, "scal"),
        "filter by language, first time": lambda: lexicon.entries(name, language="Occitan"),
        "unknown words, first time": lambda: lexicon.unknown(name),
        "add an entry": lambda: lexicon.add(name, "scalam", "scala", "NOUN"),
        "unknown words after that": lambda: lexicon.unknown(name),
        "export CSV": lambda: lexicon.export(name, io.BytesIO(), format="csv"),
        "release": lambda: client.release(name, io.BytesIO()),
    }


def main() -> None:
    times: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"EMENDA_HOME": home, "EMENDA_URL": ""}
        with emenda.connect() as client:
            for words in SIZES:
                for step, run in steps(client, words).items():
                    start = time.process_time()
                    run()
                    times.setdefault(step, []).append(f"{time.process_time() - start:.2f} s")
    print(describe_machine())
    print_table(["", *(f"{each:,} words" for each in SIZES)], [[k, *v] for k, v in times.items()])


if __name__ == "__main__":
    main()
