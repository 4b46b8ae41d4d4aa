import json

import pytest

from emenda import InputError
from emenda_treebank.reader import read_conllu_text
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
    with pytest.raises(InputError, match=r"broken\.xml:1"):
        laptop.client.import_files(name, [("more.txt", b"Una."), ("broken.xml", b"<TEI><p>")])
    assert exported(laptop.client, name) == text
