import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import torch
from pydantic import ValidationError

from emenda_parser.averaging import Average
from emenda_parser.settings import TrainingSettings
from emenda_parser.training import train
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon_files import read_lexicon_file
from emenda_treebank.reader import read_conllu_file, read_conllu_text
from emenda_treebank.scoring import score
from parser.toy_language import (
    annotated,
    assert_tree,
    changed,
    clause,
    clauses,
    from_bytes,
    plain,
    sentence,
    to_bytes,
    trained,
)


def run_python(code, **environment):
    tests = str(Path(__file__).parents[1])
    environment = {**os.environ, "PYTHONPATH": tests, **environment}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout


@pytest.mark.parametrize(("hash_seed", "threads"), [("1", "1"), ("2", "3")])
def test_another_process_makes_the_same_file_with_any_hash_seed_and_threads(hash_seed, threads):
    settings = {"lstm_width": 96, "batch_words": 256}
    code = (
        "import sys; from parser.toy_language import *;"
        f"sys.stdout.buffer.write(to_bytes(trained(clauses(400), 1, {settings})))"
    )
    other = run_python(code, PYTHONHASHSEED=hash_seed, OMP_NUM_THREADS=threads)
    assert other == to_bytes(trained(clauses(400), 1, settings))


def test_settings_and_manifests_are_read_without_torch():
    modules = "emenda_parser.manifest, emenda_parser.members, emenda_parser.training_data"
    code = f"import sys, {modules}; print({{'torch', 'numpy'}} & set(sys.modules))"
    assert run_python(code).strip() == b"set()"


def test_another_seed_gives_other_weights():
    one, other = (trained(clauses(), settings={"seed": seed}) for seed in (1, 2))
    assert not one.network.encoder.vectors.equal(other.network.encoder.vectors)


def test_a_resumed_run_ends_in_the_same_file(model):
    checkpoints, steps = [], []
    whole = trained(clauses(), base=model, on_checkpoint=checkpoints.append, checkpoint_seconds=0)
    resumed = trained(
        clauses(), base=model, checkpoint=checkpoints[10], on_progress=lambda *at: steps.append(at)
    )
    assert steps == [(step, 20) for step in range(12, 21)]
    assert to_bytes(resumed) == to_bytes(whole)


def test_a_damaged_checkpoint_or_another_runs_is_set_aside():
    checkpoints = []
    trained(clauses(), settings={"seed": 9}, on_checkpoint=checkpoints.append, checkpoint_seconds=0)
    expected = to_bytes(trained(clauses()))
    for checkpoint in (checkpoints[5], checkpoints[5][:999], b"x"):
        assert to_bytes(trained(clauses(), checkpoint=checkpoint)) == expected


@pytest.mark.parametrize("steps", [50, 1234])
def test_training_ends_with_a_mean_of_its_later_weights(steps):
    weights = {"share_done": torch.zeros(())}
    average = Average(weights, steps)
    for step in range(1, steps + 1):
        weights["share_done"].fill_(step / steps)
        average.note(step)
    assert weights["share_done"].item() == pytest.approx(6 / 7, abs=0.02)


def test_a_base_model_hands_on_what_it_knows(model):
    expected = clause("gulm", "rond", "harp")
    text, settings = [clause("bolt", "nask", "fesk")], {"learning_rate": 1e-4}
    assert annotated(trained(text, 2, settings, base=model), expected) == expected.words
    assert annotated(trained(text, 2, settings), expected) != expected.words


def test_a_warm_start_answers_in_its_own_labels_and_names_its_bases(model):
    text = [sentence("un un NUM _ _ 2 nummod", "gat gat PROPN _ Foreign=Yes 0 root")]
    second = trained(text, settings={"lstm_width": 8}, base=model, name="two", licence="CC BY")
    third = from_bytes(to_bytes(trained(text, base=second, name="three")))
    assert [(data.name, data.licence) for data in third.manifest.bases] == [
        ("two", "CC BY"),
        ("toy", ""),
    ]
    for word in annotated(third, clauses()[0]):
        assert word.upos in ("NUM", "PROPN")
        assert word.xpos == "_"
        assert word.feats in ("_", "Foreign=Yes")
        assert word.deprel in ("nummod", "root")


