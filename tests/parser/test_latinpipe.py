import io
import shutil
import zipfile

import pytest
import torch

from emenda_parser.encoder_files import read_encoder
from emenda_parser.members import join_members, member_settings
from emenda_parser.schedule import plan_stages
from emenda_parser.settings import TrainingSettings
from emenda_parser.training import train
from emenda_parser.transformer import Transformer
from emenda_treebank.errors import InputError
from parser.toy_encoder import TOY_LATINPIPE, WINDOW, write_encoder
from parser.toy_language import (
    annotated,
    assert_tree,
    clause,
    clauses,
    from_bytes,
    plain,
    sentence,
    to_bytes,
)


@pytest.fixture(scope="module")
def trained(encoder):
    def trained(sentences=None, folders=None, options=None, **settings):
        return train(
            sentences or clauses(),
            TrainingSettings(**TOY_LATINPIPE | settings),
            name="toy",
            encoder_folders=folders or {"@toy": encoder},
            device="cpu",
            **options or {},
        )

    return trained


@pytest.fixture(scope="module")
def learned(trained):
    return trained(frozen_epochs=25)


def part(model, name):
    return zipfile.ZipFile(io.BytesIO(to_bytes(model))).read(name)


def test_it_learns_the_toy_language(learned):
    expected = clause("bolt", "nask", "fesk")
    assert annotated(learned, expected.forms_only()) == expected.words


def test_the_file_needs_nothing_else(trained, encoder, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "gone")
    model = trained(folders={"@toy": copy}, epochs=1)
    shutil.rmtree(copy)
    loaded, text = from_bytes(to_bytes(model)), clauses(5)
    assert to_bytes(loaded) == to_bytes(model)
    assert str(tmp_path).encode() not in to_bytes(model)
    for one, other in zip(model.annotate(text), loaded.annotate(text), strict=True):
        assert one.confidence == pytest.approx(other.confidence, abs=1e-6)


def test_the_encoder_changes_only_in_fine_tuning(trained, learned):
    frozen = part(learned, "encoders.safetensors")
    assert part(trained(), "encoders.safetensors") == frozen
    tuned = trained(options={"base": learned}, frozen_epochs=0, epochs=1)
    assert part(tuned, "encoders.safetensors") != frozen
    assert part(learned, "encoders.safetensors") == frozen
    assert annotated(tuned, clauses()[0]) == clauses()[0].words


def test_frozen_features_are_computed_once(trained, monkeypatch):
    words, forward = [], Transformer.forward

    def counting(self, sentences, layers):
        words.extend(form for each in sentences for form in each)
        return forward(self, sentences, layers)

    monkeypatch.setattr(Transformer, "forward", counting)
    trained(frozen_epochs=3)
    assert len(words) == sum(len(each.words) for each in clauses())


def test_the_papers_schedule_and_sizes():
    settings = TrainingSettings(engine="latinpipe", preset="paper")
    frozen, tuning = plan_stages(settings, settings.epoch_batches)
    assert (frozen.steps, frozen.rate, frozen.pace(1), frozen.pace(10_000)) == (10_000, 1e-3, 1, 1)
    assert (tuning.steps, tuning.rate, settings.batch_sentences) == (30_000, 2e-5, 32)
    paces = [tuning.pace(step) for step in (1000, 2000, 9000, 16_000, 30_000)]
    assert paces == pytest.approx([0.5, 1, 0.8536, 0.5, 0], abs=1e-3)
    sizes = settings.lstm_layers, settings.lstm_width, settings.head_width, settings.attention_width
    assert sizes == (2, 256, 2048, 512)


@pytest.mark.parametrize("at", [2, 7, 10])
def test_a_run_resumed_in_either_stage_ends_in_the_same_file(trained, at):
    saved, steps = [], []
    whole = trained(options={"on_checkpoint": saved.append, "checkpoint_seconds": 0}, epochs=1)
    again = {"checkpoint": saved[at], "on_progress": lambda step, _: steps.append(step)}
    assert to_bytes(trained(options=again, epochs=1)) == to_bytes(whole)
    assert steps == list(range(at + 2, 13))


def test_several_encoders_are_joined(trained, encoder, tmp_path):
    folders = {"@toy": encoder, "@other": write_encoder(tmp_path, width=8, seed=1)}
    model = trained(folders=folders, encoders="@toy,@other", epochs=1, preset="frozen")
    loaded = from_bytes(to_bytes(model))
    assert loaded.network.pretrained.width == 32 + 8
    assert annotated(loaded, clauses()[0]) == annotated(model, clauses()[0])


