"""Times each command on corpora of growing size, with its peak memory. Prints a Markdown table.

Each command starts its own server on SQLite, so a figure covers the client and all the services.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from emenda_treebank.reader import read_conllu_file
from speed import DATA, EMENDA, describe_machine, print_table, repeat_to

# A child's peak starts from its parent's size, so a small process stands between.
WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(arguments: Sequence[str | Path], home: Path) -> str:
    start = time.perf_counter()
    environment = os.environ | {"EMENDA_HOME": str(home), "EMENDA_URL": ""}
    command = [sys.executable, "-c", WATCHER, EMENDA, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        sys.exit(f"emenda {arguments[0]} failed:\n{done.stderr[-2000:]}")
    megabytes = int(done.stdout) / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return f"{time.perf_counter() - start:.1f} s, {megabytes:,.0f} MB"


def write_corpus(path: Path, words: int) -> None:
    source = read_conllu_file(DATA / "ud-latin/la_proiel-ud-dev.conllu")
    with path.open("wb") as file:
        for number, sentence in enumerate(repeat_to(source, words)):
            file.write(sentence.with_attribute("sent_id", str(number)).to_conllu().encode())


def time_commands(folder: Path, words: int, model: Path) -> dict[str, str]:
    text, backup = folder / "text.conllu", folder / "backup.zip"
    write_corpus(text, words)
    commands: dict[str, Sequence[str | Path]] = {
        "corpus import": ("corpus", "import", "a", text),
        "corpus export": ("corpus", "export", "a"),
        "round start": ("round", "start", "a", "--base", model),
        "round show": ("round", "show", "a"),
        "corpus annotate": ("corpus", "annotate", "a"),
        "corpus export --predictions": ("corpus", "export", "a", "--predictions"),
        "search": ("search", "a", "--lemma", "deus"),
        "corpus import --as corrected": ("corpus", "import", "c", text, "--as", "corrected"),
        "analyse consistency": ("analyse", "consistency", "c"),
        "report, with no model": ("report", "a"),
        "backup": ("backup", backup, "--corpus", "a"),
        "restore": ("restore", backup, "--as", "b"),
        "evaluate": ("evaluate", text, text),
    }
    figures = {}
    for name, arguments in commands.items():
        figures[name] = measure(arguments, folder / "home")
        print(f"{words:,} words, {name}: {figures[name]}", file=sys.stderr)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", type=int, nargs="*", default=[10_000, 1_000_000])
    sizes = parser.parse_args().words
    columns = []
    with tempfile.TemporaryDirectory() as outer:
        model = Path(outer, "model.emenda")
        measure(("train", DATA / "ud-latin/la_proiel-ud-test.conllu", "--out", model), Path(outer))
        for words in sizes:
            with tempfile.TemporaryDirectory() as folder:
                columns.append(time_commands(Path(folder), words, model))
    print(describe_machine())
    rows = [[f"`{name}`", *(column[name] for column in columns)] for name in columns[0]]
    print_table(["command", *(f"{words:,} words" for words in sizes)], rows)


if __name__ == "__main__":
    main()
