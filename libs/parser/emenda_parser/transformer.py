"""A pretrained Hugging Face encoder that gives one vector for each word."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from emenda_parser.batching import fill_batches
from emenda_parser.manifest import StoredEncoder
from emenda_treebank.sentence import compose

MODEL_TYPES = (
    "albert",
    "bert",
    "camembert",
    "deberta-v2",
    "distilbert",
    "electra",
    "modernbert",
    "roberta",
    "xlm-roberta",
)
"""Text encoders that transformers builds from a config alone, with no code or file from outside."""

# Each of these makes transformers fetch or import something that the config names.
_UNSAFE = (
    "implementation",
    "auto_map",
    "custom",
    "quantiz",
    "kernel_config",
    "fusion",
    "distributed",
    "per_layer",
    "transformers_",
    "name_or_path",
)
_MAX_LAYERS = 64
_MAX_WINDOW = 512
_MIN_WINDOW = 4
_MAX_SUBWORDS = 32
_CACHED_FORMS = 100_000


def safe_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a config that describes the layers. Raises ValueError for another kind."""
    if (kind := config.get("model_type")) not in MODEL_TYPES:
        raise ValueError(f"its model_type is {kind!r}, and not one of {', '.join(MODEL_TYPES)}")
    return {
        name: value
        for name, value in config.items()
        if not name.startswith("_") and not any(part in name for part in _UNSAFE)
    }


class _Window(NamedTuple):
    """Subwords that are read together. Those outside `core` are there as context."""

    ids: list[int]
    core: range
    words: list[int]
    """For each subword of the core, the word that it is part of."""


class Transformer(nn.Module):
    """Raises ValueError if the config, tokenizer and weights do not make an encoder."""

    def __init__(self, stored: StoredEncoder, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.stored = stored
        try:
            self.model = _build(stored.config, weights)
            self._tokenizer = Tokenizer.from_str(stored.tokenizer)
        except (MemoryError, ValueError):
            raise
        except Exception as error:  # neither library has an error of its own for a bad file
            raise ValueError(f"{type(error).__name__}: {error}".splitlines()[0]) from error
        config = self.model.config
        self.width: int = config.hidden_size
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a word spelt <s> is only a word
        if max(self._tokenizer.get_vocab().values(), default=0) >= config.vocab_size:
            raise ValueError("the tokenizer has more subwords than the weights")
        sample = self._tokenizer.encode("a")
        inside = [place for place, each in enumerate(sample.sequence_ids) if each is not None]
        if not inside:
            raise ValueError("the tokenizer drops plain text")
        self._before, self._after = sample.ids[: inside[0]], sample.ids[inside[-1] + 1 :]
        self._padding: int = config.pad_token_id or 0
        # RoBERTa counts its positions from after the padding's.
        positions = min(config.max_position_embeddings - self._padding - 1, _MAX_WINDOW)
        self._window = positions - len(self._before) - len(self._after)
        if self._window < _MIN_WINDOW:
            raise ValueError("it reads too few subwords at a time")
        self._subwords = lru_cache(_CACHED_FORMS)(self._split)
        # A gradient for the batch's own rows keeps a step's cost apart from the table's size.
        self.model.get_input_embeddings().sparse = True
        self.eval()

    def forward(self, sentences: Sequence[Sequence[str]], layers: int) -> Tensor:
        """Each word as the mean of its subwords, over the last `layers` layers: [word, width]."""
        device = self.model.device
        windows = list(self._windows(sentences))
        lengths = np.array([len(each.ids) for each in windows])
        order = np.argsort(lengths, kind="stable").tolist()
        subwords: list[Tensor] = []
        words: list[int] = []
        # Windows of like length go together, whatever the batch, so that little is padding.
        for numbers in fill_batches(order, lengths, 512 if device.type == "cpu" else 16_384):
            group = [windows[number] for number in numbers]
            states = self._encode(group, layers)
            subwords += [
                row[w.core.start : w.core.stop] for row, w in zip(states, group, strict=True)
            ]
            words += [word for window in group for word in window.words]
        owners = torch.tensor(words, device=device)
        sizes = owners.bincount()[:, None]
        sums = torch.zeros(len(sizes), self.width, device=device)
        return sums.index_add(0, owners, torch.cat(subwords)) / sizes

    def _encode(self, windows: Sequence[_Window], layers: int) -> Tensor:
        device, longest = self.model.device, max(len(each.ids) for each in windows)
        ids = [each.ids + [self._padding] * (longest - len(each.ids)) for each in windows]
        mask = torch.arange(longest) < torch.tensor([[len(each.ids)] for each in windows])
        with torch.autocast(device.type, torch.bfloat16, enabled=uses_bf16(device)):
            output = self.model(
                input_ids=torch.tensor(ids, device=device),
                attention_mask=mask.long().to(device),
                output_hidden_states=True,
                return_dict=True,
            )
        last = [*output.hidden_states[1:-1], output.last_hidden_state][-layers:]
        return torch.stack([each.float() for each in last]).mean(0)  # [window, place, width]

    def _windows(self, sentences: Sequence[Sequence[str]]) -> Iterator[_Window]:
        """A sentence that does not fit is read in windows that overlap by half."""
        first = 0
        for forms in sentences:
            split = list(map(self._subwords, forms))
            ids = [each for word in split for each in word]
            words = [number for number, word in enumerate(split, first) for _ in word]
            first += len(forms)
            margin = 0 if len(ids) <= self._window else self._window // 4
            stride = self._window - 2 * margin
            for start in range(0, len(ids), stride):
                left, own = max(start - margin, 0), words[start : start + stride]
                offset = len(self._before) + start - left
                read = [*self._before, *ids[left : start + stride + margin], *self._after]
                yield _Window(read, range(offset, offset + len(own)), own)

    def _split(self, form: str) -> list[int]:
        # The space makes every tokenizer take the form as the start of a word.
        ids: list[int] = self._tokenizer.encode(f" {compose(form)}", add_special_tokens=False).ids
        return ids[:_MAX_SUBWORDS] or self._split("a" if form == "?" else "?")


def uses_bf16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def _build(fields: Mapping[str, Any], weights: dict[str, Tensor]) -> Any:
    config = transformers.AutoConfig.for_model(**safe_config(fields))
    if not 0 < config.num_hidden_layers <= _MAX_LAYERS:
        raise ValueError(f"it has {config.num_hidden_layers} layers")
    kind: Any = transformers.MODEL_MAPPING[type(config)]
    with torch.device("meta"):  # before the config gets the memory that it asks for
        wanted = sum(
            x.numel() for name, x in kind(config).named_parameters() if "pooler" not in name
        )
    if wanted > sum(each.numel() for each in weights.values()):
        raise ValueError("the weights are too few for the config")
    reports: Any = transformers.logging  # it would list every weight of the unused output layer
    reports.set_verbosity_error()
    reports.disable_progress_bar()
    model, report = kind.from_pretrained(
        None, config=config, state_dict=weights, dtype=torch.float32, output_loading_info=True
    )
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise ValueError(f"{missing[0]} is missing from the weights")
    if hasattr(model, "pooler"):
        model.pooler = None  # never read, and random where the weights lack it
    if not all(each.isfinite().all() for each in model.parameters()):
        raise ValueError("the weights are not all numbers")
    return model