def test_standardised_vectors_have_no_mean_and_a_spread_of_one(trained, encoder):
    model = from_bytes(to_bytes(trained(standardise=True, frozen_epochs=1)))
    with torch.no_grad():
        vectors = read_encoder(encoder, "toy")([[w.form for w in s.words] for s in clauses()], 1)
    spread, mean = torch.std_mean(model.network.encoder.standard(vectors), 0)
    assert (mean.abs().max(), spread.mean()) == pytest.approx((0, 1), abs=0.01)


def test_a_sentence_longer_than_the_window_is_read_to_its_end(encoder, learned):
    transformer, forms = read_encoder(encoder, "toy"), ["ab"] * (3 * WINDOW)
    with torch.no_grad():
        one, other = (transformer([[*forms, last]], 1) for last in ("c", "d"))
    assert one.shape == (len(forms) + 1, 32)
    assert one[0].equal(other[0])
    assert not one[-2].equal(other[-2])
    assert_tree(annotated(learned, plain(*["bolto", "naskit"] * 60)))


def test_a_words_vector_is_the_mean_of_its_subwords_whatever_the_batch(encoder):
    from transformers import AutoModel, AutoTokenizer

    ids = AutoTokenizer.from_pretrained(encoder)("ta abom", return_tensors="pt")
    with torch.no_grad():
        [states] = AutoModel.from_pretrained(encoder)(**ids).last_hidden_state  # CLS ta a b om SEP
        ours = read_encoder(encoder, "toy")([["x"] * 9, ["ta", "abom"], ["y"]], 1)[9:11]
    assert torch.allclose(ours, torch.stack([states[1], states[2:5].mean(0)]), atol=1e-5)


def test_forms_that_the_tokenizer_drops_or_reserves_are_words(learned):
    assert_tree(annotated(learned, plain("\u200b", "[SEP]", "a b", "x" * 5000, "שָׁלוֹם")))


def test_gold_upos_is_read_only_when_it_is_kept(trained):
    def pair(upos, relation):
        return sentence(f"ab ab {upos} _ _ 2 {relation}", "cd cd VERB _ _ 0 root")

    pairs = [pair("NOUN", "nsubj"), pair("ADV", "advmod")]
    model = trained(pairs * 16, gold_upos=True, frozen_epochs=20)
    assert [annotated(model, each, keep=True)[0].deprel for each in pairs] == ["nsubj", "advmod"]
    assert annotated(model, pairs[0]) == annotated(model, pairs[1])


def test_unpunctuated_text_is_read_with_a_full_stop(learned, trained):
    stopped, bare = learned.annotate([plain("bolto", "naskit", "."), plain("bolto", "naskit")])
    assert bare.sentence.words == stopped.sentence.words[:2]
    assert bare.confidence[:, :4] == pytest.approx(stopped.confidence[:2, :4], abs=1e-6)
    unpunctuated = trained([sentence("ab ab X _ _ 0 root")])
    assert unpunctuated.manifest.settings.dummy_full_stop is False


def test_advice_keeps_a_given_head(learned):
    given = sentence("bolto _ _ _ _ 0 _", "naskit _ _ _ _ _ _")
    advice = learned.advise(given)
    assert [word.head for word in advice.sentence.words] == ["0", "1"]
    assert advice.options[0][1][0][0] == "NOUN"


@pytest.mark.parametrize("epochs", [0, 1])
def test_an_ensemble_is_its_members_joined_and_averaged(trained, epochs):
    settings = TrainingSettings(**TOY_LATINPIPE | {"members": 2, "epochs": epochs})
    members = [trained(**each.model_dump()) for each in member_settings(settings)]
    joined = io.BytesIO()
    join_members([io.BytesIO(to_bytes(each)) for each in members], joined)
    ensemble = trained(members=2, epochs=epochs)
    assert joined.getvalue() == to_bytes(ensemble)
    assert ("encoders-2.safetensors" in zipfile.ZipFile(joined).namelist()) == bool(epochs)

    text = plain("zimbo", "vextit")
    *alone, together = (dict(each.advise(text).options[0][1]) for each in (*members, ensemble))
    tag = next(iter(together))
    assert alone[0][tag] != pytest.approx(alone[1][tag], abs=1e-3)
    assert together[tag] == pytest.approx((alone[0][tag] + alone[1][tag]) / 2, abs=1e-4)
    assert_tree(annotated(ensemble, text))


def test_models_of_other_data_do_not_make_an_ensemble(trained):
    files = [io.BytesIO(to_bytes(trained(clauses(n), seed=n))) for n in (5, 6)]
    with pytest.raises(InputError, match="member 2: it does not belong"):
        join_members(files, io.BytesIO())
