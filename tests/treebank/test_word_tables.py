import io

import pytest
from openpyxl import Workbook

from emenda_treebank.errors import InputError, Notes
from raw_samples import assert_valid, forms, misc, read, texts
from samples import conllu

EXPECTED = conllu("""
    # newdoc id = t
    # sent_id = 1
    # text = Two jars.
    1 Two two NUM _ _ 2 nummod
    2 jars jar NOUN _ Case=Nom|Number=Plur 0 root _ SpaceAfter=No
    3 . . PUNCT _ _ 2 punct

    # sent_id = 2
    # text = Keys
    1 Keys key NOUN _ _ 0 root
""")
ROWS = [
    ["sentence", "id", "form", "lemma", "upos", "feats", "head", "deprel"],
    [1, 1, "Two", "two", "NUM", "", 2, "nummod"],
    [1, 2, "jars", "jar", "NOUN", "Number=Plur|Case=Nom", 0, "root"],
    [1, 3, ".", ".", "PUNCT", "", 2, "punct"],
    [2, 1, "Keys", "key", "NOUN", "", 0, "root"],
]


def delimited(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "source"),
    [
        (delimited(ROWS), "t.csv"),
        (delimited(ROWS, "\t"), "t.txt"),
        ("\ufeffWord\n\n" + delimited(ROWS, ";").replace("\n", "\r\n;;\r\n"), "t.csv"),
        (delimited(row[::-1] for row in ROWS).replace("upos", "Part of speech"), "t.tsv"),
        (delimited([ROWS[0], ROWS[3], ROWS[1], ROWS[2], ROWS[0], ROWS[4]]), "t.csv"),
        (delimited(ROWS).replace(",2,nummod", ",2.0,nummod").replace("\n1,2", "\n,2"), "t.csv"),
        (delimited([cell if cell != "" else "NULL" for cell in row] for row in ROWS), "t.csv"),
        (workbook([["My words"], [], *ROWS]), "t.xlsx"),
    ],
    ids=range(8),
)
def test_each_way_of_saving_a_table_gives_the_same_sentences(content, source):
    assert "".join(each.to_conllu() for each in read(content, source)) == EXPECTED


def test_a_databases_own_columns_ids_and_tags_are_mapped():
    table = """act,phrase,key,spelling,class,parent,year,ink,hand
        A 1,1,907,It(em),adv.,909,1350,red,x
        A 1,1,908,{vas},,,1350,,x
        A 1,1,909,cop[an]do,ger,0,1350,,x
        A 2,1,910,x,??,0,1351,,x"""
    names = {"document": "act", "sentence": "phrase", "id": "key", "form": "Spelling"}
    mapping = {
        "columns": names | {"upos": "class", "head": "parent"},
        "tags": {"GER": "VERB VerbForm=Ger"},
        "metadata": "year",
        "misc": "ink",
    }
    marks = {"expanded": "(*)", "supplied": "[*]", "deleted": "{*}"}
    sentences = read(table, "t.csv", notes=(notes := Notes()), table=mapping, editorial=marks)
    first, second = sentences
    assert first.comments[:3] == ["# newdoc id = A-1", "# meta::year = 1350", "# sent_id = A-1-1"]
    assert [(*row[:2], *row[3:7]) for row in (*first.rows, *second.rows)] == [
        ("1", "Item", "ADV", "_", "_", "2"),
        ("2", "copando", "VERB", "_", "VerbForm=Ger", "0"),
        ("1", "x", "_", "??", "_", "0"),
    ]
    assert misc(first.rows[0]) == {"ink": "red", "Transcription": "It(em)", "Editorial": "Expanded"}
    assert misc(first.rows[1])["TranscriptionBefore"] == "{vas}"
    column, label = notes.messages()
    assert "left out the column 'hand'" in column and "t.csv:5: the label '??' is unknown" in label
    assert_valid(sentences)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("word\nA\njar\n.\nTwo\n\nkeys\n", ["A jar.", "Two", "keys"]),
        ("id,word\n1,A\n2,.\n3,Jar\n\n4,too\n1-2,del\n1,de\n2,lo\n", ["A. Jar too", "del"]),
        ("id,word\n1,A\n2,jar\n3,.\n4,Keys\n", ["A jar.", "Keys"]),
    ],
)
def test_without_a_sentence_column_ids_empty_rows_or_punctuation_end_sentences(table, expected):
    sentences = read(table, "t.csv")
    assert texts(sentences) == expected
    assert_valid(sentences)


def test_a_comma_a_quotation_mark_and_an_underscore_can_be_words():
    assert forms(read('form\tlemma\n"\t"\n,\t,\n_\t_\n', "t.tsv")) == ['"', ",", "_"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("mot,lemme\nvas,vas\n", ":1: no column has the title 'form'"),
        ("form,word\nvas,vas\n", ":1: two columns could be the form"),
        ("form,lemma\n,vas\n", ":2: the row has no form"),
        ("form,head\na,0\nb,7\n", ":3: the head 7 is not the ID of a word"),
        ("sent,id,form\n1,1,a\n1,1,b\n", ":3: two words have the ID 1"),
        ("sent,form\n1,a\n2,b\n1,c\n", ":4: sentence 1 has ended above"),
        ("form,lemma\n,,,\na,b,c\n", ":3: the row has more cells"),
    ],
)
def test_a_bad_table_is_refused_with_line_and_cause(table, message):
    with pytest.raises(InputError, match=f"t.csv{message}"):
        read(table, "t.csv")


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr("emenda_treebank.table_files.MAX_TABLE", 1000)
    with pytest.raises(InputError, match="the workbook unpacks to over 1,000 bytes"):
        read(workbook(ROWS), "t.xlsx")
