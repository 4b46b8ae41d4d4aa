import io
import json
import math
import pickle
import shutil
import zipfile
from pathlib import Path

import pytest
import stanza
import torch
from stanza.resources import common as catalogue

from emenda_parser.stanza_engine.conversion import convert_files
from emenda_parser.stanza_engine.packages import read_package
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Entry, Lexicon
from parser.toy_language import annotated, clause, from_bytes, split, to_bytes

PACKAGES = {
    "tokenize": "toy",
    "pos": "toy_nocharlm",
    "lemma": "toy_nocharlm",
    "depparse": "toy_nocharlm",
}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """What `write_old_stanza.py` wrote."""
    folder = tmp_path_factory.mktemp("old")
    zipfile.ZipFile(Path(__file__).with_name("stanza-1.2.1.zip")).extractall(folder)
    return folder


@pytest.fixture(scope="module")
def converted(old):
    return from_bytes(to_bytes(convert_files([old]).to_model()))


@pytest.fixture(scope="module")
def published(converted, tmp_path_factory):
    """A folder as `stanza.download` leaves it."""
    folder, parts = (
        tmp_path_factory.mktemp("resources"),
        zipfile.ZipFile(io.BytesIO(to_bytes(converted))),
    )
    latin = {
        "lang_name": "Latin",
        "packages": {"default": PACKAGES, "toy": PACKAGES | {"ner": "x"}},
    }
    for kind, name in (PACKAGES | {"pretrain": "conll17"}).items():
        (folder / "la" / kind).mkdir(parents=True)
        (folder / "la" / kind / f"{name}.pt").write_bytes(parts.read(f"und/{kind}/default.pt"))
        needs = [{"model": "pretrain", "package": "conll17"}] * (kind in ("pos", "depparse"))
        latin[kind] = {name: {"dependencies": needs}}
    (folder / "resources.json").write_text(json.dumps({"la": latin, "latin": {"alias": "la"}}))
    return folder


def test_converted_files_predict_what_the_old_stanza_did(old, converted):
    theirs = json.loads((old / "predicted.json").read_text())
    assert theirs["stanza"] == "1.2.1"
    ours = converted.annotate(split(converted, theirs["text"]))
    for prediction, expected in zip(ours, theirs["sentences"], strict=True):
        fields = "text", "lemma", "upos", "xpos", "feats", "head"
        for word, old_word in zip(prediction.sentence.words, expected, strict=True):
            if len(old_word["lemma"]) == 50:  # today's Stanza drops a lemma that never ends
                old_word["lemma"] = word.form
            assert word[1:7] == tuple(str(old_word.get(field, "_")) for field in fields)
            # Stanza lets any word be `root`, and the root be anything.
            assert word.deprel == old_word["deprel"] or "root" in (word.deprel, old_word["deprel"])
        shares = [math.exp(word["head_log_probability"]) for word in expected]
        assert prediction.confidence[:, 4] == pytest.approx(shares, abs=1e-5)


@pytest.mark.filterwarnings("ignore:Detected pickle protocol")
def test_todays_stanza_refuses_the_old_vectors(old):
    from stanza.models.common.pretrain import Pretrain

    with pytest.raises(pickle.UnpicklingError):
        Pretrain(str(old / "pos/la_proiel.pretrain.pt")).load()


def test_a_pickle_that_would_call_something_is_refused(tmp_path):
    class Touching:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    for zipped in (False, True):
        torch.save({"emb": Touching()}, tmp_path / "a.pt", _use_new_zipfile_serialization=zipped)
        with pytest.raises(InputError, match=r"not allowed|more than tensors"):
            convert_files([tmp_path / "a.pt"])
    (tmp_path / "a.pt").write_bytes(pickle.dumps(Touching()))
    with pytest.raises(InputError, match="not allowed"):
        convert_files([tmp_path / "a.pt"])
    assert not (tmp_path / "touched").exists()


def test_missing_and_rival_files_are_named(old, published):
    with pytest.raises(InputError, match="no pretrain file"):
        convert_files([old / "depparse", *old.glob("pos/*tagger.pt")])
    with pytest.raises(InputError, match="are both depparse files"):
        convert_files([old, published])


@pytest.mark.parametrize("name", ["la/toy", "latin"])
def test_a_package_in_a_folder_becomes_a_model_with_or_without_a_lexicon(
    published, converted, name
):
    text, lexicon = clause("bolt", "nask"), Lexicon([Entry("bolto", "listed", "NOUN")])
    bare = from_bytes(to_bytes(read_package(name, published).to_model(licence="CC BY-SA")))
    assert annotated(bare, text) == annotated(converted, text)
    assert bare.manifest.description()["settings"] == {"engine": "stanza"}
    assert bare.manifest.data.licence == "CC BY-SA"
    assert (
        annotated(read_package(name, published).to_model(lexicon=lexicon), text)[0].lemma
        == "listed"
    )


def test_a_package_by_name_is_fetched_by_stanza(published, tmp_path, monkeypatch):
    fetched = []

    def request_file(url, path, *_, **__):
        fetched.append(Path(path).relative_to(tmp_path))
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(published / fetched[-1], path)

    resources = json.loads((published / "resources.json").read_text()) | {"url": "unused"}
    for kind, name in (PACKAGES | {"pretrain": "conll17"}).items():
        resources["la"][kind][name]["md5"] = ""
    (published / "resources.json").write_text(json.dumps(resources))
    monkeypatch.setattr(catalogue, "DEFAULT_MODEL_DIR", str(tmp_path))
    monkeypatch.setattr(catalogue, "request_file", request_file)
    assert stanza.download is catalogue.download
    assert list(read_package("la/toy").to_model().manifest.processors) == list(PACKAGES)
    assert len(fetched) == 1 + len(PACKAGES) + 1


@pytest.mark.parametrize(
    ("name", "message"),
    [("xx/toy", "no language 'xx'"), ("la/none", "are: default, toy"), ("../la", "names no")],
)
def test_a_package_that_is_not_there_is_explained(published, name, message):
    with pytest.raises(InputError, match=message):
        read_package(name, published)
