import json

import pytest

from emenda import InputError
from emenda_treebank.reader import read_conllu_text
from people import Person
from samples import exported, file_of, sentence

DEED = b"It(em) una ol[l]a. It(em) potos ladlesque.\n"
MARKS = {"text": {"editorial": {"expanded": "(*)", "supplied": "[*]"}}}
TAUGHT = [
    sentence(
        f"""
        # sent_id = taught-{number}
        # text = {first} {second}que.
        1 {first} _ NOUN _ _ 0 root
        2-3 {second}que _ _ _ _ _ _ _ SpaceAfter=No
        2 {second} _ NOUN _ _ 1 conj
        3 que _ CCONJ _ _ 2 cc
        4 . _ PUNCT _ _ 1 punct
        """
    )
    for number, (first, second) in enumerate([("Jars", "ladles"), ("Pans", "tubs")] * 3)
]


def forms(text):
    return [" ".join(word.form for word in each.words) for each in read_conllu_text(text.decode())]


def test_a_preview_shows_the_clean_forms_and_stores_nothing(laptop, name, tmp_path):
    (file := tmp_path / "deed.txt").write_bytes(DEED)
    options = ["--set", "text.editorial.expanded=(*)", "--set", "text.editorial.supplied=[*]"]
    shown = laptop.run("corpus", "import", name, tmp_path, "--preview", *options).stdout
    assert forms(shown) == ["Item una olla .", "Item potos ladlesque ."]
    assert b"Transcription=ol[l]a" in shown
    assert name not in [each["name"] for each in laptop.client.corpora()]
    report = json.loads(laptop.run("corpus", "import", name, file, "--json", *options).stdout)
    assert report["notes"] == []
    assert read_conllu_text(exported(laptop.client, name).decode()) == read_conllu_text(
        shown.decode()
    )


def test_splitting_learns_from_corrections_without_doubling_what_is_there(client, name):
    client.import_files(name, [("deed.txt", DEED)], settings=MARKS)
    client.import_files(name, [file_of(TAUGHT)], status="corrected")
    grown = DEED + b"It(em) una cista.\n"
    again = [("copy.txt", DEED), ("deed.txt", grown)]
    assert client.import_files(name, again)["added"]["sentences"] == 1
    client.import_files(name, [("will.txt", b"Vasa ladlesque.\n")])
    assert forms(exported(client, name, only="unannotated"))[1:] == [
        "Item potos ladlesque .",
        "Item una cista .",
        "Vasa ladles que .",
    ]
    revised = client.revise(name, ("deed.txt", grown.replace(b"cista", b"archa")), apply=True)
    assert revised["counts"] == {"changed": 1, "unchanged": 2}


def test_tei_and_tables_are_imported_with_their_documents(laptop, name):
    tei = b"""<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="will"><text><body>
        <p>Una <choice><abbr>oll</abbr><expan>olla</expan></choice>.</p></body></text></TEI>"""
    table = b"Doc;Spelling;POS\nlist;Due;numeral\nlist;ciste;noun\n"
    settings = {"text": {"table": {"columns": {"form": "Spelling"}}}}
    laptop.client.import_files(name, [("will.xml", tei), ("rows.csv", table)], settings=settings)
    text = exported(laptop.client, name)
    assert forms(text) == ["Una olla .", "Due ciste"]
    assert b"# newdoc id = list" in text and b"\tNOUN\t" in text
    with pytest.raises(InputError, match=r"broken\.xml:\d: this is not well-formed"):
        laptop.client.import_files(name, [("more.txt", b"Una."), ("broken.xml", b"<TEI><p>")])
    assert exported(laptop.client, name) == text


FORMULA = [f"Item {thing}." for thing in ("una olla", "duo ciphi", "tres culcitre", "sex lintea")]


def lines(*texts, name="deed.txt"):
    return name, "\n".join(texts).encode()


def test_deeds_that_share_their_formulas_are_each_imported_whole(laptop, name):
    deeds = [lines(*FORMULA, f"Testis {who}.", name=f"{who}.txt") for who in ("Petrus", "Paulus")]
    assert laptop.client.import_files(name, deeds)["added"]["sentences"] == 10
    assert exported(laptop.client, name).count(b"# newdoc") == 2


def test_a_mended_or_reordered_file_is_never_doubled(laptop, name):
    laptop.client.import_files(name, [lines(*FORMULA)])
    mended = ["Item una ola.", *FORMULA[1:]]
    report = laptop.client.import_files(name, [lines(*mended)])
    assert report["added"]["sentences"] == 0 and "Revise" in report["notes"][0]
    counts = laptop.client.revise(name, lines(*mended[:2], mended[3], mended[2]), apply=True)[
        "counts"
    ]
    assert counts == {"changed": 1, "unchanged": 3}


def test_an_id_here_and_there_does_not_pair_the_rest_by_their_place(laptop, name):
    def tei(*texts):
        body = '<p><s xml:id="s1">Actum.</s></p>' + "".join(f"<p>{text}</p>" for text in texts)
        return "d.xml", f"<TEI><text><body>{body}</body></text></TEI>".encode()

    laptop.client.import_files(name, [tei(*FORMULA)])
    assert laptop.client.revise(name, tei("Novum.", *FORMULA), apply=True)["counts"] == {
        "added": 1,
        "unchanged": 5,
    }


def test_documents_and_marks_follow_a_revision_and_an_exclusion(laptop, name):
    client, opening = laptop.client, ["# newdoc id = w", "# date = 1350"]
    client.import_files(name, [lines(*opening, "Item ol[l]a.", FORMULA[1])], settings=MARKS)
    anna = Person(laptop, name, "annotator")
    first = anna.open("deed-1")["sentence"]
    anna.save(
        first.with_annotation(
            ("_", "X", "_", "_", str(n), "dep" if n else "root") for n in range(3)
        )
    )
    revised = lines(opening[0], "# date = 1351", "Actum.", "Item o[ll]a.", FORMULA[1])
    assert client.revise(name, revised, apply=True)["counts"] == {
        "added": 1,
        "restated": 1,
        "unchanged": 1,
    }
    added, done, _ = read_conllu_text(exported(client, name).decode())
    assert "# meta::date = 1351" in added.comments and "newdoc" not in str(done.comments)
    assert "# transcription = Item o[ll]a." in done.comments and "=o[ll]a" in done.words[1].misc
    assert (done.has_tree, client.corpus(name)["corrected"]["sentences"]) == (True, 1)
    anna.mark(added.sent_id, "exclude")
    assert exported(client, name).startswith(b"# newdoc id = w\n# meta::date = 1351\n")
    assert "transcription =" not in anna.open(anna.redivide("deed-1", 2)[0])["conllu"]


def test_text_that_nobody_has_worked_on_is_split_anew_by_a_revision(laptop, name):
    laptop.client.import_files(name, [file := lines("Arma virumque cano.")])
    laptop.client.configure(name, {"text": {"enclitics": "que", "format": "text"}})
    laptop.client.revise(name, file, apply=True)
    laptop.client.import_files(name, [file_of(TAUGHT[:1])])
    assert forms(exported(laptop.client, name)) == ["Arma virum que cano .", "Jars ladles que ."]
