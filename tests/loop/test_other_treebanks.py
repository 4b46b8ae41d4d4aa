"""Auxiliary treebanks, ensembles and shared encoders, through the services."""

import hashlib
import io

import pytest

from emenda import Failure, InputError
from emenda_parser.manifest import read_manifest
from parser.toy_encoder import TOY_LATINPIPE, write_encoder, zipped
from samples import ANSWERS, QUICK, correct_batch, file_of, make_corpus

OWN, OTHER = ANSWERS[:40], ANSWERS[40:90]


def with_other_habits(sentences):
    return [
        each.with_words(
            w._replace(deprel="nummod:gov") if w.deprel == "nummod" else w for w in each.words
        )
        for each in sentences
    ]


def test_an_auxiliary_treebank_is_compared_mapped_and_trained_on_without_gold(
    laptop, name, tmp_path
):
    client = laptop.client
    client.import_files(name, [file_of(OWN)], status="corrected")
    client.configure(name, {"training": QUICK})
    client.auxiliary.add(name, "other", [file_of(with_other_habits(OTHER))], licence="CC0")
    rules = laptop.run("auxiliary", "compare", name, "other", "--rules").stdout
    assert b"deprel nummod:gov -> nummod" in rules
    assert (
        "nummod:gov"
        in laptop.http.get(f"/corpora/{name}/auxiliary/other", headers=laptop.bearer).text
    )
    with pytest.raises(InputError, match="mapping:2"):
        client.auxiliary.set_mapping(name, "other", "# rules\nnonsense")
    (file := tmp_path / "rules.txt").write_text("deprel nummod:gov -> nummod\n")
    laptop.run("auxiliary", "map", name, "other", file)
    assert "nummod" not in str(client.auxiliary.differences(name, "other")["suggested"])

    client.import_files(name, [file_of(OTHER[:1], "gold.conllu")], status="gold")
    (learned,) = client.train(name)["description"]["auxiliary"]
    assert (learned["name"], learned["licence"]) == ("other", "CC0")
    assert learned["sha256"] == hashlib.sha256(file_of(OTHER[1:])[1]).hexdigest()
    client.auxiliary.remove(name, "other")
    assert client.train(name)["description"]["auxiliary"] == []


def test_an_ensemble_over_a_shared_encoder_trains_a_member_at_a_time(laptop, name, tmp_path):
    client, settings = laptop.client, TOY_LATINPIPE | {"encoders": f"@{name}", "members": 2}
    make_corpus(client, name, sentences=ANSWERS[:5], training=settings)
    client.start_round(name)
    correct_batch(client, name)
    with pytest.raises(Failure, match="No encoder is shared"):
        client.finish_round(name)
    with pytest.raises(InputError, match="not a usable encoder"):
        client.team.share_file(name, ("toy.zip", b"nothing"), encoder=True)
    write_encoder(tmp_path / "toy")
    client.team.share_file(name, zipped(tmp_path / "toy", tmp_path / "packed"), encoder=True)
    runs = set((laptop.home / "runs").iterdir()) if (laptop.home / "runs").exists() else set()
    view = client.retry_round(name)
    assert len(set((laptop.home / "runs").iterdir()) - runs) == 2
    assert view["scores"]["UAS"]["f1"] > 0
    client.export_model(view["model"], out := io.BytesIO())
    assert read_manifest(out, "model").settings.members == 2
