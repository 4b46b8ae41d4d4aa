"""Search and rewrites through real installations."""

import csv
import io
import json
from contextlib import closing
from dataclasses import replace

import pytest

import emenda
from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_corpus.search.index import Index
from emenda_treebank.search.metadata import Documents
from people import Person
from samples import ANSWERS, QUICK, bare, changed, exported, file_of, make_corpus, sentence

SILK = 'pattern { X [lemma="silk"] }'
RETAG = SILK + " commands { X.upos = ADJ }"
DATES = (
    "dates.csv",
    b"Document;Date;Place\nd1;1348-03;Aix\nd2;c. 1341;=Apt\nd3;136x;Aix\nx;;",
)


def deed(sent_id, cloth, document=None):
    made = sentence(
        f"""
        # sent_id = {sent_id}
        # text = One {cloth} cap.
        1 One one NUM _ _ 3 nummod
        2 {cloth} {cloth.lower()} NOUN _ Number=Sing 3 compound
        3 cap cap NOUN _ Number=Sing 0 root _ SpaceAfter=No
        4 . . PUNCT _ _ 3 punct
        """
    )
    return replace(made, comments=[f"# newdoc id = {document}"] * bool(document) + [*made.comments])


DEEDS = [
    *(deed("a", "silk", "d1"), deed("b", "wool"), deed("c", "Silk", "d2")),
    *(deed("d", "wool", "d3"), deed("e", "silk", "d4")),
]


@pytest.fixture
def deeds(client, name):
    client.import_files(name, [file_of(DEEDS)], status="corrected")
    client.import_files(name, [file_of([deed("g", "silk")], "held out.conllu")], status="gold")
    return name


def hits(client, corpus, request=SILK, **options):
    found = client.search.find(corpus, request, **options)["concordance"]
    return [(hit["sent_id"], hit["document"], hit["status"]) for hit in found]


def rewrite(client, corpus, rule=RETAG, **options):
    fingerprint = client.search.preview(corpus, rule, **options)["fingerprint"]
    return client.search.rewrite(corpus, rule, fingerprint, **options)


def test_silk_by_decade(client, deeds):
    report = client.search.import_documents(deeds, DATES)
    assert (report["rows"], report["joined"]) == (4, 3)
    assert [note.split(": ")[1] for note in report["notes"]] == ["x.", "d4, held-out."]
    found = client.search.find(deeds, SILK, by="decade", offset=1, limit=1)
    assert [tuple(group.values()) for group in found["groups"]] == [
        ("1340", 2, 12, 1000 * 2 / 12),
        ("1360", 0, 4, 0),
        ("", 2, 8, 250),
    ]
    assert (found["hits"], found["hits_by_status"]) == (4, {"corrected": 3, "gold": 1})
    assert [(h["left"], h["keyword"], h["right"]) for h in found["concordance"]] == [
        ("One ", "Silk", " cap.")
    ]
    assert [hit[0] for hit in hits(client, deeds, by="decade", group="")] == ["e", "g"]
    assert [hit[0] for hit in hits(client, deeds, "global { place = Aix; year < 1350 }")] == [
        "a",
        "b",
    ]
    crossed = client.search.find(deeds, "global { is_not_projective; place = Aix }")
    assert (crossed["hits"], crossed["searched_words"]) == (0, 12)
    forms = client.search.find(deeds, SILK + "without { X [Cas] }", by="X.form")
    assert [(g["value"], g["hits"], g["words"]) for g in forms["groups"]] == [
        ("silk", 3, None),
        ("Silk", 1, None),
    ]
    assert forms["notes"] == ["No word has the feature `Cas`."]

    client.search.export(deeds, SILK, out := io.BytesIO())
    rows = list(csv.DictReader(io.StringIO(out.getvalue().decode("utf-8-sig"))))
    assert [(row["sent_id"], row["X.form"], row["year"], row["place"]) for row in rows] == [
        ("a", "silk", "1348", "Aix"),
        ("c", "Silk", "1341", "'=Apt"),
        ("e", "silk", "", ""),
        ("g", "silk", "", ""),
    ]


