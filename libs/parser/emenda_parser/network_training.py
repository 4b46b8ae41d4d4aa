"""Trains a compact or latinpipe model."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path

import torch

from emenda_parser.devices import one_thread
from emenda_parser.examples import Examples
from emenda_parser.features import count_features
from emenda_parser.lemmas import commonest_lemmas
from emenda_parser.manifest import Manifest, NetworkManifest, StoredEncoder
from emenda_parser.members import join_members, member_settings
from emenda_parser.model import Model
from emenda_parser.network import Network, initialise
from emenda_parser.network_file import parse_pretrained
from emenda_parser.network_model import NetworkModel
from emenda_parser.pretrained_encoder import Pretrained, PretrainedEncoder
from emenda_parser.progress import Progress
from emenda_parser.reading import ends_in_punctuation
from emenda_parser.run import Run
from emenda_parser.settings import SHAPE, TrainingSettings
from emenda_parser.training_data import Treebank
from emenda_parser.vocabulary import build_targets, build_vocabulary, labels_of
from emenda_parser.warm_start import copy_weights
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.sentence import Sentence

_PUNCTUATED = 0.9
# compact is too sure of its heads. This best fitted how often they were right in held-out text.
_HEAD_TEMPERATURE = 1.6


def train_networks(
    shared: Manifest,
    treebanks: Sequence[Treebank],
    base: NetworkModel | None,
    folders: Mapping[str, Path],
    device: torch.device,
    progress: Progress,
) -> Model:
    """The first treebank is the main one. An ensemble's members are trained in turn."""
    data = [each.annotated() for each in treebanks]
    members = member_settings(shared.settings)
    if len(members) == 1:
        return _train_member(shared, data, base, folders, device, progress)
    with ExitStack() as stack:
        joined, *files = (stack.enter_context(tempfile.TemporaryFile()) for _ in (0, *members))
        for number, (settings, file) in enumerate(zip(members, files, strict=True)):
            progress.turn = number, len(members)
            own = shared.model_copy(update={"settings": settings})
            _train_member(own, data, base, folders, device, progress).save(file)
        join_members(files, joined)
        return Model.load(joined, "the ensemble", device=str(device))


def _train_member(
    shared: Manifest,
    data: Sequence[Sequence[Sentence]],
    base: NetworkModel | None,
    folders: Mapping[str, Path],
    device: torch.device,
    progress: Progress,
) -> NetworkModel:
    sentences = [sentence for each in data for sentence in each]
    settings = _settle(shared.settings, sentences, base)
    # Members' seeds follow one another, so each starts from another member of a base ensemble.
    start = base.networks[settings.seed % len(base.networks)] if base else None
    pretrained: Pretrained | None
    if base and start and start.pretrained:
        stored = base.manifest.encoders
        pretrained = parse_pretrained(base.manifest, start.pretrained.to_bytes())  # a copy
    else:
        stored, pretrained = _open_encoders(settings, folders)
    lexicon = Lexicon(Entry(*row) for row in shared.lexicon)
    labels = [[word for sentence in each for word in labels_of(sentence)] for each in data]
    forms = [word.form for sentence in sentences for word in sentence.words]
    features = count_features(forms, lexicon) if not pretrained or settings.word_features else []
    lemmas = commonest_lemmas(data[0])
    manifest = NetworkManifest(
        **dict(shared) | {"settings": settings},
        vocabulary=build_vocabulary(
            labels[0],  # another treebank teaches only what can be said in the main one's labels
            [*features, *(base.manifest.vocabulary.features if base else ())],
            lemmas=bool(lemmas),
        ),
        lemmas=lemmas,
        analogy=True,
        head_temperature=1 if pretrained else _HEAD_TEMPERATURE,
        encoders=stored,
    )
    with nullcontext() if pretrained else one_thread():
        network = Network(manifest, pretrained)
        initialise(network, settings.seed)
        if base and start:
            copy_weights(start, base.manifest.vocabulary, network, manifest.vocabulary)
        targets = build_targets([word for each in labels for word in each], manifest.vocabulary)
        text = network.encoder.reader(lexicon.entries).read(forms)._replace(upos=targets.upos)
        lengths = [[len(sentence.words) for sentence in each] for each in data]
        examples = Examples(text, targets, lengths)
        run = Run(network, manifest, examples, device)
        if isinstance(network.encoder, PretrainedEncoder) and not base:
            network.encoder.measure(text, examples.starts, examples.lengths)
        run.learn(progress)
    return NetworkModel(manifest, [network])


def _settle(
    settings: TrainingSettings, sentences: Sequence[Sentence], base: NetworkModel | None
) -> TrainingSettings:
    """The settings with what the base model and the data decide."""
    decided = {name: getattr(base.manifest.settings, name) for name in SHAPE} if base else {}
    if settings.engine == "latinpipe" and settings.dummy_full_stop is None:
        punctuated = sum(ends_in_punctuation(each.words) for each in sentences)
        decided["dummy_full_stop"] = punctuated >= _PUNCTUATED * len(sentences)
    return settings.model_copy(update=decided)


def _open_encoders(
    settings: TrainingSettings, folders: Mapping[str, Path]
) -> tuple[tuple[StoredEncoder, ...], Pretrained | None]:
    if not settings.encoders:
        return (), None
    from emenda_parser.encoder_files import open_encoder  # compact does without transformers

    opened = [open_encoder(name, folders) for name in settings.encoders]
    return tuple(each.stored for each in opened), Pretrained(opened, settings.encoder_layers)
