"""Finds a pretrained encoder: on the Hugging Face hub, in a folder, or in a zip of a folder."""

import errno
import json
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import IO, Any

import torch
import transformers
from huggingface_hub import snapshot_download
from torch import Tensor

from emenda_parser.archive import ZIP_FAULTS
from emenda_parser.manifest import StoredEncoder
from emenda_parser.transformer import Transformer, safe_config
from emenda_parser.weights import parse_tensors, parse_torch_file
from emenda_treebank.errors import InputError

_CONFIG = "config.json"
_TOKENIZER = "tokenizer.json"
_TOKENIZER_CONFIG = "tokenizer_config.json"
_OLD_TOKENIZER = ("vocab.txt", "vocab.json", "merges.txt")
_SAFETENSORS = "model.safetensors"
_TORCH_WEIGHTS = "pytorch_model.bin"
_SMALL_FILES = (_CONFIG, _TOKENIZER, _TOKENIZER_CONFIG, *_OLD_TOKENIZER)
# No other file of an encoder is ever fetched, unpacked or read.
_MAX_BYTES = dict.fromkeys(_SMALL_FILES, 2**27) | {_SAFETENSORS: 2**33, _TORCH_WEIGHTS: 2**33}
_MAX_EXPANSION = 20


def open_encoder(name: str, folders: Mapping[str, Path]) -> Transformer:
    """`@NAME` is one of `folders`. Any other name is the hub's, whatever folders exist."""
    if not name.startswith("@"):
        return read_encoder(_download(name), name)
    if name not in folders:
        raise InputError(f"There is no encoder {name}. Upload it, or give a Hugging Face name.")
    return read_encoder(folders[name], name)


def read_encoder(folder: Path, source: str) -> Transformer:
    try:
        config = safe_config(_read_json(folder / _CONFIG))
        stored = StoredEncoder(config=config, tokenizer=_read_tokenizer(folder, config))
        return Transformer(stored, _read_weights(folder))
    except ValueError as error:
        raise _unusable(source, str(error)) from None


def unpack_encoder(file: IO[bytes], source: str, folder: Path) -> None:
    """Put the files of a zipped encoder in `folder`, under names that the zip does not choose."""
    room = _MAX_EXPANSION * file.seek(0, 2)
    try:
        with zipfile.ZipFile(file) as archive:
            members = _encoder_members(archive, source)
            for name, member in members.items():
                room -= member.file_size
                if room < 0 or member.file_size > _MAX_BYTES[name]:
                    raise _unusable(source, f"{name} would unpack to {member.file_size:,} bytes")
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise _unusable(source, f"{name} is compressed in an unusual way")
            folder.mkdir(parents=True, exist_ok=True)
            for name, member in members.items():
                # zipfile stops at the size that the directory gives, even if that lies.
                with archive.open(member) as packed, (folder / name).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except ZIP_FAULTS as error:
        if isinstance(error, InputError) or getattr(error, "errno", None) == errno.ENOSPC:
            raise
        raise _unusable(source, "it is not a zip file, or it is damaged") from None


def check_encoder(file: IO[bytes], source: str) -> dict[str, Any]:
    """Describe a zipped encoder, after loading and running it. Raises `InputError` if it fails."""
    with tempfile.TemporaryDirectory(prefix="emenda-encoder-") as folder:
        unpack_encoder(file, source, Path(folder))
        encoder = read_encoder(Path(folder), source)
    try:
        with torch.no_grad():
            encoder([["a", "trial", "."]], 1)
    except (IndexError, RuntimeError, TypeError, ValueError) as error:
        raise _unusable(source, f"it fails on a sentence ({type(error).__name__})") from error
    config = encoder.model.config
    return {
        "model_type": config.model_type,
        "layers": config.num_hidden_layers,
        "width": encoder.width,
        "subwords": config.vocab_size,
        "parameters": sum(each.numel() for each in encoder.parameters()),
    }


def _encoder_members(archive: zipfile.ZipFile, source: str) -> dict[str, zipfile.ZipInfo]:
    paths = {PurePosixPath(each.filename.replace("\\", "/")): each for each in archive.infolist()}
    folders = [path.parent for path in paths if path.name == _CONFIG]
    if not folders:
        raise _unusable(source, f"it has no {_CONFIG}")
    depth = min(len(each.parts) for each in folders)
    top, *others = (each for each in folders if len(each.parts) == depth)
    if others:
        raise _unusable(source, "it holds several encoders")
    return {name: paths[top / name] for name in _MAX_BYTES if top / name in paths}


def _download(name: str) -> Path:
    folder = _fetch(name)
    try:
        safe_config(_read_json(folder / _CONFIG))  # before the weights are fetched
    except ValueError as error:
        raise _unusable(name, str(error)) from None
    folder = _fetch(name, _SAFETENSORS)
    return folder if (folder / _SAFETENSORS).exists() else _fetch(name, _TORCH_WEIGHTS)


def _fetch(name: str, *weights: str) -> Path:
    """Unlike `from_pretrained`, this never takes a name for a folder."""
    try:
        return Path(snapshot_download(name, allow_patterns=[*_SMALL_FILES, *weights]))
    except Exception as error:  # the hub's, and those of whichever HTTP client it uses
        raise InputError(
            f"The encoder {name} cannot be fetched from Hugging Face ({type(error).__name__}). "
            "Check the name and the network, or give the encoder as a folder or an upload."
        ) from error


def _read_json(path: Path) -> dict[str, Any]:
    try:
        fields = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise ValueError(f"it has no {path.name}") from None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ValueError(f"{path.name} is not a JSON object")
    return fields


def _read_tokenizer(folder: Path, config: Mapping[str, Any]) -> str:
    if (folder / _TOKENIZER).exists():
        return json.dumps(_read_json(folder / _TOKENIZER), ensure_ascii=False)
    if not (old := [name for name in _OLD_TOKENIZER if (folder / name).exists()]):
        raise ValueError(f"it has no {_TOKENIZER}")
    # A tokenizer's config can name other files and code, so only its switches are passed on.
    path = folder / _TOKENIZER_CONFIG
    fields = _read_json(path) if path.exists() else {}
    switches = ("do_lower_case", "strip_accents", "tokenize_chinese_chars")
    with tempfile.TemporaryDirectory(prefix="emenda-tokenizer-") as copy:
        for name in old:
            shutil.copyfile(folder / name, Path(copy, name))
        Path(copy, _CONFIG).write_text(json.dumps({"model_type": config["model_type"]}))
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                copy,
                local_files_only=True,
                trust_remote_code=False,
                **{name: fields[name] for name in switches if type(fields.get(name)) is bool},
            )
            return str(tokenizer.backend_tokenizer.to_str())
        except Exception as error:  # tokenizers raises plain Exceptions
            raise ValueError(f"its {' and '.join(old)} do not make a tokenizer") from error


def _read_weights(folder: Path) -> dict[str, Tensor]:
    if (folder / _SAFETENSORS).exists():
        return parse_tensors((folder / _SAFETENSORS).read_bytes())
    if not (folder / _TORCH_WEIGHTS).exists():
        raise ValueError(f"it has no {_SAFETENSORS} or {_TORCH_WEIGHTS}")
    weights = parse_torch_file((folder / _TORCH_WEIGHTS).read_bytes())
    return {name: each for name, each in weights.items() if isinstance(each, Tensor)}


def _unusable(source: str, cause: str) -> InputError:
    return InputError(
        f"{source}: this is not a usable encoder: {cause}. Give what `save_pretrained` writes for "
        "a text encoder and its tokenizer."
    )
