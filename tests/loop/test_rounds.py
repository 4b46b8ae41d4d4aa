import io
import zipfile
from collections import Counter
from contextlib import closing

import pytest
from sqlalchemy import select

from emenda import Conflict, Failure, InputError
from emenda_common.database import Database
from emenda_corpus.tables import DrawnRow
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.structure import check_tree
from installations import until
from samples import (
    ANSWERS,
    QUICK,
    SLOW,
    answers_to,
    bare,
    batch_of,
    changed,
    correct_batch,
    do_round,
    file_of,
    make_corpus,
)


def test_rounds_use_up_the_pool_without_gold_or_repeats(client, name):
    make_corpus(client, name, sentences=ANSWERS[:90])
    rounds = [do_round(client, name) for _ in range(3)]
    assert [each["drawn"]["sentences"] for each in rounds] == [25, 50, 15]
    drawn = [each.sent_id for number in (1, 2, 3) for each in batch_of(client, name, number)]
    assert sorted(drawn) == sorted(each.sent_id for each in ANSWERS[:90])
    assert [each["preannotated_by"] for each in rounds] == ["", f"{name}@1", f"{name}@2"]
    words = sum(len(each.words) for each in ANSWERS[:90])
    assert rounds[-1]["words"] == client.model(f"{name}@3")["description"]["data"]["words"] == words
    assert rounds[-1]["scores"]["Words"]["gold"] == client.corpus(name)["gold"]["words"]
    with pytest.raises(Conflict, match="no sentence left"):
        client.start_round(name)


def test_the_papers_quotas_count_words_that_are_not_punctuation(laptop, data, name):
    files = sorted((data / "marseille/batches").glob("s?.conllu"))
    tagged = {each.sent_id: each for path in files for each in read_conllu_file(path)}
    laptop.client.import_files(name, [file_of(bare(tagged.values()))])
    laptop.client.configure(name, {"quotas": [136, 46, 18]})
    laptop.client.start_round(name)
    lengths = [
        sum(word.upos != "PUNCT" for word in tagged[each.sent_id].words)
        for each in batch_of(laptop.client, name)
    ]
    assert Counter((n >= 7) + (n >= 13) for n in lengths) == {0: 136, 1: 46, 2: 18}


@pytest.mark.parametrize("strategy", ["active", "uncertainty", "diversity"])
def test_a_strategy_fills_the_words_with_text_that_is_new(laptop, name, strategy):
    again = [each.with_attribute("sent_id", f"again-{each.sent_id}") for each in ANSWERS[:60]]
    client, texts = laptop.client, []
    make_corpus(client, name, sentences=ANSWERS[:60] + again, strategy=strategy, batch_words=150)
    answers = {each.sent_id: each for each in ANSWERS[:60] + again}
    for _ in range(2):
        assert 120 < client.start_round(name)["drawn"]["words"] <= 150
        batch = batch_of(client, name)
        texts += [each.characters for each in batch]
        client.submit_files(name, [file_of(answers[each.sent_id] for each in batch)])
        client.finish_round(name)
    assert len(set(texts)) == len(texts)
    with closing(Database.from_settings(laptop.settings)) as records, records.read() as session:
        first, second = (
            Counter(session.scalars(select(DrawnRow.chosen).filter_by(corpus=name, batch=number)))
            for number in (1, 2)
        )
    assert bool(first[True]) == (strategy != "uncertainty")  # there was no model to be unsure
    assert 0 < second[False] < second[True]


def test_the_seed_decides_the_batch(laptop, name):
    batches = []
    for corpus, seed in ((f"{name}a", 5), (f"{name}b", 5), (f"{name}c", 6)):
        make_corpus(laptop.client, corpus, seed=seed)
        laptop.client.start_round(corpus)
        batches.append(batch_of(laptop.client, corpus))
    assert batches[0] == batches[1] != batches[2]


def test_the_correction_rate_is_the_difference_from_what_was_shown(laptop, name):
    client = laptop.client
    make_corpus(client, name, gold=False, batch_size=10)
    assert do_round(client, name)["scores"] == {}
    client.start_round(name)
    shown = batch_of(client, name)
    returned = [changed(shown[0], 0, deprel="vocative"), changed(shown[1], 0, lemma="x"), shown[2]]
    client.submit_files(name, [file_of(returned)])
    done = client.finish_round(name)
    words = sum(len(each.words) for each in returned)
    assert done["corrected"] == {"sentences": 3, "words": words}
    assert done["correction_rate"] == done["correction_rates"]["lemma"] == 1 / words
    assert done["correction_rates"]["any"] == 2 / words


def test_a_save_after_finishing_counts_towards_the_next_round(client, name):
    make_corpus(client, name, batch_size=4)
    client.start_round(name)
    first = answers_to(batch_of(client, name))
    client.submit_files(name, [file_of(first[:3])])
    client.finish_round(name, wait=False)
    client.submit_files(name, [file_of(first[3:])])
    client.wait(name)
    do_round(client, name)
    assert [m["description"]["data"]["sentences"] for m in client.models(name)] == [3, 8]


