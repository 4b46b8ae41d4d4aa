"""Runs Stanza's trainers in turn, in a folder of their own."""

import hashlib
import io
import json
import logging
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer

from emenda_parser.archive import Archive, write_archive
from emenda_parser.manifest import Manifest, Processor, StanzaManifest
from emenda_parser.progress import UNUSABLE_CHECKPOINT, Progress
from emenda_parser.stanza_engine import treebank_files as files
from emenda_parser.stanza_engine.layout import LANGUAGE, PACKAGE, part_name
from emenda_parser.stanza_engine.model import StanzaModel
from emenda_parser.stanza_engine.parts import dump_part
from emenda_parser.stanza_engine.recipe import Options, command_line, most_steps, recipe
from emenda_parser.stanza_engine.stanza_log import listening
from emenda_parser.stanza_engine.vectors import write_vectors
from emenda_parser.training_data import Treebank
from emenda_parser.weights import parse_torch_file
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import Sentence

_log = logging.getLogger(__name__)
# Importing the trainers has Stanza print a line for every batch that it reads, from then on.
logging.getLogger("stanza").setLevel(logging.INFO)

_TRAINERS = {
    "tokenize": tokenizer,
    "mwt": mwt_expander,
    "pos": tagger,
    "lemma": lemmatizer,
    "depparse": parser,
}
_STEP = re.compile(r"(?:Finished STEP|Step|epoch) +(\d+)[/:]")
_PARSER_SAVED = "new model checkpoint saved."
_STATE = "state.json"


def train_stanza(
    shared: Manifest,
    treebank: Treebank,
    text: Iterable[Sentence],
    device: torch.device,
    progress: Progress,
) -> StanzaModel:
    """Sentences without annotation count towards the word vectors."""
    settings = shared.settings
    pool = files.split_pool(treebank.annotated(), settings)
    tagged, parsed = pool.where(files.is_tagged), pool.where(files.is_parsed)
    if not (tagged.train and parsed.train):
        raise InputError(
            f"{treebank.name}: Stanza needs sentences with a UPOS for every word, and sentences "
            "with a whole tree. Annotate more, or choose compact, which learns from any cell."
        )
    splits: dict[Processor, files.Split] = {
        "tokenize": pool.where(lambda _: settings.tokenizer_steps > 0),
        "mwt": pool.where(lambda s: settings.tokenizer_steps > 0 and files.has_multiword_tokens(s)),
        "pos": tagged,
        "lemma": pool.where(files.has_lemmas),
        "depparse": parsed,
    }
    splits = {processor: split for processor, split in splits.items() if split.train}
    with tempfile.TemporaryDirectory(prefix="emenda-stanza-") as folder:
        run = _Run(shared, list(splits), Path(folder), device, progress)
        with listening():
            write_vectors([*treebank.sentences, *text], settings, run.file("pretrain"))
        for processor, split in splits.items():
            run.train(processor, split)
        parts = {
            part_name(LANGUAGE, kind): dump_part(parse_torch_file(run.file(kind).read_bytes()))
            for kind in (*splits, "pretrain")
        }
    manifest = StanzaManifest(
        **dict(shared),
        language=LANGUAGE,
        processors={
            each: {"pretrain": PACKAGE} if each in ("pos", "depparse") else {} for each in splits
        },
        steps=run.steps,
    )
    return StanzaModel(manifest, parts, device)


class _Run:
    """A checkpoint holds the finished processors, and the parser's own checkpoint."""

    def __init__(
        self,
        manifest: Manifest,
        processors: Sequence[Processor],
        folder: Path,
        device: torch.device,
        progress: Progress,
    ) -> None:
        self.steps: dict[Processor, int] = {}
        """Of each processor that is finished."""
        self._settings = manifest.settings
        self._hash = hashlib.sha256(manifest.to_bytes()).hexdigest()
        self._most = {each: most_steps(each, self._settings) for each in processors}
        self._kept = [*processors, "depparse_checkpoint"]
        self._folder = folder
        self._device = device
        self._progress = progress
        if progress.checkpoint:
            self._restore(progress.checkpoint)

    def file(self, kind: str) -> Path:
        return self._folder / f"{kind}.pt"

    def train(self, processor: Processor, split: files.Split) -> None:
        if processor in self.steps:
            return
        before, step = sum(self._most[each] for each in self.steps), 0

        def on_line(line: str) -> None:
            nonlocal step
            if match := _STEP.match(line):
                step = int(match[1])
                done = before + min(step, self._most[processor])
                self._progress.advance(done, sum(self._most.values()))
            elif line == _PARSER_SAVED:
                self._progress.offer(self._save)
            else:
                _log.debug("%s: %s", processor, line)

        length = sum(len(each.words) for each in split.train) / len(split.train)
        with listening(on_line):
            options = recipe(processor, self._settings, sentence_length=length)
            self._call(processor, options | self._data(processor, split))
        self.steps[processor] = step
        self._progress.advance(before + self._most[processor], sum(self._most.values()))
        self._progress.offer(self._save)

    def _data(self, processor: Processor, split: files.Split) -> Options:
        train, dev = split.write(self._folder, processor)
        if processor == "tokenize":
            raw, raw_dev = map(files.write_raw_text, split, (train, dev))
            return {
                "txt_file": raw.text,
                "label_file": raw.labels,
                "mwt_json_file": raw.expansions,
                "dev_txt_file": raw_dev.text,
                "dev_label_file": raw_dev.labels,
                "max_seqlen": files.tokenizer_window(split.train),
                "use_mwt" if "mwt" in self._most else "no_use_mwt": True,
            }
        if processor == "depparse":
            # As in Stanza's scripts, the parser learns from the tags that it will be given.
            train, dev = self._retag(train), self._retag(dev)
        return {"train_file": train, "eval_file": dev} | (
            {"gold_file": dev} if processor == "mwt" else {}
        )

    def _retag(self, path: Path) -> Path:
        tagged = path.with_suffix(".tagged")
        options = {"mode": "predict", "eval_file": path, "output_file": tagged}
        self._call("pos", options | {"no_gold_labels": True})
        return tagged

    def _call(self, processor: Processor, options: Options) -> None:
        options = options | {
            "shorthand": f"{LANGUAGE}_emenda",
            "save_dir": self._folder,
            "save_name": self.file(processor),
            "device": self._device,
        }
        if processor != "lemma":
            options["lang"] = LANGUAGE
        if processor in ("pos", "depparse"):
            options["wordvec_pretrain_file"] = self.file("pretrain")
        _TRAINERS[processor].main(command_line(options))

    def _save(self) -> bytes:
        state = json.dumps({"run": self._hash, "steps": self.steps}).encode()
        kept = [(each, self.file(each)) for each in self._kept]
        file = io.BytesIO()
        write_archive(
            file, [(_STATE, state), *((n, p.read_bytes()) for n, p in kept if p.exists())]
        )
        return file.getvalue()

    def _restore(self, checkpoint: bytes) -> None:
        try:
            archive = Archive(io.BytesIO(checkpoint), "checkpoint")
            state = json.loads(archive.read(_STATE))
            kept = {each: archive.read(each) for each in self._kept if each in archive}
        except InputError:
            state = {}
        if state.get("run") != self._hash:
            _log.warning(UNUSABLE_CHECKPOINT)
            return
        self.steps = state["steps"]
        for kind, data in kept.items():
            self.file(kind).write_bytes(data)
