"""The stanza and latinpipe engines in real rounds and commands, at toy size."""

import json
import shutil
import sys
from contextlib import closing
from pathlib import Path
from subprocess import run as run_program

import pytest

from emenda.commands import stanza
from emenda.main import app
from emenda_common.blobs import BlobStore
from emenda_common.messages import to_struct
from emenda_common.settings import Settings
from emenda_common.stubs.training_pb2 import TrainingInputs
from emenda_parser.manifest import read_manifest
from emenda_training.run_files import INPUTS, RESULT, RunFiles
from emenda_treebank.reader import read_conllu_text
from installations import OneProcess, environment, run
from parser.toy_encoder import TOY_LATINPIPE, TOY_STANZA, write_encoder, zipped
from samples import ANSWERS, EXAMPLES, file_of


def assignments(settings):
    return [
        x
        for name, value in settings.items()
        for x in ("--set", f"training.{name}={json.dumps(value)}")
    ]


def write(path, sentences):
    path.write_bytes(file_of(sentences)[1])
    return path


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """Hugging Face's cache, as a download of `toy/encoder` would leave it."""
    folder, commit = tmp_path_factory.mktemp("hub"), "0" * 40
    write_encoder(folder / "models--toy--encoder/snapshots" / commit)
    (folder / "models--toy--encoder/refs").mkdir()
    (folder / "models--toy--encoder/refs/main").write_text(commit)
    return folder


@pytest.fixture(scope="module")
def offline(hub, tmp_path_factory):
    """An installation that finds that encoder without the network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", str(hub))
        patch.setenv("HF_HUB_OFFLINE", "1")
        installation = OneProcess(tmp_path_factory.mktemp("offline"))
    with closing(installation):
        yield installation


@pytest.fixture(scope="module")
def encoder(hub):
    return next(hub.glob("*/snapshots/*"))


@pytest.mark.parametrize(
    "settings",
    [TOY_STANZA, TOY_LATINPIPE | {"encoders": "toy/encoder", "epochs": 1}],
    ids=lambda each: each["engine"],
)
def test_two_rounds_are_replayed_and_evaluated_again(settings, offline, tmp_path, name):
    files = write(tmp_path / "a.conllu", ANSWERS[:5]), write(tmp_path / "b.conllu", ANSWERS[5:10])
    options = ["--gold", write(tmp_path / "gold.conllu", ANSWERS[20:30]), "--name", name, "--json"]
    done = offline.run("replay", *files, *options, *assignments(settings))
    first, second = json.loads(done.stdout)["rounds"]
    assert second["words"] == sum(len(each.words) for each in ANSWERS[:10])
    assert (first["correction_rate"], second["preannotated_by"]) == (1, f"{name}@1")
    assert 0 < second["scores"]["UAS"]["f1"] < 1
    described = offline.client.model(f"{name}@2")["description"]
    assert described["settings"]["engine"] == settings["engine"]
    again = offline.run("reevaluate", "--json").stdout
    assert b'"nothing"' in again
    assert b'"unexplained"' not in again


def test_train_takes_a_folder_other_treebanks_and_members(encoder, tmp_path):
    main, other = (
        write(tmp_path / "a.conllu", ANSWERS[:9]),
        write(tmp_path / "b.conllu", ANSWERS[9:20]),
    )
    settings = {k: v for k, v in TOY_LATINPIPE.items() if k != "encoders"} | {"members": 2}
    command = ["train", main, "--out", tmp_path / "model", *assignments(settings)]
    options = ["--encoder", encoder, "--auxiliary", other, "--auxiliary-licence", "CC0"]
    app([str(each) for each in (*command, *options)], standalone_mode=False)
    with (tmp_path / "model").open("rb") as file:
        manifest = read_manifest(file, "model")
    assert (manifest.settings.members, manifest.settings.encoders) == (2, (f"@{encoder.name}",))
    assert [(each.name, each.licence) for each in manifest.auxiliary] == [("b.conllu", "CC0")]
    assert (
        "./none: there is no such folder" in run(*command, "--encoder", "./none", status=1).stderr
    )


def test_convert_writes_a_model_that_records_its_lexicon(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "parser/stanza-1.2.1.zip", tmp_path / "old")
    options = ["--out", tmp_path / "model", "--lexicon", EXAMPLES / "lexicon.csv"]
    stanza.app(
        [str(each) for each in ("convert", tmp_path / "old", *options)], standalone_mode=False
    )
    with (tmp_path / "model").open("rb") as file:
        manifest = read_manifest(file, "model")
    assert (manifest.data.name, bool(manifest.lexicon)) == ("Stanza files old", True)


def test_the_worker_unpacks_an_uploaded_encoder(encoder, tmp_path):
    blobs, key = BlobStore.from_settings(Settings(home=tmp_path)), "0" * 64
    with Path(zipped(encoder, tmp_path / "toy")).open("rb") as file:
        inputs = TrainingInputs(
            corpus="toy",
            snapshot_blob=blobs.put_text(each.to_conllu() for each in ANSWERS[:5]),
            settings=to_struct(TOY_LATINPIPE),
            encoder_blobs={"@toy": blobs.put(file)},
        )
    files = RunFiles(blobs.objects, key, 1)
    files.write(INPUTS, inputs.SerializeToString())
    worker = [sys.executable, "-m", "emenda_training.worker", key, "1"]
    run_program(worker, env=environment(home=tmp_path), check=True)
    with blobs.open(files.read(RESULT).decode()) as file:
        assert read_manifest(file, "model").encoders[0].config["hidden_size"] == 32


def test_a_compact_model_parses_without_the_other_engines_libraries():
    model = Path(__file__).parents[1] / "parser/format-1.zip"
    env = environment() | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run("parse", model, "-", stdin=b"bolto naskit.\n", env=env)
    assert len(read_conllu_text(done.stdout.decode())) == 1
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"torch", "stanza", "transformers", "gensim"} == {"torch"}
