"""Reads the pickles that older Stanzas wrote, which hold NumPy arrays beside tensors."""

import io
import pickle
from collections import Counter, OrderedDict
from types import ModuleType
from typing import IO, Any

import numpy as np
import torch

from emenda_parser.weights import parse_torch_file

_ZIP = b"PK\x03\x04"


class _DataType:
    """Takes the place of `numpy.dtype`, whose own unpickling trusts what it is given."""

    def __init__(self, code: str, *_: object) -> None:
        if code not in ("f2", "f4", "f8"):
            raise pickle.UnpicklingError(f"it holds an array of {code!r}")
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = (">" if state[1] == ">" else "<") + self.code[-2:]


class _Array:
    """Takes the place of `numpy.ndarray`."""

    def __init__(self, *_: object) -> None:
        self.tensor = torch.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, by_column, data = state
        values = np.frombuffer(data, kind.code).reshape(shape, order="F" if by_column else "C")
        self.tensor = torch.from_numpy(values.astype(np.float32, order="C"))


def _latin_1(text: str, _: str) -> bytes:
    """How pickles of protocol 2 spell bytes."""
    return text.encode("latin-1")


_ALLOWED: dict[str, Any] = {
    "_codecs.encode": _latin_1,
    "collections.Counter": Counter,
    "collections.OrderedDict": OrderedDict,
    "numpy._core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.dtype": _DataType,
    "numpy.ndarray": _Array,
    "torch._utils._rebuild_tensor_v2": torch._utils._rebuild_tensor_v2,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (found := _ALLOWED.get(f"{module}.{name}")) is None:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not allowed")
        # A wrapper of its own, so that the pickle cannot set attributes on the real thing.
        return lambda *arguments: found(*arguments)


class _Pickle(ModuleType):
    """What `torch.load` uses of the `pickle` module."""

    Unpickler = _Unpickler

    @staticmethod
    def load(file: IO[bytes], **options: Any) -> Any:
        return _Unpickler(file, **options).load()


def parse_old_file(data: bytes) -> dict[str, Any]:
    """Raises ValueError for anything but tensors, arrays of floats and plain values."""
    if data.startswith(_ZIP):  # torch would run a zip that holds TorchScript
        return parse_torch_file(data)
    try:
        fields = torch.load(io.BytesIO(data), "cpu", _Pickle("allow_list"), weights_only=False)
    except pickle.UnpicklingError as error:
        raise ValueError(str(error)) from None
    except Exception as error:  # the unpickler raises whatever the bytes lead it to
        raise ValueError("it is damaged, or Stanza did not write it") from error
    if not isinstance(fields, dict):
        raise ValueError("Stanza did not write it")
    return {name: x.tensor if isinstance(x, _Array) else x for name, x in fields.items()}