def test_a_missing_value_is_never_learned():
    gaps = [
        each
        for column in ("lemma", "xpos", "head", "deprel")
        for each in changed(clauses(30), **{column: "_"})
    ]
    untagged = changed(clauses(120), upos="_", xpos="_", feats="_", lemma="_", deprel="_")
    model = trained([*gaps, *untagged], steps=250)
    expected = clause("bolt", "nask", "fesk")
    assert annotated(model, expected.forms_only()) == expected.words


@pytest.mark.parametrize("column", ["lemma", "upos", "xpos", "feats"])
def test_a_column_with_no_values_stays_empty(column):
    words = annotated(trained(changed(clauses(), **{column: "_"})), clause("zimb", "nask"))
    assert {getattr(word, column) for word in words} == {"_"}


def test_tags_alone_still_give_a_tree():
    words = annotated(trained(changed(clauses(), head="_", deprel="_")), clauses()[0])
    assert_tree(words)
    assert {word.deprel for word in words} == {"root", "dep"}


@pytest.mark.parametrize("text", [[], [plain("only", "forms")]])
def test_data_with_nothing_to_learn_is_refused(text):
    with pytest.raises(InputError, match="toy: there is nothing to learn"):
        trained(text)


def test_one_sentence_of_one_word_is_enough():
    text = sentence("_ _ SYM _ _ 0 root")
    model = from_bytes(to_bytes(trained([text])))
    assert annotated(model, plain("_")) == text.words
    assert_tree(annotated(model, plain("two", "more")))


def test_faulty_trees_in_the_data_do_not_stop_training():
    cycle = sentence("a a X _ _ 2 dep", "b b X _ _ 1 root", "c c X _ _ 3 dep")
    roots = sentence("a a X _ _ 0 root", "b b X _ _ 0 dep")
    for prediction in trained([cycle, roots]).annotate([cycle, roots]):
        assert_tree(prediction.sentence.words)


def test_a_very_long_sentence_is_learned_among_short_ones():
    chain = sentence("ko ko X _ _ 0 root", *(f"ko ko X _ _ {n} flat" for n in range(1, 1200)))
    words = annotated(trained([*clauses(20), chain], steps=120), chain)
    assert_tree(words)
    assert sum(word.head == str(place) for place, word in enumerate(words)) > 1100


def test_decomposed_training_data_gives_the_same_weights():
    text = "".join(each.to_conllu() for each in clauses())
    one, other = (
        trained(read_conllu_text(unicodedata.normalize(form, text))) for form in ("NFC", "NFD")
    )
    assert one.manifest.lemmas == other.manifest.lemmas
    assert one.network.encoder.vectors.equal(other.network.encoder.vectors)


@pytest.mark.parametrize("fields", [{"epochs": 0}, {"epoch": 2}, {"dropout": 1}, {"seed": -1}])
def test_senseless_settings_are_refused(fields):
    with pytest.raises(ValidationError):
        TrainingSettings(**fields)


@pytest.mark.parametrize("device", ["abacus", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(InputError, match=device):
        trained(clauses(), device=device)


def test_one_marseille_batch_is_enough_to_parse_most_of_another(data):
    first, last = (read_conllu_file(data / f"marseille/batches/s{n}.conllu") for n in (1, 9))
    lexicon = read_lexicon_file(data / "marseille/lexicon.json")
    model = train(first, TrainingSettings(), name="s1", lexicon=lexicon)
    predictions = list(model.annotate(each.forms_only() for each in last))
    scores = score(last, (each.sentence for each in predictions))
    assert scores["LAS"].f1 > 0.68
    assert scores["UPOS"].f1 > 0.88
    sure_of_heads = [word[4] for each in predictions for word in each.confidence]
    assert sum(sure_of_heads) / len(sure_of_heads) == pytest.approx(scores["UAS"].f1, abs=0.07)
