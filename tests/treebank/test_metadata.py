import io
import re
from datetime import date

import pytest
from openpyxl import Workbook

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.search.dates import period_of, read_date
from emenda_treebank.search.matching import matched_words
from emenda_treebank.search.metadata import Documents, opening_at
from emenda_treebank.search.metadata_files import read_metadata
from samples import sentence

TABLE = {
    "a-1": {"date": "1348-03-25", "place_of_issue": "Aix, the port"},
    "b": {"date": "1340/1350", "place_of_issue": ""},
}


def read(text, source="table.csv", **columns):
    content = text if isinstance(text, bytes) else text.encode()
    return read_metadata(io.BytesIO(content), source, Notes(), **columns)


@pytest.mark.parametrize(
    ("written", "plain", "year", "decade", "century"),
    [
        ("1348|c. 1348|ca.1348|[1348?]|1348.0|circa 1348", "1348", "1348", "1340", "14"),
        ("1348-03|1348/3|March 1348|mar. 1348|03/1348", "1348-03", "1348", "1340", "14"),
        (
            "1348-03-25|25/03/1348|3/25/1348|25.3.1348|25 March 1348|March 25, 1348|"
            "1348-03-25 00:00:00|25-Mar-1348",
            *("1348-03-25", "1348", "1340", "14"),
        ),
        (
            "1340–1350|1340-1350|1340/50|c. 1340 to 1350",
            "1340/1350",
            "1340–1350",
            "1340–1350",
            "14",
        ),
        ("134x|1340s|1340–49", "1340/1349", "1340–1349", "1340", "14"),
        ("13xx|14th century", "1300/1399", "1300–1399", "1300–1390", "14"),
        ("1399-12 – 1400-02", "1399-12/1400-02", "1399–1400", "1390–1400", "14–15"),
        ("February 1301|1301-02-xx", "1301-02-xx", "1301", "1300", "14"),
        ("812", "0812", "812", "810", "9"),
        ("44 BC|-44", "-044", "-44", "-50", "-1"),
    ],
)
def test_dates_are_read_as_far_as_they_go(written, plain, year, decade, century):
    for text in [*written.split("|"), plain]:
        period = read_date(text)
        assert [str(period), *map(period.within, ("year", "decade", "century"))] == [
            *(plain, year, decade, century)
        ], text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("03/04/1348", "can mean 1348-04-03 (day first) or 1348-03-04 (month first)"),
        ("1301-02", "can mean 1301-02-xx (a month) or 1301/1302 (a range of years)"),
        ("25/03/48", "has no century"),
        ("1350–1340", "is not a date"),
        ("before 1348", "both ends of a range"),
        ("1348-13-01", "is not a date"),
        ("17596", "count of days"),
        ("1.348", "is not a date"),
        ("1300s", "is not a date"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_line_and_cause(text, message):
    assert period_of(text) is None
    with pytest.raises(InputError, match=rf"table\.csv:3: .*{re.escape(message)}"):
        read(f"id,date\na,1348\nb,{text}\n")


def test_a_columns_other_dates_settle_a_doubtful_one():
    assert read("id,date\na,03/04/1348\nb,25/04/1348")["a"] == {"date": "1348-04-03"}
    assert read("id,date\na,03/04/1348\nb,04/25/1348")["a"] == {"date": "1348-03-04"}
    assert read("id,date\na,1301-02\nb,1348-49\nc,n.d.")["a"] == {"date": "1301/1302"}


@pytest.mark.parametrize(
    "text",
    [
        'document,date,place of issue\na-1,1348-03-25,"Aix, the port"\nb,1340–1350,\n',
        "\ufeffOur deeds;;\r\n\r\nID; Date ;Place_of_Issue\r\n"
        "a 1;25.3.1348;Aix, the port\r\n;;\r\nb;1340-50\r\n",
        "Place of issue\tDoc ID\tDate of deed\nAix, the port\ta/1\t25 March 1348\n\tb\t1340/1350",
    ],
)
def test_a_table_is_read_however_it_was_saved(text):
    assert read(text) == TABLE


def test_a_workbook_is_read_with_its_dates_and_numbers():
    book, saved = Workbook(), io.BytesIO()
    for row in (["Shelf mark", "Made", "Status"], [7, date(1948, 3, 4), "lost"], ["b", 1348]):
        book.active.append(row)
    book.save(saved)
    assert read(saved.getvalue(), "t.xlsx", id_column="shelf mark", date_column="made") == {
        "7": {"date": "1948-03-04", "table_status": "lost"},
        "b": {"date": "1348", "table_status": ""},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: no header row"),
        ("shelf,date\na,1348", ":1: no header row has a column `document` or `id`"),
        ("id,date\n", ":1: the table has no rows"),
        ("id,place,Place\na,b,c", ":1: two columns are named `place`"),
        ("id,start date,end date\na,1,2", ":1: start_date or end_date could be the date"),
        ("id,place\n,Aix", ":2: the row has no document ID"),
        ("id,place\na,Aix\na,Apt", ":3: the document a is also on line 2"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


@pytest.mark.parametrize(
    ("constraint", "found"),
    [
        ("year = 1348", [0, 1]),
        ("year >= 1340; year < 1350", [0, 1]),
        ("year <= 1355", [0, 1, 2]),
        ('date > "1348-02"', [0, 1]),
        ("century = 14; meta.hand <> A", [1]),
        ("!date", [3]),
        ("document = b|last", [2, 3]),
    ],
)
def test_a_documents_comments_hold_for_all_its_sentences(constraint, found):
    comments = [
        "# newdoc id = a\n# meta::Date = March 1348\n# hand = A",
        "# hand = B",
        "# newdoc id = b\n# meta::date = 1345–1355",
        "# newdoc\n# sent_id = last",
    ]
    sentences = [sentence(f"{each}\n1 word") for each in comments]
    request = f"pattern {{ X [] }} global {{ {constraint} }}"
    assert sorted(number for number, _ in matched_words(request, sentences)) == found


def test_a_tables_year_comes_before_a_date_in_the_comments():
    known = Documents({"d1": {"year": "1361"}})
    known.follow(opening_at(0, ["# newdoc id = d1", "# meta::date = 1348-03"]), 1)
    assert [known.value("d1", key) for key in ("year", "decade")] == ["1361", "1360"]
