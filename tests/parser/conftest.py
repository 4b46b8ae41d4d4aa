import pytest

from parser.toy_encoder import write_encoder
from parser.toy_language import clauses, trained


@pytest.fixture(scope="session")
def model():
    """A model that has learned the toy language."""
    return trained(clauses(), steps=250)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny encoder."""
    return write_encoder(tmp_path_factory.mktemp("encoders") / "toy")
