"""What each released format stored opens whole today.

Each archive holds a home folder and a backup that the Emenda of that format wrote from the example
corpus, with the exports that it gave.
"""

import io
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from installations import OneProcess
from people import Person
from samples import answers_to, batch_of, exported

ARCHIVES = sorted(Path(__file__).parent.glob("records-*.zip"))


def assert_whole_and_usable(installation, name, stored):
    client = installation.client
    client.export_batch(name, batch := io.BytesIO())
    client.export_with_predictions(name, predictions := io.BytesIO())
    assert exported(client, name) == (stored / "corpus.conllu").read_bytes()
    assert batch.getvalue() == (stored / "batch.conllu").read_bytes()
    expected = (stored / "predictions.conllu").read_bytes().replace(b"shop@", f"{name}@".encode())
    assert predictions.getvalue() == expected
    assert client.evaluate_model(f"{name}@1")["regression"] == 0
    client.configure(name, {"withhold_gold_words": False})  # as when the round was scored
    scores = client.evaluate_model(f"{name}@1")["scores"]
    without_intervals = {metric: each | {"interval": []} for metric, each in scores.items()}
    assert without_intervals == client.round(name, 1)["scores"]
    assert client.analyses.get(name, "stop")["tables"]["rounds"]["rows"][0]["sentences"] == 3
    annotator = Person(installation, name, "annotator")
    assert annotator.take("round-2", 5) == [each.sent_id for each in batch_of(client, name)[1:]]
    annotator.save(answers_to(batch_of(client, name))[1])
    assert client.finish_round(name)["corrected"]["sentences"] == 2


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def test_a_home_folder_opens(stored):
    with closing(OneProcess(stored)) as installation:
        assert_whole_and_usable(installation, "shop", stored)


def test_a_backup_restores_into_postgresql(stored, separate, name):
    with (stored / "backup.zip").open("rb") as backup:
        separate.client.restore(backup, corpus="shop", rename=name)
    assert_whole_and_usable(separate, name, stored)