def test_a_round_is_refused_out_of_turn(laptop, name):
    make_corpus(laptop.client, name)
    laptop.client.start_round(name)
    with pytest.raises(Conflict, match="is waiting for corrections"):
        laptop.client.start_round(name)
    with pytest.raises(Conflict, match="no corrected sentence"):
        laptop.client.finish_round(name)
    with pytest.raises(Conflict, match="has not failed"):
        laptop.client.retry_round(name)


@pytest.fixture(scope="module")
def base(laptop):
    laptop.client.import_files("treebank", [file_of(ANSWERS[100:])], status="corrected")
    laptop.client.configure("treebank", {"training": QUICK, "licence": "CC0"})
    return laptop.client.train("treebank")["name"]


@pytest.mark.parametrize("keep", [True, False])
def test_a_base_model_pre_annotates_around_what_the_corpus_has(laptop, name, base, keep):
    client = laptop.client
    given = [
        changed(each, 0, lemma="given", upos="INTJ", misc="Line=1|bare")
        for each in bare(ANSWERS[:40])
    ]
    client.import_files(name, [file_of(given)])
    client.configure(name, {"keep_annotation": keep})
    model = client.add_model(name, base, base=True)["name"]
    assert client.start_round(name)["preannotated_by"] == model
    confidence = client.confidence(name)
    assert [len(words) for words in confidence] == [len(each.words) for each in given]
    assert all(0 <= x <= 1 for words in confidence for columns in words for x in columns)
    with pytest.raises(Conflict):
        client.start_round(name, base="nothing@1")
    for before, after in zip(given, batch_of(client, name), strict=True):
        check_tree(after, "batch", whole=True)
        assert after.comments == before.comments
        assert [(w.form, w.misc) for w in after.rows] == [(w.form, w.misc) for w in before.rows]
        assert (after.words[0][2:4] == ("given", "INTJ")) is keep


def test_a_model_file_serves_as_a_base_and_passes_its_licence_on(laptop, name, base, tmp_path):
    client, path = laptop.client, tmp_path / "shop.emenda"
    with path.open("wb") as file:
        client.export_model(base, file)
    make_corpus(client, name, batch_size=5)
    assert client.add_model(name, path, base=True)["name"] == f"{name}@from-shop"
    trained = client.model(do_round(client, name)["model"])
    assert [each["licence"] for each in trained["description"]["bases"]] == ["CC0"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("other", "")
    with pytest.raises(InputError, match=r"shop\.emenda"):
        client.add_model(name, path)


def test_the_next_batch_uses_the_model_that_was_last_asked_for(laptop, name):
    make_corpus(laptop.client, name, sentences=ANSWERS[5:9])
    laptop.client.import_files(name, [file_of(ANSWERS[:5])], status="corrected")
    for seed in (1, 2, 1):
        laptop.client.configure(name, {"training": {"seed": seed}})
        model = laptop.client.train(name)["name"]
    assert len(laptop.client.models(name)) == 2
    assert laptop.client.start_round(name)["preannotated_by"] == model


def test_cancelled_training_fails_the_round_and_a_retry_ends_it(client, name):
    make_corpus(client, name, batch_size=5, training=SLOW)
    client.start_round(name)
    correct_batch(client, name)
    client.finish_round(name, wait=False)
    until(lambda: (client.round(name)["training"] or {}).get("step"))
    assert "starting" in client.training(name)["log"]
    assert client.cancel_training(name) == 1
    with pytest.raises(Failure, match=r"Round 1 .* failed: Training was cancelled"):
        client.wait(name)
    client.configure(name, {"training": QUICK})
    assert client.retry_round(name)["corrected"]["sentences"] == 5


def test_a_run_waits_while_the_cap_is_reached(laptop, name):
    client, other = laptop.client, f"{name}b"
    for corpus, training in ((name, SLOW), (other, QUICK)):
        make_corpus(client, corpus, batch_size=5, training=training)
        client.start_round(corpus)
        correct_batch(client, corpus)
        client.finish_round(corpus, wait=False)
        until(lambda corpus=corpus: client.round(corpus)["training"])
    until(lambda: client.training(name)["step"])
    assert client.round(other)["cause"] == "Waiting for its turn to train."
    client.cancel_training(name)
    assert client.wait(other)["state"] == "done"


def test_both_sizes_of_installation_train_the_same_model(laptop, separate, name):
    models = []
    for installation in (laptop, separate):
        make_corpus(installation.client, name)
        scores = [do_round(installation.client, name)["scores"] for _ in range(2)]
        installation.client.export_model(f"{name}@2", model := io.BytesIO())
        models.append((scores, model.getvalue()))
    assert models[0] == models[1]
