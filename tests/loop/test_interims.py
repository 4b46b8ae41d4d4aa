"""Learning within a batch."""

import sqlite3
from contextlib import closing

from installations import until
from people import Person
from samples import ANSWERS, SLOW, batch_of, make_corpus

BY_ID = {each.sent_id: each for each in ANSWERS}


def correct_a_hundred_words(person):
    done = []
    while sum(len(each.words) for each in done) < 100:
        done.append(BY_ID[person.take()[0]])
        person.save(done[-1])
    return done


def test_what_nobody_has_seen_is_pre_annotated_again(installation, client, name):
    make_corpus(client, name, gold=False, sentences=ANSWERS[:100], batch_size=100)
    client.configure(name, {"training": {"min_steps": 60}})
    client.start_round(name)
    person, opened = Person(installation, name, "annotator"), ANSWERS[99].sent_id
    assert not person.open(opened)["sentence"].has_tree
    done = correct_a_hundred_words(person)

    def advice(sentence):
        asking = {"conllu": sentence.forms_only().to_conllu(), "round": 1}
        return person.call("sentence/advice", asking)

    until(lambda: advice(ANSWERS[98])["by_model"])
    shown = person.open(ANSWERS[98].sent_id)["sentence"]
    heads = [word["cells"]["head"]["value"] for word in advice(shown)["words"]]
    assert shown.has_tree and heads == [word.head for word in shown.words]
    assert not person.open(opened)["sentence"].has_tree and not advice(BY_ID[opened])["by_model"]
    assert batch_of(client, name)[: len(done)] == done and client.models(name) == []

    person.save(shown)
    finished, words = client.finish_round(name), sum(len(each.words) for each in done)
    assert finished["correction_rate"] == words / (words + len(shown.words))


def test_a_finished_round_does_not_wait_for_it_and_an_export_or_the_preset_prevents_it(
    laptop, name
):
    client, exported, paper = laptop.client, f"{name}-exported", f"{name}-paper"

    def query(sql, corpus):
        with closing(sqlite3.connect(laptop.home / "records.sqlite")) as records:
            return records.execute(sql, [corpus]).fetchall()

    for corpus in (exported, paper, name):
        make_corpus(client, corpus, gold=False, sentences=ANSWERS[:40], batch_size=40)
        client.configure(corpus, {"training": SLOW, "preset": "paper" if corpus == paper else None})
        client.start_round(corpus)
        if corpus == exported:
            batch_of(client, corpus)
        correct_a_hundred_words(Person(laptop, corpus, "annotator"))
    [(snapshot,)] = until(lambda: query("SELECT snapshot FROM runs WHERE corpus = ?", name))
    assert not any(query("SELECT key FROM runs WHERE corpus = ?", c) for c in (exported, paper))
    client.configure(name, {"training": {"min_steps": 5}})
    assert client.finish_round(name)["state"] == client.training(name)["state"] == "done"
    assert (snapshot,) not in query("SELECT blob FROM blob_references WHERE corpus = ?", name)
