"""What some tests need from outside. They skip without it, except in CI, where they fail."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def public_data():
    folder = Path(os.environ.get("EMENDA_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not (folder / "marseille").is_dir():
        lacking(f"the public data is not in {folder}: run `make data`, or set EMENDA_DATA")
    return folder


def node_module(path):
    if not (found := ROOT / "node_modules" / path).exists():
        lacking(f"{path} is not installed: run `npm ci`")
    return found
