"""Named tensors to and from bytes."""

import io
from collections.abc import Mapping
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor


def dump_tensors(tensors: Mapping[str, Tensor]) -> bytes:
    # Copies, because a GPU keeps an LSTM's weights in one block, which safetensors refuses.
    return safetensors.torch.save(
        {name: tensor.detach().to("cpu", copy=True) for name, tensor in tensors.items()}
    )


def parse_tensors(data: bytes) -> dict[str, Tensor]:
    """Raises ValueError for bytes that are not safetensors."""
    try:
        return safetensors.torch.load(data)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise ValueError("the weights cannot be read") from error


def parse_torch_file(data: bytes) -> dict[str, Any]:
    """What `torch.save` wrote. Raises ValueError unless it is only tensors and plain values."""
    try:
        fields = torch.load(io.BytesIO(data), "cpu", weights_only=True)
    except Exception as error:  # the unpickler raises whatever the bytes lead it to
        raise ValueError("it is damaged, or holds more than tensors and plain values") from error
    if not isinstance(fields, dict):
        raise ValueError("it holds no named weights")
    return fields


@torch.no_grad()
def fill_tensors(targets: Mapping[str, Tensor], stored: Mapping[str, Tensor]) -> None:
    """Copy `stored` into `targets`. Raises ValueError, with nothing copied, if it does not fit."""
    for name in sorted(targets.keys() | stored.keys()):
        target, tensor = targets.get(name), stored.get(name)
        if target is None or tensor is None:
            raise ValueError(
                f"{name} is {'missing from' if tensor is None else 'extra in'} the weights"
            )
        if (target.shape, target.dtype) != (tensor.shape, tensor.dtype):
            raise ValueError(f"{name} in the weights has the wrong size or type")
        if not tensor.isfinite().all():
            raise ValueError(f"{name} in the weights is not all numbers")
    for name, target in targets.items():
        target.copy_(stored[name])
