"""Whether the analyses' advice is good, through real servers and on the public data.

python benchmarks/analyses.py stop | review | start
"""

import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

from emenda import Client, connect
from emenda.replay import Material, run_rounds, set_up
from emenda.terminal import table
from emenda_treebank.analysis.formats import cell_text, text_rows
from emenda_treebank.errors import Notes
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.sentence import Sentence
from planting import confusions, plant

DATA = Path(os.environ.get("EMENDA_DATA", "../shared/data"))
BATCHES = sorted(DATA.glob("marseille/batches/*.conllu"))
LATIN = [
    DATA / f"ud-latin/la_{each}.conllu"
    for each in ("ittb-ud-dev", "llct-ud-dev", "perseus-ud-train", "proiel-ud-dev", "udante-ud-dev")
]


def file_of(name: str, sentences: Iterable[Sentence]) -> tuple[str, bytes]:
    return name, "".join(each.to_conllu() for each in sentences).encode()


def read(paths: Sequence[Path]) -> list[Sentence]:
    return [sentence for path in paths for sentence in read_conllu_file(path)]


def stop(client: Client) -> None:
    """The signal after each round of a replay, beside what the next round really bought."""
    marseille = (DATA / "marseille/gold.conllu", DATA / "marseille/lexicon.json")
    birchbark = DATA / "other-languages/orv_birchbark-ud-train.conllu"
    for name, files, (gold, lexicon), words in (
        ("marseille", BATCHES, marseille, None),
        ("marseille-active", BATCHES, marseille, 1620),
        ("llct", LATIN[1:2], (DATA / "ud-latin/la_llct-ud-test.conllu", None), 2700),
        ("birchbark", [birchbark], (birchbark.with_stem("orv_birchbark-ud-test"), None), 1000),
    ):
        material = Material.read(files, gold, lexicon, Notes())
        set_up(client, material, name, {"batch_words": words, "withhold_gold_words": False}, None)
        list(run_rounds(client, name, material, by_file=not words))
        signals = client.analyses.get(name, "stop")["tables"]["signals"]
        bought = [cell_text(b["las"] - a["las"], "points") for a, b in pairwise(signals["rows"])]
        rows = [[*row, each] for row, each in zip(text_rows(signals), [*bought, ""], strict=True)]
        print(
            name,
            table([*(c["key"] for c in signals["columns"]), "bought"], rows),
            sep="\n",
            flush=True,
        )


def review(client: Client) -> None:
    """The share of planted errors that the review queue holds."""
    occitan = DATA / "other-languages/oc_ttb-ud-train.conllu"
    for name, files in (("marseille", BATCHES), ("llct", LATIN[1:2]), ("occitan", [occitan])):
        clean = read(files)
        sentences, places = plant(clean, confusions(clean), Random(2))
        client.import_files(f"{name}-planted", [file_of(name, sentences)], status="corrected")
        client.analyses.cross_validate(f"{name}-planted")
        queue = client.analyses.get(f"{name}-planted", "review")["tables"]["queue"]["rows"]
        planted = {(sentences[number].sent_id, place + 1) for number, place in places}
        found = planted & {(row["sent_id"], row["word"]) for row in queue}
        share = len(found) / len(planted)
        print(f"{name}: {share:.1%} of {len(planted)}, in {len(queue)} words", flush=True)


def start(client: Client) -> None:
    """The LAS of the base model that is ranked first without annotation, beside the best one's."""
    client.import_files("bases", [file_of("text", read(BATCHES[:1]))])
    models = {path: client.train_base("bases", [path])["name"] for path in LATIN}
    for files in (BATCHES, *([each] for each in LATIN)):
        name, sentences = files[0].stem, read(files)
        client.import_files(name, [file_of("text", (each.forms_only() for each in sentences[::2]))])
        client.import_files(name, [file_of("answers", sentences[1::2])], status="gold")
        for path in models.keys() - files:
            client.add_model(name, models[path])
        result = client.analyses.get(name, "start")
        las = {row["model"]: row["LAS"] for row in result["tables"]["baselines"]["rows"]}
        print(name, *(f"{100 * las[each]:.1f}" for each in result["ranking"]), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("EMENDA_URL", None)
        os.environ["EMENDA_HOME"] = home
        with connect() as connected:
            for asked in sys.argv[1:]:
                {"stop": stop, "review": review, "start": start}[asked](connected)
