import io
import json
from dataclasses import replace

import pytest

from emenda import InputError, NotFound
from emenda_common.blobs import BlobStore
from emenda_treebank.reader import read_conllu_file, read_conllu_text
from emenda_treebank.scoring import score
from samples import ANSWERS, AWKWARD, bare, changed, conllu, exported, file_of


def ids(client, name, **options):
    return [each.sent_id for each in read_conllu_text(exported(client, name, **options).decode())]


def numbered(sentences, name):
    renumbered = [each.with_attribute("sent_id", str(n)) for n, each in enumerate(sentences, 1)]
    return file_of(renumbered, name)


@pytest.mark.parametrize("status", ["unannotated", "corrected", "gold"])
def test_export_returns_an_import_byte_for_byte(client, name, status):
    client.import_files(name, [("a.conllu", AWKWARD.encode())], status=status)
    assert exported(client, name) == exported(client, name, only=status) == AWKWARD.encode()
    assert client.corpus(name)[status] == {"sentences": 1, "words": 8}


@pytest.mark.parametrize("folder", ["marseille", "ud-latin", "other-languages"])
def test_every_public_treebank_survives_and_scores_100_against_itself(laptop, data, name, folder):
    paths = sorted((data / folder).rglob("*.conllu"))
    assert len(paths) >= 6
    for number, path in enumerate(paths):
        laptop.client.import_files(f"{name}-{number}", [path], status="corrected")
        text = exported(laptop.client, f"{name}-{number}")
        assert text == path.read_bytes(), path
        scores = score(read_conllu_file(path), read_conllu_text(text.decode()))
        assert {each.f1 for each in scores.values()} == {1}, path


def test_one_bad_file_stops_the_whole_import_and_nothing_is_stored(installation, name):
    client, objects = installation.client, BlobStore.from_settings(installation.settings).objects
    before = {key for folder in ("blobs/", "transfers/") for key, *_ in objects.list(folder)}
    bad = ("bad.conllu", conllu("1 a a X _ _ 0 root\n2 b b X _ _ 7 dep").encode())
    with pytest.raises(InputError, match=r"^bad.conllu:2: word 2 has head 7"):
        client.import_files(name, [file_of(ANSWERS), bad])
    with pytest.raises(NotFound):
        client.corpus(name)
    assert {key for f in ("blobs/", "transfers/") for key, *_ in objects.list(f)} <= before


@pytest.mark.parametrize(
    ("status", "rows", "cause"),
    [
        ("corrected", "1 a a X _ _ 2 dep\n2 b b X _ _ 1 dep", "cycle"),
        ("corrected", "1 a", "has no annotation"),
        ("corrected", "# emenda_status = predicted\n1 a a X _ _ 0 root", "is a prediction"),
        ("corrected", "# emenda_status = gold\n1 a a X _ _ 0 root", "is marked as gold"),
        ("gold", "1 a a X", "has no head"),
        ("gold", "1 a a X _ _ 0", "or no relation"),
    ],
)
def test_what_cannot_be_a_correction_or_gold_is_refused(laptop, name, status, rows, cause):
    with pytest.raises(InputError, match=cause):
        laptop.client.import_files(name, [("a.conllu", conllu(rows).encode())], status=status)


def test_missing_ids_and_texts_are_made_and_reported(client, name):
    content = conllu("1 Wax\n\n1 Wax").encode()
    report = client.import_files(name, [("shelf.conllu", content)])
    assert exported(client, name).decode() == conllu(
        "# sent_id = shelf-1\n# text = Wax\n1 Wax\n\n# sent_id = shelf-2\n# text = Wax\n1 Wax"
    )
    assert ["sent_id" in report["notes"][0], "# text" in report["notes"][1]] == [True, True]
    assert client.import_files(name, [("shelf copy.conllu", content)])["skipped"] == 2


def test_the_same_ids_in_two_files_keep_both_sentences(client, name):
    # The third sentence is the same formula in both, by chance.
    first = numbered(ANSWERS[:3], "a.conllu")
    second = numbered([*ANSWERS[3:5], ANSWERS[2]], "b.conllu")
    report = client.import_files(name, [first, second])
    assert ids(client, name) == ["1", "2", "3", "1-b", "2-b", "3-b"]
    assert any("another sentence has this sent_id" in note for note in report["notes"])
    for again in (first, second, ("all.conllu", exported(client, name))):
        assert client.import_files(name, [again])["added"]["sentences"] == 0


def test_two_short_documents_that_open_with_one_formula_are_both_kept(laptop, name):
    second = numbered([ANSWERS[1], *ANSWERS[3:6]], "b.conllu")
    report = laptop.client.import_files(name, [numbered(ANSWERS[1:3], "a.conllu"), second])
    assert report["added"]["sentences"] == 6


def without_ids(sentences, name):
    return file_of([replace(each, comments=[]) for each in sentences], name)


def test_a_file_without_ids_is_recognised_by_the_order_of_its_sentences(client, name):
    def added(sentences):
        return client.import_files(name, [without_ids(sentences, "a.conllu")])["added"]["sentences"]

    assert added(ANSWERS[2:8]) == 6
    assert added(ANSWERS[1:8]) == 1
    assert added(ANSWERS[:8]) == 1
    assert added(ANSWERS[:8]) == 0
    assert added([ANSWERS[5], ANSWERS[20], ANSWERS[3], ANSWERS[1]]) == 4  # formulas that recur


