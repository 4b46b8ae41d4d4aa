import pytest

from emenda_treebank.table_files import delimited_rows


def rows_of(text):
    return list(delimited_rows(text.splitlines(keepends=True), "t.tsv", lambda _: (0,)))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_quoted_line_break_stays_in_its_cell(end):
    text = f'id\tnote{end}d1\t"torn,\n""faded""\n\nlate"{end}d2\t""{end}'
    assert rows_of(text) == [
        (1, ["id", "note"]),
        (2, ["d1", 'torn,\n"faded"\n\nlate']),
        (6, ["d2", ""]),
    ]


@pytest.mark.parametrize(
    "text", ['"\t"\na\tb\n', 'a\t"\n"\tb\n', 'a\t"b\nc\td"\n', '"a" b\tc\n"d"\te\n']
)
def test_quotation_marks_that_enclose_no_cell_are_text(text):
    assert [row for _, row in rows_of(text)] == [line.split("\t") for line in text.splitlines()]
