"""Counts the keys from the round-nine pre-annotation to the published `s9.conllu`."""

import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import emenda
from emenda_treebank.alignment import value_of
from emenda_treebank.reader import read_conllu_file, read_conllu_text
from emenda_treebank.sentence import COLUMNS, Row, Sentence
from typist import MORPHOLOGY, SYNTAX, Typist, launch

DATA = Path(os.environ.get("EMENDA_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
READING_SECONDS = 0.3
"""Far less than anyone needs for a sentence, so what is fetched ahead is not flattered."""
_STOPWATCH = """() => {
  window.waits = [];
  let pressed = 0;
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.id === "grid") pressed = event.timeStamp;
  }, true);
  let shown = "";
  new MutationObserver(() => {
    const [id, since] = [document.getElementById("sent-id").textContent, pressed];
    const painted = () => waits.push(performance.now() - since);
    if (id !== shown && since) requestAnimationFrame(() => setTimeout(painted));
    shown = id;
  }).observe(document.getElementById("about"), { childList: true });
}"""


def prepare(client: emenda.Client, answers: list[Sentence]) -> None:
    """A model of the first eight batches, and the ninth as the open round."""
    marseille = DATA / "marseille"
    earlier = [marseille / f"batches/s{number}.conllu" for number in range(1, 9)]
    client.import_files("m", earlier, status="corrected", language="la")
    bare = "".join(each.forms_only().to_conllu() for each in answers).encode()
    client.import_files("m", [("s9.conllu", bare)])
    client.import_lexicon("m", marseille / "lexicon.json")
    words = [word for each in answers for word in each.words]
    features = {
        f"{name}={value}"
        for word in words
        for name, _, values in (each.partition("=") for each in word.feats.split("|"))
        for value in values.split(",")
        if values
    }
    client.configure("m", {"learn_within_batch": False})
    client.configure(
        "m", {"labels": {"feats": sorted(features), "deprel": sorted({w.deprel for w in words})}}
    )
    client.train("m")
    client.start_round("m", file="s9.conllu")


def differing(shown: list[Row], answer: Sentence, columns: tuple[str, ...]) -> int:
    pairs = zip(shown, answer.words, strict=True)
    return sum(any(value_of(a, c) != value_of(b, c) for c in columns) for a, b in pairs)


def drive(page: Page, answers: dict[str | None, Sentence]) -> None:
    typist = Typist(page)
    typist.look()
    page.evaluate(_STOPWATCH)
    wrong = {"syntax": 0, "morphology": 0}
    correct_sentences = their_keys = 0
    while (screen := typist.look()).sent_id:
        answer, before = answers[screen.sent_id], typist.keys.total()
        time.sleep(READING_SECONDS)
        for purpose, columns in (("syntax", SYNTAX), ("morphology", MORPHOLOGY)):
            wrong[purpose] += differing(screen.words, answer, columns)
            typist.correct(answer, columns, purpose)
        typist.accept()
        if not differing(screen.words, answer, COLUMNS):
            correct_sentences += 1
            their_keys += typist.keys.total() - before
    waits = sorted(page.evaluate("waits"))
    print("| | count | keys | keys for each |\n|---|---|---|---|")
    for label, count, keys in (
        ("words with a wrong head or relation", wrong["syntax"], typist.keys["syntax"]),
        (
            "words with a wrong lemma, tag or feature",
            wrong["morphology"],
            typist.keys["morphology"],
        ),
        ("sentences with nothing wrong", correct_sentences, their_keys),
        ("all sentences", len(answers), typist.keys.total()),
    ):
        print(f"| {label} | {count} | {keys} | {keys / count:.2f} |")
    print(
        f"\nFrom Enter to the next sentence, painted: median {statistics.median(waits):.0f} ms, "
        f"95th percentile {waits[len(waits) * 95 // 100]:.0f} ms, longest {waits[-1]:.0f} ms."
    )


def main() -> None:
    answers = read_conllu_file(DATA / "marseille/batches/s9.conllu")
    token = secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as home:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("EMENDA_")}
        server = subprocess.Popen(
            [sys.executable, "-m", "emenda", "serve", "--port", "0"],
            env=inherited
            | {"EMENDA_HOME": home, "EMENDA_TOKEN": token, "EMENDA_LOG_LEVEL": "ERROR"},
            stdout=subprocess.PIPE,
            text=True,
        )
        try:
            url = next(iter(server.stdout or ())).split()[-1]
            with emenda.Client(url, token, local=True) as client, sync_playwright() as playwright:
                prepare(client, answers)
                page = launch(playwright).new_page(
                    base_url=url, viewport={"width": 1440, "height": 900}
                )
                page.goto(f"/sign-in?token={token}")
                page.goto("/corpora/m/edit?queue=round-1")
                drive(page, {each.sent_id: each for each in answers})
                saved = read_conllu_text(
                    page.request.get("/api/v1/corpora/m/rounds/1/batch").text()
                )
        finally:
            server.terminate()
            server.wait()
    if left := sum(
        differing(list(a.words), b, COLUMNS) for a, b in zip(saved, answers, strict=True)
    ):
        sys.exit(f"{left} saved words differ from the published corrections.")
    print("What the server saved equals the published corrections in all six columns.")


if __name__ == "__main__":
    main()
