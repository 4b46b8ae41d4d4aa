import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from emenda_treebank.any_file import read_any
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.raw.cells import unescape
from emenda_treebank.text_settings import TextSettings
from raw_samples import assert_valid, forms, misc, read, texts

MARKS = {
    "supplied": "[*]",
    "expanded": "(*)",
    "added": "\\*/",
    "deleted": "[[*]],{*}",
    "gaps": "[...]",
    "folios": "[fol. *]",
    "broken_words": "-",
    "line_marks": "|",
}
WRAPPED = "One jar. Two\nlamps of tin.\n\nA key\n"


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("paragraphs", ["One jar.", "Two", "lamps of tin.", "A key"]),
        ("lines", ["One jar. Two", "lamps of tin.", "A key"]),
        ("running", ["One jar.", "Two lamps of tin.", "A key"]),
    ],
)
def test_the_layout_says_what_a_line_is(layout, expected):
    assert texts(read(WRAPPED, layout=layout)) == expected


def test_wrapped_lines_and_undeclared_brackets_are_pointed_out():
    read(WRAPPED + "It(em) wax.\n", notes=(notes := Notes()))
    wrapped, brackets = notes.messages()
    assert wrapped.startswith("deed.txt:2:") and "text.layout=running" in wrapped
    assert brackets.startswith("deed.txt:5:") and "text.editorial" in brackets


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_offsets_find_each_token_however_the_file_was_saved(ending, mark):
    text = "  𐌰𐌱 two\u00a0jars,\n\n\tcafe\u0301 key.\n"
    sentences = read(mark + text.replace("\n", ending))
    rows = [row for each in sentences for row in each.rows]
    places = [map(int, misc(row)["TokenRange"].split(":")) for row in rows]
    assert [text[slice(*place)] for place in places] == [row.form for row in rows]
    assert forms(sentences) == ["𐌰𐌱", "two", "jars", ",", "cafe\u0301", "key", "."]
    assert [each.line for each in sentences] == [1, 3]


@pytest.mark.parametrize(
    ("written", "form", "kinds"),
    [
        ("cul[ci]tra", "culcitra", "Supplied"),
        ("It(em)", "Item", "Expanded"),
        ("(et)", "et", "Expanded"),
        ("[flor(eni)]", "floreni", "Expanded,Supplied"),
        ("ol\\l/a", "olla", "Added"),
        ("ol[[l]]la", "olla", None),
        ("{x}olla", "olla", None),
        ("cul[...]tra", "cul[...]tra", "Gap"),
        ("[. . . . .]", "[...]", "Gap"),
        ("[…]", "[...]", "Gap"),
        ("[---]", "[...]", "Gap"),
        ("cul|citra", "culcitra", None),
        ("cul-\ncitra", "culcitra", None),
        ("c[ul]-\n[ci]tra", "culcitra", "Supplied"),
        ("cul-\n[fol. 2v]\ncitra", "culcitra", None),
    ],
)
def test_a_marked_word_has_a_clean_form_and_keeps_its_transcription(written, form, kinds):
    text = f"una {written}, bona\n"
    [sentence] = read(text, editorial=MARKS)
    items = misc(sentence.rows[1])
    assert sentence.text == f"una {form}, bona"
    assert forms([sentence]) == ["una", form, ",", "bona"]
    assert unescape(items.get("Transcription", form)) == written
    assert items.get("Editorial") == kinds
    assert items["TokenRange"] == f"4:{4 + len(written)}"
    assert_valid([sentence])


def test_marks_can_span_words_and_stand_between_them():
    [sentence] = read("[una olla magna] [[duo {x} vasa]] (ut dicitur) {y}", editorial=MARKS)
    assert sentence.text == "una olla magna (ut dicitur)"
    assert [misc(row).get("Editorial") for row in sentence.rows[:4]] == [*["Supplied"] * 3, None]
    assert misc(sentence.rows[3])["TranscriptionBefore"] == r"[[duo\s{x}\svasa]]"
    assert misc(sentence.rows[-1])["TranscriptionAfter"] == "{y}"
    assert (
        "# transcription = [una olla magna] [[duo {x} vasa]] (ut dicitur) {y}" in sentence.comments
    )


