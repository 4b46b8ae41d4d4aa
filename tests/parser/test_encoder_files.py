import io
import json
import shutil
import zipfile

import pytest
import safetensors.torch
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from emenda_parser import encoder_files
from emenda_parser.encoder_files import check_encoder, open_encoder, read_encoder, unpack_encoder
from emenda_parser.transformer import MODEL_TYPES
from emenda_treebank.errors import InputError


def packed(encoder, changes=(), compression=zipfile.ZIP_STORED):
    files = {f"toy/{path.name}": path.read_bytes() for path in encoder.iterdir()} | dict(changes)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in files.items():
            if data is not None:
                archive.writestr(name, data)
    return file


def config(encoder, **fields):
    return {
        "toy/config.json": json.dumps(json.loads((encoder / "config.json").read_text()) | fields)
    }


def test_a_zipped_encoder_is_described(encoder):
    described = check_encoder(packed(encoder), "toy.zip")
    assert (described["model_type"], described["layers"], described["width"]) == ("bert", 2, 32)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"toy/config.json": None}, "no config.json"),
        ({"toy/config.json": "[]"}, "not a JSON object"),
        ({"two/config.json": "{}"}, "several encoders"),
        ({"toy/tokenizer.json": None}, "no tokenizer.json"),
        ({"toy/tokenizer.json": "{}"}, ""),
        ({"toy/model.safetensors": None}, "no model.safetensors"),
        ({"toy/model.safetensors": "x"}, "cannot be read"),
    ],
)
def test_a_faulty_zip_is_refused(encoder, changes, message):
    with pytest.raises(InputError, match=f"^toy.zip: this is not a usable encoder: .*{message}"):
        check_encoder(packed(encoder, changes), "toy.zip")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model_type": "mine"}, "model_type"),
        ({"vocab_size": 10**9}, "too few"),
        ({"num_hidden_layers": 10**6}, "layers"),
        ({"intermediate_size": 8}, ""),
    ],
)
def test_a_config_that_does_not_fit_is_refused(encoder, fields, message):
    with pytest.raises(InputError, match=f"not a usable encoder: .*{message}"):
        check_encoder(packed(encoder, config(encoder, **fields)), "toy.zip")


def test_what_is_no_zip_or_a_bomb_is_refused(encoder):
    bomb = packed(encoder, {"toy/model.safetensors": bytes(10**7)}, zipfile.ZIP_DEFLATED)
    for file, message in ((io.BytesIO(b"text"), "not a zip"), (bomb, "would unpack to")):
        with pytest.raises(InputError, match=message):
            check_encoder(file, "toy.zip")


def test_only_an_encoders_own_files_are_unpacked_and_no_code_is_named(encoder, tmp_path):
    named = config(encoder, auto_map={"AutoModel": "own.Model"}, attn_implementation="some/kernel")
    file = packed(encoder, named | {"../outside": "x", "toy/own.py": "raise SystemExit"})
    unpack_encoder(file, "toy.zip", tmp_path / "in")
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} == {
        ".json",
        ".safetensors",
    }
    kept = read_encoder(tmp_path / "in", "toy").stored.config
    assert not {"auto_map", "attn_implementation"} & kept.keys()


def test_the_older_files_of_a_folder_give_the_same_encoder(encoder, tmp_path):
    shutil.copy(encoder / "config.json", tmp_path)
    torch.save(
        safetensors.torch.load_file(encoder / "model.safetensors"), tmp_path / "pytorch_model.bin"
    )
    pieces = json.loads((encoder / "tokenizer.json").read_text())["model"]["vocab"]
    (tmp_path / "vocab.txt").write_text("\n".join(sorted(pieces, key=pieces.get)))
    one, other = (read_encoder(each, "toy")([["ta", "Feskom"]], 1) for each in (encoder, tmp_path))
    assert one.equal(other)


def test_a_name_is_never_taken_for_a_folder(encoder, monkeypatch):
    def unknown_to_the_hub(name, **_):
        raise OSError(name)

    monkeypatch.chdir(encoder.parent)
    monkeypatch.setattr(encoder_files, "snapshot_download", unknown_to_the_hub)
    with pytest.raises(InputError, match="toy cannot be fetched"):
        open_encoder("toy", {})
    with pytest.raises(InputError, match="no encoder @toy"):
        open_encoder("@toy", {})


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("kind", MODEL_TYPES)
def test_each_type_of_encoder_reads_more_than_its_window(encoder, kind, tmp_path):
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=80,
        max_position_embeddings=16,
        pad_token_id=1,
        intermediate_size=8,
        **sizes,
    )
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    shutil.copy(encoder / "tokenizer.json", tmp_path)
    transformer = read_encoder(tmp_path, kind)
    vectors = transformer([["ta"], ["feskom"] * 20], 2)
    assert vectors.shape == (21, 16)
    vectors.square().sum().backward()
    assert transformer.model.get_input_embeddings().weight.grad.is_sparse


def test_a_byte_level_tokenizer_sees_each_word_as_in_running_text(tmp_path):
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        [" arma virumque"] * 9, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    tokenizer.save_model(str(tmp_path))
    config = transformers.RobertaConfig(
        vocab_size=300, hidden_size=12, num_hidden_layers=1, intermediate_size=8
    )
    model = transformers.RobertaModel(config).eval()
    model.save_pretrained(tmp_path)
    ids = torch.tensor([[0, *tokenizer.encode(" arma virumque").ids, 2]])
    ours = read_encoder(tmp_path, "toy")([["arma", "virumque"]], 1)
    assert torch.allclose(ours, model(ids).last_hidden_state[0, 1:-1], atol=1e-5)
