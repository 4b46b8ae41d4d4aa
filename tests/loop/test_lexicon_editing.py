import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from emenda import Conflict, InputError, NotFound
from people import Person
from samples import batch_of, conllu

CORRECTED = conllu("""
    # sent_id = c1
    1 Jars jar NOUN _ _ 0 root _ Gloss=pot
    2 jars jar NOUN _ _ 1 conj
    3 jars jar NOUN _ _ 1 conj
    4 saw see VERB _ _ 1 conj
    5 saw saw NOUN _ _ 1 conj
    6 saw saw NOUN _ _ 1 conj
    7 candles candle NOUN _ _ 1 conj""")
GOLD = conllu("# sent_id = g1\n1 amber amber NOUN _ _ 0 root\n2 silk silk NOUN _ _ 1 conj")
RAW = conllu("# sent_id = u1\n1 Silk\n2 jars\n3 wax\n4 12\n5 ,\n6 hemp hemp") + conllu(
    "# sent_id = u2\n1 silk\n2 candle\n3 silk\n4 wax"
)


@pytest.fixture
def corpus(client, name):
    for status, text in (("corrected", CORRECTED), ("gold", GOLD), ("unannotated", RAW)):
        client.import_files(name, [(f"{status}.conllu", text.encode())], status=status)
    return name


def rows(client, corpus, *text, **filters):
    found = client.lexicon.entries(corpus, *text, **filters)["entries"]
    return [" ".join(filter(None, (e["form"], e["lemma"], e["tag"], e["gloss"]))) for e in found]


def file_of(client, corpus, **options):
    client.lexicon.export(corpus, out := io.BytesIO(), **options)
    return out.getvalue()


def test_building_reads_corrections_and_respects_what_people_did(client, corpus):
    lexicon = client.lexicon
    assert lexicon.build(corpus, at_least=2)["added"] == 2
    assert lexicon.build(corpus)["version"] == lexicon.build(corpus)["version"] == 2
    built = ["candles candle NOUN", "jars jar NOUN pot", "saw saw NOUN", "saw see VERB"]
    assert rows(client, corpus) == built
    candles, jars, *_ = lexicon.entries(corpus)["entries"]
    lexicon.edit(corpus, [(candles, None), (jars, jars | {"gloss": "vessel"})])
    lexicon.add(corpus, "saw", "see", "verb")
    again = lexicon.build(corpus)
    assert (again["version"], again["added"]) == (4, 0) and "Left out 1 " in again["notes"][0]
    assert rows(client, corpus) == ["jars jar NOUN vessel", "saw see VERB", "saw saw NOUN"]
    with pytest.raises(Conflict, match="no word a lemma 9 times"):
        lexicon.build(corpus, at_least=9, replace=True)


def test_edits_at_the_same_time_lose_nothing(client, corpus):
    lexicon = client.lexicon
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: lexicon.add(corpus, f"w{number}", "w"), range(8)))
    assert rows(client, corpus) == [f"w{number} w" for number in range(8)]
    seen, other = lexicon.entries(corpus)["entries"][:2]
    first = [(seen, seen | {"gloss": "mine"})]
    assert lexicon.edit(corpus, first)["version"] == lexicon.edit(corpus, first)["version"] == 9
    for late in (seen | {"gloss": "theirs"}, seen | {"lemma": "x"}, None):
        with pytest.raises(Conflict, match="changed or removed the entry for 'w0'"):
            lexicon.edit(corpus, [(other, None), (seen, late)])
    with pytest.raises(Conflict, match="with the gloss 'mine'"):
        lexicon.add(corpus, "w0", "w", gloss="theirs")
    for cells in (
        [" ", "a"],
        ["a\tb", "a"],
        ["a", "a", "nown"],
        ["a", "a", "", "\0"],
        ["a", "a" * 1001],
    ):
        with pytest.raises(InputError):
            lexicon.add(corpus, *cells)
    assert rows(client, corpus)[:2] == ["w0 w mine", "w1 w"]
    assert lexicon.versions(corpus)["total"] == 9


def test_versions_say_who_changed_what_and_can_be_exported_and_restored(installation, corpus):
    client, person = installation.client, Person(installation, corpus, "annotator")
    awkward = [
        ["-que", "=que", "CCONJ", 'and, "too";\r\nalso'],
        ["'-x", "''=x", "_", "@a"],
        ["'tis", "#", "X", ""],
        ["form", "lemma", "NOUN", "+1"],
    ]
    client.import_lexicon(corpus, ("folder/a.json", json.dumps(awkward).encode()))
    (old,) = client.lexicon.entries(corpus, "TIS")["entries"]
    person.client.lexicon.edit(corpus, [(old, old | {"lemma": "be"})])
    edit, first = client.lexicon.versions(corpus)["versions"]
    assert (first["action"], first["added"]) == ("imported a.json", 4)
    assert (edit["author"], edit["added"], edit["changed"]) == (person.name, 0, 1)
    assert [edit["changes"][0][side]["lemma"] for side in ("old", "new")] == ["#", "be"]

    table = file_of(client, corpus, version=1, format="csv")
    assert b"\r\n'-que,'=que," in table
    client.import_lexicon(corpus, ("again.csv", table), replace=True)
    assert json.loads(file_of(client, corpus)) == awkward
    assert client.lexicon.restore(corpus, 2)["version"] == 4
    assert rows(client, corpus, "tis") == ["'tis be X"]
    assert rows(client, corpus, "tis", version=3) == ["'tis # X"]
    with pytest.raises(NotFound, match="no version 5"):
        client.lexicon.restore(corpus, 5)


