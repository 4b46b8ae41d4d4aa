"""Trains a model of any engine on annotated sentences."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from emenda_parser.devices import choose_device
from emenda_parser.manifest import Manifest, lexicon_rows
from emenda_parser.model import Model
from emenda_parser.network_model import NetworkModel
from emenda_parser.network_training import train_networks
from emenda_parser.progress import Progress
from emenda_parser.settings import TrainingSettings
from emenda_parser.training_data import Treebank
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import Sentence
from emenda_treebank.splitting.splitter import Splitter

__all__ = ["Treebank", "can_start_from", "train"]

_log = logging.getLogger(__name__)


def can_start_from(settings: TrainingSettings, base: Manifest) -> bool:
    """Whether training can take over a base model's weights. Stanza always starts afresh."""
    return settings.engine == base.settings.engine != "stanza"


def train(
    sentences: Sequence[Sentence],
    settings: TrainingSettings,
    *,
    name: str,
    licence: str = "",
    auxiliary: Sequence[Treebank] = (),
    text: Iterable[Sentence] = (),
    lexicon: Lexicon | None = None,
    base: Model | None = None,
    encoder_folders: Mapping[str, Path] | None = None,
    device: str = "auto",
    on_progress: Callable[[int, int], None] | None = None,
    checkpoint: bytes | None = None,
    on_checkpoint: Callable[[bytes], None] | None = None,
    checkpoint_seconds: float = 60,
) -> Model:
    """Learn from every value that the sentences have. `name` and `licence` describe them.

    `text` is more of the same corpus, from whose forms Stanza's word vectors learn too.
    `encoder_folders` has the folder of each `@NAME` among the settings' encoders. `on_progress`
    gets the steps done and the steps in all. What `on_checkpoint` gets can be given as
    `checkpoint` to another call with the same arguments, which then goes on from there.
    """
    place = choose_device(device)
    progress = Progress(on_progress, checkpoint, on_checkpoint, checkpoint_seconds)
    main = Treebank(name, licence, sentences)
    if base and not can_start_from(settings, base.manifest):
        _log.warning("The base model's weights do not fit this engine. Training starts afresh.")
        base = None
    shared = Manifest(
        settings=settings,
        data=main.describe(),
        auxiliary=tuple(each.describe() for each in auxiliary),
        bases=(base.manifest.data, *base.manifest.auxiliary, *base.manifest.bases) if base else (),
        lexicon=lexicon_rows(lexicon),
        splitter=Splitter.train(sentences).to_bytes().decode(),
    )
    if settings.engine == "stanza":
        if auxiliary:
            raise InputError(
                "The stanza engine learns from one treebank. Remove the auxiliary ones, or choose "
                "compact or latinpipe."
            )
        from emenda_parser.stanza_engine.training import train_stanza

        return train_stanza(shared, main, text, place, progress)
    assert base is None or isinstance(base, NetworkModel)
    return train_networks(shared, [main, *auxiliary], base, encoder_folders or {}, place, progress)
