"""Times typical searches through the library, HTTP and the command. Prints Markdown tables.

The corpus is a Latin treebank repeated, in documents of 25 sentences with invented dates. Each
repeat has one form and lemma in ten spelled its own way, so that the vocabulary grows as well.
"""

import argparse
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

import emenda
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.search.columns import Words
from emenda_treebank.search.counting import count
from emenda_treebank.search.matching import stretches_of
from emenda_treebank.search.metadata import Stretch
from emenda_treebank.search.queries import Query
from emenda_treebank.sentence import Sentence
from speed import DATA, EMENDA, describe_machine, print_table, repeat_to

LEMMA = 'pattern { X [lemma="dominus"] }'
QUERIES = {
    "a lemma": (LEMMA, ""),
    "a lemma, by decade": (LEMMA, "decade"),
    "a regular expression": ("pattern { X [form=/.*orum/i] }", ""),
    "all nouns, by lemma": ("pattern { X [upos=NOUN] }", "X.lemma"),
    "subject, object, verb": ("pattern { V -[nsubj]-> S; V -[obj]-> O; S << O; O << V }", ""),
    "disagreement in case": ("pattern { N -[amod]-> A; N.Case <> A.Case }", ""),
    "verbs without a subject": ("pattern { V [upos=VERB] } without { V -[1=nsubj]-> * }", ""),
    "dominance": ("pattern { V [upos=VERB]; P [PronType=Rel]; V ->> P }", ""),
    "non-projective trees": ("global { is_not_projective }", ""),
}
EXPLODING = "pattern { A []; B []; C []; D []; E []; F [] } without { A [] }"
TOKEN = "a-token-for-the-benchmark-only"


def make_corpus(words: int) -> list[Sentence]:
    source, corpus = read_conllu_file(DATA / "ud-latin/la_proiel-ud-dev.conllu"), []
    for number, sentence in enumerate(repeat_to(source, words)):
        mark = str(number // len(source))
        own = sentence.with_words(
            w if (number + at) % 10 else w._replace(form=mark + w.form, lemma=mark + w.lemma)
            for at, w in enumerate(sentence.words)
        )
        opening = [f"# newdoc id = d{number}", f"# meta::date = {1250 + number // 25 % 200}-01"]
        comments = [*opening * (number % 25 == 0), f"# sent_id = {number}"]
        corpus.append(replace(own, comments=comments).with_attribute("text", own.spell_out()))
    return corpus


def seconds(action: Callable[[], object], times: int = 5) -> str:
    """The median."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        taken.append(time.perf_counter() - start)
    return f"{statistics.median(taken):.2f}"


def environment(home: Path) -> dict[str, str]:
    return os.environ | {"EMENDA_HOME": str(home), "EMENDA_URL": "", "EMENDA_TOKEN": TOKEN}


def command(home: Path, *arguments: str | Path) -> None:
    done = subprocess.run([EMENDA, *arguments], env=environment(home), capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())


@contextmanager
def serving(home: Path) -> Iterator[emenda.Client]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arguments: list[str | Path] = [EMENDA, "serve", "--port", str(port)]
    with (
        subprocess.Popen(
            arguments, env=environment(home), stdout=DEVNULL, stderr=DEVNULL
        ) as server,
        emenda.Client(f"http://127.0.0.1:{port}", TOKEN, local=True) as client,
    ):
        try:
            while server.poll() is None:
                with suppress(emenda.Unavailable):
                    client.corpora()
                    break
                time.sleep(0.1)
            yield client
        finally:
            server.terminate()


def in_library(stretches: list[Stretch], request: str, by: str) -> int:
    fresh = (replace(each, words=Words(each.words.table)) for each in stretches)
    return count(Query(request, by), fresh, slice(0, 50)).hits.total()


def time_changes(client: emenda.Client) -> dict[str, str]:
    def refused() -> None:
        with suppress(emenda.InputError):
            client.search.find("a", EXPLODING)
            raise SystemExit("The exploding request was not refused.")

    def rewrite(rule: str) -> dict[str, str]:
        preview = client.search.preview("a", rule)
        apply = partial(client.search.rewrite, "a", rule, preview["fingerprint"])
        waits, size = ["0"], f"{preview['sentences']:,} sentences"
        with ThreadPoolExecutor(1) as pool:
            applying = pool.submit(seconds, apply, 1)
            while not applying.done():
                waits.append(seconds(partial(client.configure, "a", {}), 1))
                time.sleep(0.2)
        return {
            f"applying a rewrite of {size}": applying.result(),
            f"the longest wait of another write during the {size}": max(waits, key=float),
        }

    find = partial(client.search.find, "a", LEMMA)
    figures = {"refusing six unconnected nodes": seconds(refused)}
    with tempfile.TemporaryFile() as out:
        nouns = partial(client.search.export, "a", QUERIES["all nouns, by lemma"][0], out)
        figures["all nouns as CSV"] = seconds(nouns, 1)
    rewrite('pattern { X [] } global { sent_id = "7" } commands { X.xpos = new }')
    figures["the first search after a save"] = seconds(find, 1)
    figures |= rewrite(LEMMA + " commands { X.xpos = new }")
    figures["the first search after that"] = seconds(find, 1)
    figures |= rewrite("pattern { X [] } global { sent_id < 20000 } commands { X.xpos = all }")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", type=int, nargs="?", default=1_000_000)
    corpus = make_corpus(words := parser.parse_args().words)
    stretches, rows = list(stretches_of(corpus)), []
    with tempfile.TemporaryDirectory() as folder:
        home, text = Path(folder, "home"), Path(folder, "text.conllu")
        text.write_text("".join(each.to_conllu() for each in corpus), encoding="utf-8")
        command(home, "corpus", "import", "a", text, "--as", "corrected")
        search = partial(command, home, "search", "a", LEMMA)
        others = {
            "`emenda search`, no server and no index": seconds(search, 1),
            "`emenda search`, no server": seconds(search, 3),
            "`emenda corpus list`, no server": seconds(partial(command, home, "corpus", "list"), 3),
        }
        with serving(home) as client:
            for title, (request, by) in QUERIES.items():
                library = partial(in_library, stretches, request, by)
                http = partial(client.search.find, "a", request, by=by)
                if (hits := library()) != http()["hits"]:
                    raise SystemExit(f"The library and the server disagree on {title}.")
                rows.append([title, f"{hits:,}", seconds(library), seconds(http)])
            others["`emenda search`, with a server"] = seconds(search, 3)
            others |= time_changes(client)
        stored = sum(each.stat().st_size for each in (home / "caches/search/a").iterdir())
    print(f"{describe_machine()}\n{words:,} words in {len(corpus):,} sentences.")
    print(f"The index takes {stored / 1e6:.0f} MB in the store.")
    print(f"Load average over the last five minutes: {os.getloadavg()[1]:.1f}.")
    print_table(["query", "hits", "library, s", "HTTP, s"], rows)
    print_table(["step", "s"], [list(each) for each in others.items()])


if __name__ == "__main__":
    main()