def test_unknown_words_come_by_what_an_entry_would_reach(client, corpus):
    found = client.lexicon.unknown(corpus)
    listed = [(each["form"], each["words"], each["sent_id"]) for each in found["unknown"]]
    assert listed == [("silk", 3, "u2"), ("wax", 2, "u1"), ("candle", 1, "u2")]
    assert [each["like"] and each["like"]["lemma"] for each in found["unknown"]] == [
        None,
        None,
        "candle",
    ]
    assert (found["words"], found["unknown"][0]["text"]) == (6, "silk candle silk wax")
    client.lexicon.add(corpus, "Silk", "silk", "NOUN")
    client.import_files(
        corpus, [("c.conllu", conllu("1 wax wax NOUN").encode())], status="corrected"
    )
    assert [each["form"] for each in client.lexicon.unknown(corpus)["unknown"]] == ["candle"]
    client.start_round(corpus)
    assert batch_of(client, corpus)[1].words[0][2:4] == ("silk", "NOUN")


def test_labels_follow_the_word_lists_without_a_new_version(client, corpus):
    lexicon = client.lexicon
    lexicon.build(corpus)
    lexicon.set_word_list(corpus, "a", [("a.txt", b"jar\nsaw\n")], label="Old Norse")
    lexicon.set_word_list(corpus, "Frankish", [("b.txt", b"saw\ncandel\ncandy\nhandle\n")])
    added = lexicon.set_word_list(corpus, "c", [("c.txt", b"see\n")], label="old  norse")
    assert added == {"name": "c", "label": "Old Norse", "words": 1, "notes": []}
    labels = [(each["language"], each["guessed"]) for each in lexicon.entries(corpus)["entries"]]
    assert labels == [("Frankish", True), *[("Old Norse", False)] * 3]
    lexicon.set_word_list(corpus, "Frankish", [("b.txt", b"saw\n")], first=True)
    lexicon.remove_word_list(corpus, "c")
    assert [each["name"] for each in lexicon.word_lists(corpus)] == ["Frankish", "a"]
    assert rows(client, corpus, language="frankish", tag="noun") == ["saw saw NOUN"]
    assert lexicon.versions(corpus)["total"] == 1
    client.backup(backup := io.BytesIO(), corpus=corpus)
    backup.seek(0)
    client.restore(backup, corpus=corpus, rename=(copy := f"{corpus}-copy"))
    assert lexicon.entries(copy) == lexicon.entries(corpus)
    assert lexicon.versions(copy) == lexicon.versions(corpus)
    with pytest.raises(InputError, match="other than 'indeterminate'"):
        lexicon.set_word_list(corpus, "d", [("d.txt", b"a\n")], label="Indeterminate")
    with pytest.raises(NotFound):
        lexicon.remove_word_list(corpus, "c")


def test_the_commands_edit_and_list(laptop, name, tmp_path):
    def run(command, *rest, **options):
        return laptop.run("lexicon", command, name, *rest, **options)

    laptop.client.import_files(name, [("c.conllu", CORRECTED.encode())], status="corrected")
    assert b"Added 4, changed 0, removed 0. Version 1" in run("build").stdout
    assert "--lemma or --tag" in run("remove", "saw", status=1).stderr
    run("change", "SAW", "gloss=a=b", "--lemma", "see")
    run("add-word-list", "English", "-", stdin=b"see\n")
    assert run("list", "a=b").stdout.splitlines()[1].split() == b"saw see VERB a=b English".split()
    assert b"edited saw" in run("versions").stdout
    run("export", "--out", tmp_path / "a.csv")
    assert b"saw,see,VERB,a=b,English,\r\n" in (tmp_path / "a.csv").read_bytes()


def test_building_does_not_bring_back_a_gloss_that_was_removed(client, corpus):
    client.lexicon.build(corpus)
    (old,) = client.lexicon.entries(corpus, "jars")["entries"]
    assert old["gloss"] == "pot"
    client.lexicon.edit(corpus, [(old, old | {"gloss": ""})])
    for replace in (False, True):
        client.lexicon.build(corpus, replace=replace)
        assert rows(client, corpus, "jars") == ["jars jar NOUN"]
