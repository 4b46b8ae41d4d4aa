"""Stanza's `.pt` files, kept from naming anything outside the model."""

import io
from collections.abc import Iterator
from typing import Any

import torch

Part = dict[str, Any]

READS_FEATURES = "emenda_reads_features"
"""In the config of a parser that was trained with features on its input, as 1.2.1's were."""

# Stanza would fetch a transformer or an adapter by name, or start a logging client.
_FETCHED = ("bert_model", "use_peft", "bert_lora")
_REMOVED = "-"


def dump_part(part: Part) -> bytes:
    """The part without the paths of the machine that trained it."""
    for config in _configs(part):
        config.update(dict.fromkeys(_paths(config), _REMOVED))
        if config.get("wandb"):
            config["wandb"] = False
    file = io.BytesIO()
    torch.save(part, file)
    return file.getvalue()


def check_part(part: Part) -> None:
    """Raises ValueError if loading it would reach outside the model, or give no scores."""
    for config in _configs(part):
        if any(config.get(name) for name in _FETCHED):
            raise ValueError("it needs a transformer, which Stanza would download at each use")
        if config.get("wandb") or any(config[name] != _REMOVED for name in _paths(config)):
            raise ValueError("it names something outside the model")
        if "transition" in str(config.get("model_type")) or config.get("reversed"):
            raise ValueError("it is a transition parser, and only graph parsers give scores")


def _configs(value: Any) -> Iterator[dict[Any, Any]]:
    """The part and all its settings, with those of the networks that are nested in it."""
    if isinstance(value, dict):
        yield value
        for name in ("config", "args", "model", "params", "contextual"):
            yield from _configs(value.get(name))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _configs(each)


def _paths(config: dict[Any, Any]) -> list[str]:
    return [
        name
        for name, value in config.items()
        if str(name).endswith(("_file", "_dir", "_path", "save_name", "_gold")) and value
    ]
