"""Real rounds, with existing annotation standing in for the expert."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from emenda.client import Client, is_model_file
from emenda.waiting import Json, Watcher
from emenda_common.corpus_settings import changed
from emenda_common.errors import Conflict
from emenda_common.vocabulary import REPLAY
from emenda_parser.manifest import read_manifest
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.lexicon_files import read_lexicon_file
from emenda_treebank.marks import not_for_training
from emenda_treebank.reader import read_conllu, read_conllu_file, with_id_and_text
from emenda_treebank.sentence import Sentence
from emenda_treebank.structure import check_tree


@dataclass(frozen=True)
class Material:
    """What a replay runs on, read and checked before anything is stored."""

    files: Mapping[str, Sequence[Sentence]]
    gold: Sequence[Sentence]
    lexicon: bytes | None

    @classmethod
    def read(
        cls, paths: Sequence[Path], gold_path: Path | None, lexicon: Path | None, notes: Notes
    ) -> "Material":
        gold = _annotated(gold_path, notes) if gold_path else []
        in_gold = {(sentence.sent_id, sentence.characters) for sentence in gold}
        texts = {characters for _, characters in in_gold}
        files: dict[str, list[Sentence]] = {}
        for path in paths:
            kept = []
            for sentence in _annotated(path, notes):
                # Where either has no ID, nothing shows that the same text is another sentence.
                text = sentence.characters
                if not_for_training(sentence):
                    notes.add(str(path), sentence.line, "marked as gold or predicted: left out")
                elif text in texts and (
                    not sentence.sent_id or in_gold & {(sentence.sent_id, text), (None, text)}
                ):
                    notes.add(str(path), sentence.line, "also in gold: left out of the batches")
                else:
                    kept.append(sentence)
            if kept:
                files[str(path)] = kept
        if not files:
            raise InputError("The files hold no sentence that is not in gold.")
        ids = Counter(each.sent_id for sentences in (gold, *files.values()) for each in sentences)
        if None in ids or max(ids.values()) > 1:  # the stand-in expert finds a sentence by its ID
            numbers = map(str, count(1))
            gold = [each.with_attribute("sent_id", next(numbers)) for each in gold]
            for name, sentences in files.items():
                files[name] = [each.with_attribute("sent_id", next(numbers)) for each in sentences]
        trained_on = {each.characters for sentences in files.values() for each in sentences}
        for sentence in gold:
            if sentence.characters in trained_on:
                notes.add(
                    str(gold_path), sentence.line, "a batch has a sentence with this text too"
                )
        return cls(files, gold, read_lexicon_file(lexicon, notes).to_bytes() if lexicon else None)


def _annotated(path: Path, notes: Notes) -> list[Sentence]:
    sentences = read_conllu_file(path, notes)
    if not sentences:
        raise InputError.at(str(path), 1, "the file holds no sentences.")
    for sentence in sentences:
        check_tree(sentence, str(path))
        if not sentence.has_tree:
            cause = "a head or relation is missing, and a replay needs whole trees."
            raise InputError.at(str(path), sentence.line, cause)
    return sentences


def _file(name: str, sentences: Sequence[Sentence]) -> tuple[str, bytes]:
    whole = (with_id_and_text(each, name, 0, Notes()) for each in sentences)
    return name, "".join(sentence.to_conllu() for sentence in whole).encode()


def set_up(
    client: Client,
    material: Material,
    name: str | None,
    settings: Mapping[str, Any],
    base: str | None,
) -> str:
    """Make a new corpus in which the sentences have their forms and nothing else."""
    changed({}, settings)
    if base and is_model_file(base):
        with Path(base).open("rb") as file:
            read_manifest(file, base)
    elif base:
        client.model(base)
    taken = {corpus["name"] for corpus in client.corpora()}
    if name in taken:
        raise Conflict(f"There is a corpus {name} already, and a replay needs a new one.")
    name = name or next(free for n in count(1) if (free := f"replay-{n}") not in taken)
    hidden = [
        _file(source, [sentence.forms_only() for sentence in sentences])
        for source, sentences in material.files.items()
    ]
    client.import_files(name, hidden)
    client.configure(name, settings)
    if material.gold:
        client.import_files(name, [_file("gold", material.gold)], status="gold")
    if material.lexicon:
        client.import_lexicon(name, ("lexicon.json", material.lexicon))
    if base:
        client.add_model(name, base, base=True)
    return name


def run_rounds(
    client: Client, corpus: str, material: Material, *, by_file: bool, watch: Watcher | None = None
) -> Iterator[Json]:
    """Yield each round when it is done, until the files or the sentences are used up."""
    answers = {each.sent_id: each for sentences in material.files.values() for each in sentences}
    ceiling = client.corpus(corpus)["settings"]["batch_words"] or float("inf")
    for number in count():
        file = [*material.files, None][number] if by_file else None
        left = material.files.get(file or "", ()) if by_file else answers.values()
        if not any(len(sentence.words) <= ceiling for sentence in left):
            if file:
                continue
            return
        client.start_round(corpus, file=file, watch=watch)
        client.export_batch(corpus, batch := io.BytesIO())
        batch.seek(0)
        corrections = [answers.pop(sentence.sent_id) for sentence in read_conllu(batch, "batch")]
        client.submit_files(corpus, [_file("corrections", corrections)], annotator=REPLAY)
        yield client.finish_round(corpus, watch=watch)