def test_a_later_table_adds_to_an_earlier_one_and_a_faulty_one_changes_nothing(client, deeds):
    def first():
        return client.search.documents(deeds)["documents"][0]["metadata"]

    client.search.import_documents(deeds, DATES)
    client.search.import_documents(deeds, ("more.csv", b"id,place,hand\nd1,,A"))
    with pytest.raises(emenda.InputError, match=r"bad\.csv:3: the date '1/2/1350' can mean"):
        client.search.import_documents(deeds, ("bad.csv", b"id,date\nd1,1300\nd2,1/2/1350"))
    assert first() == {
        "date": "1348-03",
        "year": "1348",
        "decade": "1340",
        "century": "14",
        "hand": "A",
    }
    client.search.import_documents(deeds, ("new.csv", b"id,hand\nd1,B"), replace=True)
    assert first() == {"hand": "B"}


def test_search_follows_saves_exclusions_and_splits(installation, client, deeds):
    assert [hit[0] for hit in hits(client, deeds)] == ["a", "c", "e", "g"]
    person = Person(installation, deeds, "annotator")
    person.save(changed(DEEDS[1], 1, lemma="silk"))
    person.save(changed(DEEDS[3], 1, lemma="silk"), "draft")
    person.mark("a", "exclude")
    person.redivide("c", 3)
    assert hits(client, deeds) == [
        ("b", "d1", "corrected"),
        ("ca", "d2", "review"),
        ("e", "d4", "corrected"),
        ("g", "held-out", "gold"),
    ]
    person.mark("a", "include")
    assert hits(client, deeds)[0] == ("a", "d1", "corrected")


def test_predictions_are_searched_and_blind_readings_are_not(laptop, name):
    client, everything = (
        laptop.client,
        "pattern { X [upos] } global { sent_id = /apothecary-[12]/ }",
    )
    make_corpus(client, name, gold=False, sentences=ANSWERS[:2], double_share=1)
    client.import_files(name, [file_of(ANSWERS[2:20], "known.conllu")], status="corrected")
    before = client.search.find(name, everything)
    assert (before["hits"], "not annotated yet" in before["notes"][0]) == (0, True)
    client.configure(name, {"training": QUICK})
    client.train(name)
    client.annotate(name)
    after = client.search.find(name, everything)
    words = len(ANSWERS[0].words) + len(ANSWERS[1].words)
    assert (after["hits_by_status"], after["model"]) == (
        {"predicted": words},
        client.models(name)[0]["name"],
    )
    client.start_round(name)
    readers = [Person(laptop, name, "annotator") for _ in range(2)]
    for reader, expected in zip(readers, ([], ["corrected"]), strict=True):
        reader.save(changed(ANSWERS[0], 0, lemma="silk"))
        assert [hit[2] for hit in hits(client, name)] == expected


def test_a_save_rebuilds_one_segment_and_a_lost_or_damaged_cache_does_no_harm(laptop, name):
    many = [deed(f"s{n}", "wool", "long" if n == 0 else None) for n in range(2100)]
    laptop.client.import_files(name, [file_of(many)], status="corrected")
    assert hits(laptop.client, name, "pattern { X [lemma=wool] }", offset=2046, limit=2) == [
        ("s2046", "long", "corrected"),
        ("s2047", "long", "corrected"),
    ]
    first, second = sorted((laptop.home / "caches/search" / name).iterdir())
    written = first.stat().st_ino, second.stat().st_ino
    Person(laptop, name, "annotator").save(changed(many[-1], 1, lemma="silk"))
    assert hits(laptop.client, name) == [("s2099", "long", "corrected")]
    assert (first.stat().st_ino == written[0], second.stat().st_ino == written[1]) == (True, False)

    whole = second.read_bytes()
    second.write_bytes(whole[:-50] + bytes(50))
    first.unlink()
    without_memory = Index(BlobStore.from_settings(laptop.settings), max_bytes=0)
    with closing(Database.from_settings(laptop.settings)) as database, database.read() as session:
        for _ in range(2):
            stretches = without_memory.stretches(session, name, Documents({}), [])
            assert [len(numbers) for _, numbers in stretches] == [2047, 53]
            assert (first.exists(), second.read_bytes()) == (True, whole)
            first.unlink()


