"""Trains one model: `python -m emenda_training.worker KEY ATTEMPT`."""

import argparse
import logging
import os
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from emenda_common.blobs import BlobStore
from emenda_common.errors import Failure, Unavailable
from emenda_common.logs import log_as_json
from emenda_common.messages import to_plain
from emenda_common.settings import load_settings
from emenda_common.stubs.training_pb2 import TrainingInputs
from emenda_common.validation import validated
from emenda_parser.manifest import read_manifest
from emenda_parser.settings import TrainingSettings
from emenda_parser.training_data import Treebank
from emenda_training.run_files import CHECKPOINT, INPUTS, RESULT, RunFiles
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.reader import read_conllu
from emenda_treebank.sentence import Sentence

_log = logging.getLogger("emenda.training")
_TRY_AGAIN = 75


class _Progress:
    """Reports from a thread of its own, so that a slow store never holds training up."""

    def __init__(self, files: RunFiles) -> None:
        self._files = files
        self._now = (0, 0)
        threading.Thread(target=self._report, daemon=True).start()

    def __call__(self, step: int, steps: int) -> None:
        if step * 10 // steps > self._now[0] * 10 // steps:
            _log.info("training", extra={"step": step, "steps": steps})
        self._now = (step, steps)

    def _report(self) -> None:
        while True:
            with suppress(Unavailable):
                self._files.write(self._files.progress, b"%d %d" % self._now)
                if self._files.read(self._files.failure):
                    os._exit(1)
            time.sleep(1)


def _unpack_encoders(blobs: BlobStore, inputs: TrainingInputs, folder: Path) -> dict[str, Path]:
    if not inputs.encoder_blobs:
        return {}
    from emenda_parser.encoder_files import unpack_encoder  # compact does without transformers

    folders = {name: folder / str(number) for number, name in enumerate(inputs.encoder_blobs)}
    for name, blob in inputs.encoder_blobs.items():
        with blobs.open(blob) as file:
            unpack_encoder(file, name, folders[name])
    return folders


def _read(blobs: BlobStore, blob: str, name: str) -> list[Sentence]:
    with blobs.open(blob) as file:
        return list(read_conllu(file, name))


def train_model(blobs: BlobStore, files: RunFiles, device: str, checkpoint_seconds: float) -> str:
    progress = _Progress(files)
    from emenda_parser.model import Model  # after the first report: torch takes seconds to import
    from emenda_parser.training import can_start_from, train

    def keep_checkpoint(checkpoint: bytes) -> None:
        with suppress(Unavailable):
            files.write(CHECKPOINT, checkpoint)
            _log.info("checkpoint kept")

    inputs = TrainingInputs.FromString(files.read(INPUTS) or b"")
    sentences = _read(blobs, inputs.snapshot_blob, "corrections")
    lexicon = Lexicon.from_bytes(blobs.read(inputs.lexicon_blob)) if inputs.lexicon_blob else None
    settings = validated(TrainingSettings, to_plain(inputs.settings))
    base = None
    if inputs.base_blob:
        with blobs.open(inputs.base_blob) as file:
            if can_start_from(settings, read_manifest(file, "the base model")):
                base = Model.load(file, "the base model", device=device)
            else:
                _log.info("the base model's weights do not fit this engine: starting afresh")
    checkpoint = files.read(CHECKPOINT)
    _log.info("starting", extra={"sentences": len(sentences), "resumed": checkpoint is not None})
    with tempfile.TemporaryDirectory(prefix="emenda-encoders-") as folder:
        model = train(
            sentences,
            settings,
            name=inputs.data_name or inputs.corpus,
            licence=inputs.licence,
            auxiliary=[
                Treebank(each.name, each.licence, _read(blobs, each.conllu_blob, each.name))
                for each in inputs.auxiliary
            ],
            text=_read(blobs, inputs.text_blob, "text") if inputs.text_blob else (),
            lexicon=lexicon,
            base=base,
            encoder_folders=_unpack_encoders(blobs, inputs, Path(folder)),
            device=device,
            on_progress=progress,
            checkpoint=checkpoint,
            on_checkpoint=keep_checkpoint,
            checkpoint_seconds=checkpoint_seconds,
        )
    with tempfile.TemporaryFile() as file:
        model.save(file)
        return blobs.put(file)


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, however it dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(_TRY_AGAIN)


def main() -> int:
    parser = argparse.ArgumentParser(description="Train one model.")
    parser.add_argument("key")
    parser.add_argument("attempt", type=int)
    parser.add_argument("--checkpoint-seconds", type=float, default=60)
    parser.add_argument("--with-parent", action="store_true", help="end when standard input does")
    options = parser.parse_args()
    # A container's first process ignores the signals that it does not handle.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(_TRY_AGAIN))
    if options.with_parent:
        threading.Thread(target=_end_with_parent, daemon=True).start()
    settings = load_settings()
    log_as_json(logging.StreamHandler(), "INFO")
    blobs = BlobStore.from_settings(settings)
    files = RunFiles(blobs.objects, options.key, options.attempt)
    try:
        if files.read(RESULT) is None:
            model = train_model(blobs, files, settings.device, options.checkpoint_seconds)
            files.write(RESULT, model.encode())
        files.delete(CHECKPOINT)
    except (Unavailable, OSError) as error:
        _log.warning("interrupted", extra={"cause": error})
        return _TRY_AGAIN
    except Exception as error:
        _log.exception("failed")
        files.write(files.failure, _cause(error).encode())
        return 1
    _log.info("done")
    return 0


def _cause(error: Exception) -> str:
    if isinstance(error, InputError | Failure):
        return str(error)
    # torch reports a failed allocation as a RuntimeError.
    if isinstance(error, MemoryError) or any(
        sign in str(error) for sign in ("out of memory", "can't allocate memory")
    ):
        return "Training ran out of memory."
    return f"Training met an unexpected {type(error).__name__}. `emenda model log` has the details."


if __name__ == "__main__":
    sys.exit(main())
