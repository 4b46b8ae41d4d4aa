import io

import pytest

from emenda import Conflict
from emenda_treebank.reader import read_conllu_text
from samples import batch_of, changed, conllu, exported, file_of

RULES = {"preparation": {"roman_numerals": True, "lemmas": {"condam": "quondam"}}}
TEXT = ("deed.txt", b"Item iiij jars of condam John.\nItem vi cups and .xii. spoons.\nA bed.\n")


def stored(client, corpus):
    return read_conllu_text(exported(client, corpus).decode())


def lemmas(sentences):
    return [word.lemma for each in sentences for word in each.words if word.lemma != "_"]


def with_tree(sentence):
    return sentence.with_words(
        word._replace(upos="X", head="1", deprel="dep")
        if word.id != "1"
        else word._replace(upos="X", head="0", deprel="root")
        for word in sentence.words
    )


def test_an_import_is_previewed_prepared_and_undone_exactly(client, name):
    client.import_files(plain := f"{name}-plain", [TEXT])
    preview = client.import_files(name, [TEXT], settings=RULES, preview=True)
    assert preview["notes"][:2] == [
        "Roman numerals: iiij → iv (1), xii → xii (1).",
        "Regular lemmas: condam → quondam (1).",
    ]
    assert preview["rules"][2]["forms"] == [{"form": "vi", "lemma": "vi", "words": 1}]
    assert client.import_files(name, [TEXT], settings=RULES)["rules"] == preview["rules"]
    before = exported(client, name)
    assert before.decode() == "".join(preview["preview"])
    assert client.import_files(name, [("again.conllu", before)])["skipped"] == 3
    assert client.prepare(name, apply=True)["sentences"] == 0
    assert client.prepare(name, undo=True)["sentences"] == 2 and exported(client, name) == before
    client.prepare(name, undo=True, apply=True)
    assert exported(client, name) == exported(client, plain)
    client.prepare(name, apply=True)
    assert exported(client, name) == before
    assert [each["accepted"] for each in client.history(name, "deed-1")] == [False, False, True]

    client.configure(name, {"preparation": {"numerals": "vi", "lemmas": None}})
    done = client.prepare(name, apply=True)["rules"]
    assert [(each["rule"], each["words"]) for each in done] == [("numerals", 1), ("undone", 1)]
    assert lemmas(stored(client, name)) == ["iv", "vi", "xii"]
    with pytest.raises(Conflict, match="has chosen no rule"):
        client.prepare(plain)


def test_rules_outlast_pre_annotation_and_give_way_to_people(client, name):
    client.import_files(name, [TEXT], settings=RULES | {"keep_annotation": False})
    client.lexicon.add(name, "iiij", "wrong", "NOUN")
    client.start_round(name)
    first, second, _ = batch = batch_of(client, name)
    assert first.words[1][2:6] == ("iv", "NUM", "_", "NumForm=Roman|NumType=Card")
    assert lemmas(batch) == ["iv", "quondam", "xii"]
    client.export_batch(name, drawn := io.BytesIO(), format="brat")
    assert client.submit_files(name, [("batch.zip", drawn.getvalue())])["unchanged"] == 3
    corrections = [changed(with_tree(first), 1, lemma="four"), with_tree(second)]
    assert client.submit_files(name, [file_of(corrections)])["saved"] == 2
    gold = conllu("# sent_id = g\n# text = iij\n1 iij tres NUM _ _ 0 root").encode()
    client.import_files(name, [("gold.conllu", gold)], status="gold")
    for undo, left in ((True, 2), (False, 3)):
        report = client.prepare(name, undo=undo, apply=True)
        assert (report["sentences"], report["left"]) == (0, left)
    assert lemmas(stored(client, name)) == ["four", "quondam", "xii", "tres"]


def test_a_prepared_file_can_be_revised_or_come_again_annotated(client, name):
    client.import_files(name, [TEXT], settings=RULES)
    assert client.revise(name, TEXT)["counts"] == {"unchanged": 3}
    revised = (TEXT[0], TEXT[1].replace(b"iiij jars", b"viiij old jars"))
    assert client.revise(name, revised, apply=True)["counts"] == {"changed": 1, "unchanged": 2}
    client.import_files(fresh := f"{name}-fresh", [revised], settings=RULES)
    first = stored(client, name)[0]
    assert first == stored(client, fresh)[0] and lemmas([first]) == ["ix", "quondam"]
    annotated = file_of([with_tree(first.forms_only())])
    assert client.import_files(name, [annotated], status="gold")["annotated"] == 1
    gold = exported(client, name, only="gold")
    assert b"TokenRange" in gold and b"Prepared" not in gold


def test_the_commands_take_rules_and_preview_first(laptop, name):
    rules = ("--set", "preparation.roman_numerals=true", "--set", "preparation.numerals=i,vi")
    said = laptop.run("corpus", "import", name, "-", *rules, stdin=TEXT[1]).stderr
    assert "iiij → iv (1), vi → vi (1)" in said
    assert (
        b"--apply would change 2 sentences."
        in laptop.run("corpus", "prepare", name, "--undo").stdout
    )
