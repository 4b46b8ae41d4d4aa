import io
import json
import zipfile
from pathlib import Path

import pytest
import safetensors.torch
import torch

from emenda_parser.manifest import read_manifest
from emenda_parser.model import Model
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import Row, Sentence
from parser.toy_language import clause, clauses, from_bytes, split, to_bytes, trained

MANIFEST, WEIGHTS = "manifest.json", "weights.safetensors"


def repacked(model, compression=zipfile.ZIP_STORED, **changes):
    """The model's file with `manifest` or `weights` passed through a function."""
    original, file = zipfile.ZipFile(io.BytesIO(to_bytes(model))), io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name in original.namelist():
            data = changes.get(name.partition(".")[0], bytes)(original.read(name))
            if data is not None:
                archive.writestr(name, data)
    return file.getvalue()


def with_fields(part=None, **fields):
    def change(data):
        manifest = json.loads(data)
        (manifest[part] if part else manifest).update(fields)
        return json.dumps(manifest)

    return change


def with_tensors(change):
    return lambda data: safetensors.torch.save(
        {name: change(tensor) for name, tensor in safetensors.torch.load(data).items()}
    )


def test_a_loaded_model_predicts_and_saves_as_the_original_does(model):
    loaded, text = from_bytes(to_bytes(model)), clauses(5)
    assert to_bytes(loaded) == to_bytes(model)
    for one, other in zip(model.annotate(text), loaded.annotate(text), strict=True):
        assert one.sentence == other.sentence
        assert (one.confidence == other.confidence).all()


def test_the_file_is_an_undated_zip_of_a_manifest_and_weights(model):
    members = zipfile.ZipFile(io.BytesIO(to_bytes(model))).infolist()
    assert [(each.filename, each.date_time[0]) for each in members] == [
        (MANIFEST, 1980),
        (WEIGHTS, 1980),
    ]


def test_the_manifest_describes_the_training_data(model):
    manifest = read_manifest(io.BytesIO(to_bytes(model)), "toy.emenda")
    words = sum(len(each.rows) for each in clauses())
    assert (manifest.format, manifest.bases, manifest.settings.seed) == (3, (), 1)
    assert (manifest.data.name, manifest.data.sentences, manifest.data.words) == ("toy", 60, words)


@pytest.mark.parametrize("number", [1, 2])
def test_a_stored_model_of_an_older_format_still_means_the_same(number):
    # Never remake these files: they stand for the models that people keep.
    stored = Path(__file__).with_name(f"format-{number}.zip")
    expected = clause("zímb", "vext", "wolp")
    confidence = json.loads(stored.with_suffix(".json").read_text())
    loaded = from_bytes(stored.read_bytes())
    for model in (loaded, from_bytes(to_bytes(loaded))):
        [prediction] = model.annotate([expected.forms_only()])
        assert prediction.sentence == expected
        assert prediction.confidence.ravel().tolist() == pytest.approx(confidence, abs=1e-4)


def test_a_model_that_was_zipped_again_still_opens(model):
    assert to_bytes(from_bytes(repacked(model, zipfile.ZIP_DEFLATED))) == to_bytes(model)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"manifest": lambda _: None}, "not an Emenda model: it holds no manifest.json"),
        ({"manifest": lambda _: b"[]"}, "not an Emenda model"),
        ({"manifest": lambda _: b"\xff{"}, "damaged"),
        ({"manifest": lambda _: b"[" * 100_000}, "damaged"),
        ({"manifest": with_fields(format=4, settings=None)}, "format 4.*Upgrade Emenda"),
        ({"manifest": with_fields(data=None)}, "damaged: data"),
        ({"manifest": with_fields(lemmas=[["a", "X", "b\tc"]])}, "damaged: lemmas"),
        ({"manifest": with_fields("settings", lstm_width=17)}, "wrong size"),
        ({"manifest": with_fields("settings", lstm_width=1024)}, "too few"),
        ({"manifest": with_fields("vocabulary", xpos_by_upos=[[99]] * 4)}, "misnumbered"),
        ({"weights": lambda _: None}, "holds no weights"),
        ({"weights": lambda data: data[:-9]}, "damaged"),
        ({"weights": with_tensors(torch.Tensor.double)}, "wrong size or type"),
        ({"weights": with_tensors(lambda tensor: tensor * torch.nan)}, "not all numbers"),
    ],
)
def test_a_faulty_part_is_named(model, changes, message):
    with pytest.raises(InputError, match=f"^toy.emenda: .*{message}"):
        from_bytes(repacked(model, **changes))


def test_pickled_weights_are_refused(model):
    file = io.BytesIO()
    torch.save(model.network.state_dict(), file)
    for data in (file.getvalue(), repacked(model, weights=lambda _: file.getvalue())):
        with pytest.raises(InputError):
            from_bytes(data)


def test_a_zip_bomb_is_not_unpacked(model):
    with pytest.raises(InputError, match="would unpack to 20,000,000 bytes"):
        from_bytes(repacked(model, zipfile.ZIP_DEFLATED, weights=lambda _: bytes(20_000_000)))


def test_a_cut_file_is_refused(model):
    data = to_bytes(model)
    for size in (0, 3, 1000, len(data) - 1):
        with pytest.raises(InputError, match="not an Emenda model"):
            from_bytes(data[:size])


def test_a_changed_byte_is_refused_or_harmless(model):
    data = to_bytes(model)
    for place in (*range(50), *range(50, len(data), 4999), *range(len(data) - 150, len(data))):
        try:
            loaded = from_bytes(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
        except InputError:
            continue
        assert to_bytes(loaded) == data


def test_a_model_splits_text_as_its_training_data_was_split():
    def joined(each):
        first, second, third, *rest = each.rows
        return Sentence([], [first, Row("2-3", second.form + third.form), second, third, *rest])

    data = [joined(each) for each in clauses() if len(each.words) == 5]
    trained(data, steps=1).save(file := io.BytesIO())
    loaded = Model.load(file, "model", device="cpu")
    token = data[0].rows[1].form
    (sentence,) = split(loaded, f"bolto {token} naskit .")
    assert [word.form for word in sentence.words] == ["bolto", "ta", token[2:], "naskit", "."]