def test_a_deleted_paragraph_goes_with_the_next_word_or_is_reported():
    [sentence] = read("{A cup.}\nA key.\n{A jar.}\n", notes=(notes := Notes()), editorial=MARKS)
    assert misc(sentence.rows[0])["TranscriptionBefore"] == r"{A\scup.}"
    assert notes.messages()[0].startswith("deed.txt:3: left out a deletion")


def test_a_folio_holds_until_the_next():
    sentences = read("[fol. 1r]\nOne jar. Two [fol. 1v] lamps. A key.\n", editorial=MARKS)
    assert texts(sentences) == ["One jar.", "Two lamps.", "A key."]
    assert [each.comments[-1] for each in sentences] == [f"# folio = 1{side}" for side in "rrv"]
    assert misc(sentences[1].rows[1])["Folio"] == "1v"


def test_a_mark_without_its_partner_stays_and_is_reported():
    sentences = read("One jar.\nA [key.\n", notes=(notes := Notes()), editorial=MARKS)
    assert forms(sentences[1:]) == ["A", "[", "key", "."]
    assert notes.messages() == ["deed.txt:2: an editorial mark has no partner: kept it as text"]


def test_documents_keep_their_metadata():
    first, _, third = read("# date = 1350\nA jar. A key.\n# newdoc id = will 2\n#place=Aix\nA cup.")
    assert first.comments[:3] == ["# newdoc id = deed", "# meta::date = 1350", "# newpar"]
    assert third.comments[:2] == ["# newdoc id = will-2", "# meta::place = Aix"]
    assert third.sent_id == "deed-3"


def test_ids_can_be_left_to_the_caller_who_keeps_the_file():
    file = io.BytesIO(b"A jar. A key.")
    assert [each.sent_id for each in read_any(file, "a.txt", Notes(), make_ids=False)] == [None] * 2
    assert not file.closed


def test_a_page_without_punctuation_is_cut_at_line_ends():
    page = ("et unum vas de terra et ollam\n") * 200
    sentences = read(page, notes=(notes := Notes()), layout="running")
    assert [len(each.words) for each in sentences] == [294, 294, 294, 294, 224]
    assert "no sentence ends within 300 words" in notes.messages()[0]
    assert [len(each.words) for each in read("vas " * 6200, layout="lines")] == [5000, 1200]


@pytest.mark.parametrize(
    ("data", "source", "message"),
    [
        ("A jar.\nCaf\u00e9".encode("cp1252"), "a.txt", "a.txt:2: this is not UTF-8"),
        (b"PK", "a.docx", "a.docx:1: .docx files cannot be read. Save this one as plain text"),
        (b"\n" + b"a " * 1_000_001, "a.txt", "a.txt:2: the paragraph is over 2,000,000"),
    ],
    ids=["encoding", "format", "size"],
)
def test_what_cannot_be_read_is_refused_with_the_cause(data, source, message):
    with pytest.raises(InputError, match=message):
        read(data, source)


def test_a_pair_of_marks_needs_its_star():
    with pytest.raises(ValidationError, match=r"with a \* between its two marks"):
        TextSettings(editorial={"supplied": "[]"})


@settings(derandomize=True, max_examples=250, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [*"ab A.,-\n\t[](){}\\/|#_=\x1c\u2028\u00ad", "[...]", "[fol. 1]", "[[", "]]", "que"]
        ),
        max_size=25,
    ).map("".join),
    st.sampled_from(["paragraphs", "lines", "running"]),
)
def test_any_text_gives_valid_sentences_whose_offsets_hold_their_transcription(text, layout):
    sentences = read(text, layout=layout, editorial=MARKS, enclitics="que")
    assert_valid(sentences)
    for token in (token for each in sentences for token in each.tokens()):
        start, end = map(int, misc(token)["TokenRange"].split(":"))
        written = unescape(misc(token).get("Transcription", token.form))
        assert written.split() == text[start:end].split()
