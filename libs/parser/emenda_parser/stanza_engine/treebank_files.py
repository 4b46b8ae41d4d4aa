"""Splits the sentences, and writes them as the files that Stanza trains on."""

import io
import math
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from random import Random
from typing import NamedTuple

from stanza.utils.datasets import prepare_tokenizer_data

from emenda_parser.examples import MAX_PIECE
from emenda_parser.settings import TrainingSettings
from emenda_treebank.sentence import MISSING, Row, Sentence, compose

_SENTENCES_IN_A_PARAGRAPH = 20


class Split(NamedTuple):
    train: list[Sentence]
    dev: list[Sentence]

    def where(self, usable: Callable[[Sentence], bool]) -> "Split":
        """The sentences that suit one processor. If either side has none, it takes the other's."""
        train, dev = (list(filter(usable, each)) for each in self)
        return Split(train or dev, dev or train)

    def write(self, folder: Path, name: str) -> tuple[Path, Path]:
        paths = folder / f"{name}-train.conllu", folder / f"{name}-dev.conllu"
        for path, sentences in zip(paths, self, strict=True):
            path.write_text("".join(_plain(each).to_conllu() for each in sentences), "utf-8")
        return paths


def split_pool(sentences: Sequence[Sentence], settings: TrainingSettings) -> Split:
    """Shuffle, set the held-out share aside, and take the development share from the rest."""
    pool = list(sentences)
    Random(settings.seed).shuffle(pool)
    pool = pool[int(len(pool) * settings.held_out) :]
    dev = int(len(pool) * settings.development)
    return Split(pool[dev:], pool[:dev])


def is_tagged(sentence: Sentence) -> bool:
    return all(word.upos != MISSING for word in sentence.words)


def has_lemmas(sentence: Sentence) -> bool:
    return any(word.lemma != MISSING for word in sentence.words)


def has_multiword_tokens(sentence: Sentence) -> bool:
    return any("-" in row.id for row in sentence.rows)


def is_parsed(sentence: Sentence) -> bool:
    """Whether it is one whole tree, and short enough: Stanza scores every relation of every arc."""
    if not sentence.has_tree or len(sentence.words) > MAX_PIECE:
        return False
    children: dict[str, list[str]] = {}
    for word in sentence.words:
        children.setdefault(word.head, []).append(word.id)
    reached = ["0"]
    for each in reached:
        reached += children.get(each, [])
    return len(children.get("0", ())) == 1 and len(reached) > len(sentence.words)


def readable_feats(feats: str) -> str:
    """Stanza stops at a feature that is not `Name=Value`."""
    return "|".join(each for each in feats.split("|") if each.count("=") == 1) or MISSING


def _plain(sentence: Sentence) -> Sentence:
    """Stanza's scorer wants a tree even to score tags, so a sentence without one gets a chain."""
    parsed = is_parsed(sentence)
    rows = []
    for row in sentence.rows:
        form = _spelling(row)
        if row.id.isdigit():
            arc = (row.head, row.deprel) if parsed else (str(int(row.id) - 1), "dep")
            tags = row.upos, row.xpos, readable_feats(row.feats)
            rows.append(Row(row.id, form, compose(row.lemma), *tags, *arc))
        elif "-" in row.id:
            rows.append(Row(row.id, form))
    return Sentence([], rows)


def _spelling(row: Row) -> str:
    return " ".join(compose(row.form).split()) or MISSING


class RawText(NamedTuple):
    """Running text, the boundary after each of its characters, and its multiword tokens."""

    text: Path
    labels: Path
    expansions: Path


def write_raw_text(sentences: Sequence[Sentence], conllu: Path) -> RawText:
    """Write the tokenizer's files beside `conllu`, which holds the same sentences."""
    files = RawText(*(conllu.with_suffix(each) for each in (".txt", ".labels", ".json")))
    lines = [_running_text(each) for each in sentences]
    paragraphs = (
        " ".join(lines[start : start + _SENTENCES_IN_A_PARAGRAPH])
        for start in range(0, len(lines), _SENTENCES_IN_A_PARAGRAPH)
    )
    files.text.write_text("\n\n".join(paragraphs) + "\n\n", "utf-8")
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        prepare_tokenizer_data.main(
            [str(each) for each in (files.text, conllu, "-o", files.labels, "-m", files.expansions)]
        )
    return files


def tokenizer_window(sentences: Sequence[Sentence]) -> int:
    """Three average sentences, in whole hundreds of characters, as Stanza's scripts have it."""
    mean = sum(len(_running_text(each)) + 1 for each in sentences) / len(sentences)
    return 100 * math.ceil(3 * mean / 100)


def _running_text(sentence: Sentence) -> str:
    return "".join(_spelling(each) + " " * each.space_after for each in sentence.tokens()).strip()