def test_a_rewrite_is_previewed_applied_as_revisions_and_undone(installation, client, deeds):
    manager, original = Person(installation, deeds, "manager"), exported(client, deeds)
    preview = manager.client.search.preview(deeds, RETAG)
    assert [each["sent_id"] for each in preview["changes"]] == ["a", "c", "e"]
    assert preview["changes"][1]["cells"] == [
        {"word": 2, "form": "Silk", "column": "upos", "old": "NOUN", "new": "ADJ"}
    ]
    assert "Gold is left out" in preview["notes"][0]
    assert exported(client, deeds) == original

    manager.client.search.rewrite(deeds, RETAG, preview["fingerprint"])
    assert exported(client, deeds) == original.replace(b"silk\tNOUN", b"silk\tADJ", 3)
    last = manager.call("revisions", sent_id="a")["revisions"][-1]
    assert (last["annotator"], last["kind"], last["based_on"]) == (manager.name, "done", 1)
    with pytest.raises(emenda.Conflict):
        manager.client.search.rewrite(deeds, RETAG, preview["fingerprint"])
    assert rewrite(client, deeds, SILK + "commands { X.xpos = S }", gold=True)["sentences"] == 4

    assert client.search.undo(deeds, 1)["left_alone_count"] == 3
    assert [client.search.undo(deeds, number)["sentences"] for number in (2, 1, 1)] == [4, 3, 0]
    assert exported(client, deeds) == original
    listed = client.search.rewrites(deeds)
    assert [(each["number"], each["sentences"], each["undone"]) for each in listed] == [
        (2, 4, 4),
        (1, 3, 3),
    ]


def test_a_rewrite_respects_other_peoples_work(installation, client, deeds):
    person = Person(installation, deeds, "annotator")
    stale = client.search.preview(deeds, RETAG)["fingerprint"]
    person.save(changed(DEEDS[0], 0, lemma="draft"), "draft")
    person.mark("a", "skip")
    before = exported(client, deeds)
    with pytest.raises(emenda.Conflict, match="Preview it again"):
        client.search.rewrite(deeds, RETAG, stale)
    assert exported(client, deeds) == before

    preview = client.search.preview(deeds, RETAG)
    assert preview["left_alone"] == [{"sent_id": "a", "reason": "it has a draft or a conflict."}]
    person.save(changed(DEEDS[2], 0, lemma="meanwhile"))  # which alters none of the changes
    client.search.rewrite(deeds, RETAG, preview["fingerprint"])
    assert person.open("a")["sentence"].words[0].lemma == "draft"
    both = person.open("c")["sentence"]
    assert (both.words[0].lemma, both.words[1].upos) == ("meanwhile", "ADJ")

    person.save(changed(both, 0, lemma="later"))
    undone = client.search.undo(deeds, 1)
    reason = f"{person.name} has changed it since."
    assert (undone["sentences"], undone["left_alone"]) == (1, [{"sent_id": "c", "reason": reason}])
    person.mark("e", "hold")
    assert client.search.preview(deeds, RETAG)["left_alone"][-1]["reason"].startswith(person.name)
    broken = client.search.preview(deeds, "pattern { e: H -[punct]-> P } commands { del_edge e }")
    assert (broken["sentences"], broken["left_alone_count"]) == (0, 5)


def test_the_commands_search_rewrite_and_survive_a_backup(laptop, name, tmp_path):
    def run(*arguments, **options):
        return laptop.run(*arguments, **options).stdout.decode()

    client = laptop.client
    client.import_files(name, [file_of(DEEDS)], status="corrected")
    client.import_files(name, [file_of(bare([deed("u", "SILK")]), "raw.conllu")])
    (tmp_path / DATES[0]).write_bytes(DATES[1])
    assert "Joined 3 of 4 rows" in run("document", "import", name, tmp_path / DATES[0])
    assert "unannotated  One [SILK] cap." in run("search", name, "--word", "silk")
    run("construction", "set", name, "fine cloth", SILK)
    counts = run("search", name, "fine cloth", "--by", "place", "--status", "corrected", "--csv")
    assert counts.splitlines()[1:] == ["'=Apt,1,4,250.0", "Aix,1,12,83.3333", ",1,4,250.0"]
    preview = json.loads(run("rewrite", "preview", name, RETAG, "--json"))
    assert "3 words in 3 sentences" in run("rewrite", "apply", name, RETAG, preview["fingerprint"])

    run("backup", tmp_path / "all.zip", "--corpus", name)
    run("restore", tmp_path / "all.zip", "--as", copy := f"{name}-copy")
    assert "Put 3 sentences back" in run("rewrite", "undo", copy, 1)
    assert client.search.constructions(copy) == [{"title": "fine cloth", "request": SILK}]
    assert len(hits(client, copy, "pattern { X [upos=NOUN, lemma=silk] } global { date }")) == 2