def test_gold_without_ids_takes_its_sentences_out_of_the_pool(client, name):
    client.import_files(name, [without_ids(bare(ANSWERS[:8]), "pool.conllu")])
    gold = without_ids([ANSWERS[6], ANSWERS[2]], "gold.conllu")
    assert client.import_files(name, [gold], status="gold")["annotated"] == 2
    assert client.import_files(name, [gold], status="gold")["skipped"] == 2
    assert client.start_round(name)["drawn"]["sentences"] == 6


def test_gold_sampled_from_files_that_count_from_one_leaves_the_pool(client, name):
    parts = [ANSWERS[start : start + 5] for start in (1, 6, 11)]
    client.import_files(name, [numbered(bare(part), f"{n}.conllu") for n, part in enumerate(parts)])
    gold = [part[n].with_attribute("sent_id", str(n + 1)) for part in parts for n in (0, 2)]
    gold += [
        part[n].with_attribute("sent_id", str(n + 1))
        for n, part in zip((1, 3, 4), parts, strict=True)
    ]
    assert client.import_files(name, [file_of(gold)], status="gold")["annotated"] == 9


def test_gold_text_that_also_stands_outside_gold_is_reported(client, name):
    client.import_files(name, [file_of(ANSWERS[:3])], status="corrected")
    notes = client.import_files(name, [numbered(ANSWERS[1:6], "g.conllu")], status="gold")["notes"]
    assert notes[0].startswith("2 of the 5 gold sentences have the same text")


def test_an_id_repeated_in_one_file_keeps_every_sentence(client, name):
    repeats = file_of([ANSWERS[0].with_attribute("sent_id", "x")] * 3, "a.conllu")
    client.import_files(name, [repeats, repeats])
    assert ids(client, name) == ["x", "x-a", "x-a-2"]


def test_a_file_that_has_grown_adds_only_what_is_new(client, name):
    client.import_files(name, [file_of(ANSWERS[:5])])
    report = client.import_files(name, [file_of(ANSWERS[:8])])
    assert (report["added"]["sentences"], report["skipped"]) == (3, 5)
    assert exported(client, name) == file_of(ANSWERS[:8])[1]


@pytest.mark.parametrize("status", ["unannotated", "corrected", "gold"])
def test_an_upload_never_overwrites_corrections(client, name, status):
    client.import_files(name, [file_of(ANSWERS[:3])], status="corrected")
    other = [changed(each, 0, lemma="other") for each in ANSWERS[:3]]
    assert client.import_files(name, [file_of(other)], status=status)["skipped"] == 3
    assert exported(client, name, only="corrected") == file_of(ANSWERS[:3])[1]


def test_unannotated_sentences_can_become_gold(client, name):
    client.import_files(name, [file_of(bare(ANSWERS[:10]))])
    report = client.import_files(name, [file_of(ANSWERS[2:4], "gold.conllu")], status="gold")
    assert (report["annotated"], report["added"]["sentences"]) == (2, 0)
    assert exported(client, name, only="gold") == file_of(ANSWERS[2:4])[1]
    assert client.start_round(name)["drawn"]["sentences"] == 8


def test_a_drawn_sentence_cannot_become_gold(client, name):
    client.import_files(name, [file_of(bare(ANSWERS[:2]))])
    client.start_round(name)
    assert client.import_files(name, [file_of(ANSWERS[:2])], status="gold")["skipped"] == 2


def test_a_lexicon_grows_with_the_newest_entries_first(client, name):
    client.import_files(name, [file_of(ANSWERS[:1])])
    client.import_lexicon(name, ("a.json", b'[["jars", "jars", "NOUN"], ["wax", "wax", "NOUN"]]'))
    newer = ("b.tsv", b"jars\tjar\tnoun\tpot\nwax\twax\tNOUN\n")
    assert client.import_lexicon(name, newer) == {"added": 1, "entries": 3, "notes": []}
    client.export_lexicon(name, out := io.BytesIO())
    assert json.loads(out.getvalue())[0] == ["jars", "jar", "NOUN", "pot"]
    assert client.import_lexicon(name, newer, replace=True)["entries"] == 2


def test_settings_are_checked_and_can_go_back_to_their_defaults(laptop, name):
    client = laptop.client
    client.import_files(name, [file_of(ANSWERS[:1])], language="en")
    assert client.configure(name, {"strata": 5, "training": {"seed": 9}})["settings"]["strata"] == [
        5
    ]
    for bad, message in [
        ({"size": 3}, "no setting 'size'. There are: language, "),
        ({"training": {"speed": 3}}, "no setting 'training.speed'. There are: engine, "),
        ({"quotas": [1, 2, 3]}, "one number for each of the 2 strata"),
        ({"batch_size": 0}, "batch_size: "),
    ]:
        with pytest.raises(InputError, match=message):
            client.configure(name, bad)
    now = client.configure(name, {"strata": None})["settings"]
    assert (now["strata"], now["language"], now["training"]["seed"]) == ([7, 13], "en", 9)
