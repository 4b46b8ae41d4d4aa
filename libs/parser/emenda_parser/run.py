"""The training loop."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice

import torch
from torch import Tensor

from emenda_parser.averaging import Average
from emenda_parser.batching import Batch, Numbers
from emenda_parser.checkpoint import Checkpoints
from emenda_parser.devices import worker_threads
from emenda_parser.encoder import Text
from emenda_parser.examples import Examples
from emenda_parser.loss import batch_loss
from emenda_parser.manifest import NetworkManifest
from emenda_parser.network import Network, initialise
from emenda_parser.noise import Noise
from emenda_parser.optimizer import Adam
from emenda_parser.progress import UNUSABLE_CHECKPOINT, Progress
from emenda_parser.schedule import Stage, plan_stages
from emenda_parser.side_tasks import SideTasks
from emenda_parser.weights import parse_tensors
from emenda_treebank.errors import InputError

_log = logging.getLogger(__name__)


class Run:
    """Moves a network to `device`, and trains it there."""

    def __init__(
        self, network: Network, manifest: NetworkManifest, examples: Examples, device: torch.device
    ) -> None:
        self._network = network
        self._side_tasks = None
        if manifest.settings.engine == "compact":
            self._side_tasks = SideTasks(manifest)
            initialise(self._side_tasks, manifest.settings.seed + 1)
            self._side_tasks.to(device)
        digest = hashlib.sha256(manifest.to_bytes())
        for weights in self._weights(encoders=True).values():
            digest.update(weights.detach().cpu().contiguous().numpy().data)
        self._hash = digest.hexdigest()
        network.move(device)
        self._device = device
        self._examples = examples
        self._settings = manifest.settings
        self._stages = plan_stages(self._settings, examples.batches_in_an_epoch(self._settings))

    def learn(self, progress: Progress) -> None:
        total = sum(stage.steps for stage in self._stages)
        first, restored = self._restore(progress.checkpoint)
        for number in range(first, len(self._stages)):
            stage, earlier = self._stages[number], self._stages[:number]
            checkpoints, restored = restored or self._begin(number), None
            shown = sum(each.steps * each.batches_in_a_step for each in earlier)
            shown += checkpoints.step * stage.batches_in_a_step
            batches = islice(enumerate(self._examples.batches(self._settings)), shown, None)
            for step in self._steps(stage, checkpoints.optimizer, checkpoints.step, batches):
                if checkpoints.average:
                    checkpoints.average.note(step)
                progress.offer(partial(checkpoints.save, step))
                progress.advance(sum(each.steps for each in earlier) + step, total)

    def _weights(self, *, encoders: bool) -> dict[str, Tensor]:
        weights: dict[str, Tensor] = dict(self._network.named_parameters())
        if self._side_tasks:
            weights |= dict(self._side_tasks.named_parameters("side_tasks"))
        if encoders and self._network.pretrained:
            weights |= dict(self._network.pretrained.transformers.named_parameters("pretrained"))
        return weights

    def _begin(self, number: int) -> Checkpoints:
        stage = self._stages[number]
        weights = self._weights(encoders=stage.tunes_encoders)
        optimizer = Adam(weights, self._settings.weight_decay, stage.square_decay)
        average = Average(weights, stage.steps) if stage.averages else None
        return Checkpoints(optimizer, average, f"{self._hash}.{number}")

    def _restore(self, checkpoint: bytes | None) -> tuple[int, Checkpoints | None]:
        """The stage that it is from. An unusable one is set aside: a fresh start ends the same."""
        if not checkpoint:
            return 0, None
        with suppress(ValueError):
            tensors = parse_tensors(checkpoint)
            for number in range(len(self._stages)):
                if (checkpoints := self._begin(number)).restore(tensors):
                    return number, checkpoints
        _log.warning(UNUSABLE_CHECKPOINT)
        return 0, None

    def _steps(
        self, stage: Stage, optimizer: Adam, done: int, batches: Iterator[tuple[int, Numbers]]
    ) -> Iterator[int]:
        """Take the steps after the first `done`, and yield the number of each when it ends."""
        text, pretrained = self._examples.text, self._network.pretrained
        if pretrained and not stage.tunes_encoders and done < stage.steps:
            text = pretrained.cached(text, self._examples.lengths, self._device)
        gradients = partial(self._gradients, stage, list(optimizer.weights.values()), text)
        with worker_threads(stage.batches_in_a_step) as pool:
            # A lone batch stays on this thread, where torch spreads it over the cores.
            each = pool.map if stage.batches_in_a_step > 1 else map
            for step in range(done + 1, stage.steps + 1):
                found = list(each(gradients, islice(batches, stage.batches_in_a_step)))
                pace = stage.pace(step)
                optimizer.step(found, step, pace * stage.rate, pace * stage.row_rate)
                yield step

    def _gradients(
        self, stage: Stage, weights: list[Tensor], text: Text, numbered: tuple[int, Numbers]
    ) -> Sequence[Tensor]:
        settings, examples, (number, pieces) = self._settings, self._examples, numbered
        batch = Batch(examples.starts[pieces], examples.lengths[pieces], self._device)
        noise = Noise(settings.seed, number, settings.dropout)
        with self._encoder_dropout(stage, noise):
            loss = batch_loss(
                self._network,
                self._side_tasks,
                text,
                examples.targets,
                batch,
                noise,
                settings.label_smoothing,
            )
        if settings.engine == "latinpipe":
            # Its batches differ in words, and a word of a short sentence must not count for more.
            loss = loss * (batch.lengths.mean() / examples.lengths.mean())
        if not loss.isfinite():
            raise InputError(
                "Training broke down: the weights overflowed. Lower the learning rates."
            )
        return torch.autograd.grad(loss, weights, materialize_grads=True)

    @contextmanager
    def _encoder_dropout(self, stage: Stage, noise: Noise) -> Iterator[None]:
        """A transformer draws from torch's own generator, which is seeded for each batch."""
        if not (stage.tunes_encoders and self._network.pretrained):
            yield
            return
        transformers = self._network.pretrained.transformers.train()
        with torch.random.fork_rng([self._device] if self._device.type == "cuda" else []):
            torch.manual_seed(noise.seed())
            yield
        transformers.eval()