def test_constructions_are_checked_replaced_and_removed(client, deeds):
    with pytest.raises(emenda.InputError, match="Line 1, column 13"):
        client.search.set_construction(deeds, "a/b", "pattern { X }")
    client.search.set_construction(deeds, "a/b", SILK)
    assert SILK in client.search.set_construction(deeds, " a/b", "pattern { X [] }")["notes"][0]
    assert client.search.constructions(deeds) == [{"title": "a/b", "request": "pattern { X [] }"}]
    client.search.remove_construction(deeds, "a/b")
    with pytest.raises(emenda.NotFound):
        client.search.remove_construction(deeds, "a/b")


def test_each_segment_finds_its_predictions_in_whichever_shards_hold_them(laptop, name):
    many = [deed(f"s{n}", "silk") for n in range(2100)]
    laptop.client.import_files(name, [file_of(bare(many))])
    laptop.client.import_files(name, [file_of(many[2050:2051])], status="corrected")
    blobs, cuts = (
        BlobStore.from_settings(laptop.settings),
        [(5, 900), (0, 0), (900, 2060), (2060, 2090)],
    )
    shards = [blobs.put_bytes(file_of(many[start:end])[1]) for start, end in cuts]
    index, expected = (
        Index(blobs),
        ["unannotated"] * 5 + ["predicted"] * 2085 + ["unannotated"] * 10,
    )
    expected[2050] = "corrected"
    with closing(Database.from_settings(laptop.settings)) as database, database.read() as session:

        def statuses(shards):
            stretches = index.stretches(session, name, Documents({}), shards)
            return [status for each, _ in stretches for status in each.statuses.cells(slice(None))]

        assert "predicted" not in statuses(None)
        assert statuses(shards) == statuses(None) == expected
        assert "predicted" not in statuses([])


def test_a_rewrite_of_several_chunks_continues_each_sentences_history(laptop, name):
    many, client = [deed(f"s{n}", "silk") for n in range(2100)], laptop.client
    client.import_files(name, [file_of(many)], status="corrected")
    original, person = exported(client, name), Person(laptop, name, "annotator")
    person.save(changed(many[-1], 0, lemma="first"))
    person.save(many[-1])
    assert rewrite(client, name)["sentences"] == 2100
    assert exported(client, name) == original.replace(b"silk\tNOUN", b"silk\tADJ")
    assert client.search.undo(name, 1)["sentences"] == 2100
    assert exported(client, name) == original
    history = person.call("revisions", sent_id="s2099")["revisions"]
    assert [(each["number"], each["based_on"]) for each in history[-2:]] == [(4, 3), (5, 4)]


@pytest.mark.parametrize(
    ("request_", "notes"),
    [
        ("pattern { X [upos=noun] }", ["No word has the upos `noun`."]),
        ("pattern { H -[1=dobj|iobj]-> X }", ["No word has the deprel `dobj` or `iobj`."]),
        ("pattern { X [] } without { X [Number<>Sg] }", ["No word has the Number `Sg`."]),
        ("global { status <> Gold }", ["No document or sentence has the status `Gold`."]),
        ("pattern { X [Cas=Nom] }", ["No word has the feature `Cas`."]),
        ("pattern { X [upos=NUM, lemma=silk] } global { status = gold|predicted }", []),
    ],
)
def test_a_value_that_nothing_has_is_pointed_out(laptop, name, request_, notes):
    laptop.client.import_files(name, [file_of(DEEDS)], status="gold")
    assert laptop.client.search.find(name, request_)["notes"] == notes


def test_a_preview_warns_of_labels_that_would_keep_sentences_from_a_release(client, deeds):
    def notes(commands):
        rule = f"pattern {{ e: H -[compound]-> X }} commands {{ {commands} }}"
        return client.search.preview(deeds, rule, gold=True)["notes"]

    assert notes("e.label = nmod:stuff; X.upos = X") == []
    assert "permit deprel=dobj, upos=_, so" in notes("e.label = dobj; del_feat X.upos")[0]
    assert "permit deprel=nmod:Poss, so" in notes("e.label = nmod:Poss")[0]
