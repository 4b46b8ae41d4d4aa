import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.raw.cells import unescape
from raw_samples import assert_valid, forms, misc, read, texts

HEADER = """<teiHeader><fileDesc>
  <titleStmt><title>Goods of
    <hi>Alasacia</hi></title></titleStmt>
  <sourceDesc><msDesc><msIdentifier><idno>B 12</idno></msIdentifier>
  <history><origin><origDate when="1350-05-02">May</origDate></origin></history>
</msDesc></sourceDesc>
</fileDesc></teiHeader>"""


def tei(body, header="", prologue=""):
    root = '<TEI xmlns="http://www.tei-c.org/ns/1.0">'
    return f"{prologue}{root}{header}<text><body>{body}</body></text></TEI>"


def read_tei(body, header="", prologue="", **more):
    return read(tei(body, header, prologue), "deed.xml", **more)


@pytest.mark.parametrize(
    ("markup", "form", "transcription"),
    [
        ('cul<supplied reason="lost">ci</supplied>tra', "culcitra", "cul[ci]tra"),
        ("<expan><abbr>It<am>~</am></abbr><ex>em</ex></expan>", "Item", "It(em)"),
        ("<choice>\n <abbr>It.</abbr>\n <expan>It<ex>em</ex></expan>\n</choice>", "Item", "It(em)"),
        ("<subst>\n <del>vas</del>\n <add>olla</add>\n</subst>", "olla", "⟦vas⟧\\olla/"),
        ("ol<surplus>l</surplus>la", "olla", "ol{l}la"),
        ('cul<gap quantity="2"><desc>a hole</desc></gap>tra', "cul[...]tra", None),
        ('cul\n  <lb break="no"/>\n  citra', "culcitra", "cul\n|citra"),
        ('cul-<pb n="2" break="no"/><fw>2</fw>\n<lb break="no"/>citra', "culcitra", "cul-||citra"),
        ("<hi>O</hi>l<!-- sic -->la<note>A pot.</note>", "Olla", None),
        ("<app><rdg>vas</rdg><lem>olla</lem></app>", "olla", None),
        ("<restore><del>olla</del></restore>", "olla", None),
    ],
)
def test_editorial_elements_give_a_clean_form(markup, form, transcription):
    [sentence] = read_tei(f"<p>una {markup}, bona</p>")
    assert forms([sentence]) == ["una", form, ",", "bona"]
    assert sentence.text == f"una {form}, bona"
    assert unescape(misc(sentence.rows[1]).get("Transcription", "")) == (transcription or "")
    assert_valid([sentence])


def test_the_scribes_spelling_is_kept_unless_another_is_preferred():
    body = "<p><choice><sic>ola</sic><corr>olla</corr></choice></p>"
    [[kept]], [[mended]] = (
        [s.rows for s in read_tei(body, tei=t)] for t in ({}, {"prefer": "corr"})
    )
    assert (kept.form, misc(kept)["TeiCorr"]) == ("ola", "olla")
    assert (mended.form, misc(mended)["TeiSic"]) == ("olla", "ola")


def test_blocks_end_sentences_and_lines_do_not():
    body = """<head>Goods</head><pb n="1r"/><p>One<lb/>jar. Two<note>so</note> keys</p>
      <lg><l>a cup</l><l>of tin</l></lg><div type="translation"><p>Non.</p></div>"""
    sentences = read_tei(body, HEADER, notes=(notes := Notes()))
    assert texts(sentences) == ["Goods", "One jar.", "Two keys", "a cup of tin"]
    assert sentences[0].comments[:4] == [
        *("# newdoc id = deed", "# meta::title = Goods of Alasacia"),
        *("# meta::shelfmark = B 12", "# meta::date = 1350-05-02"),
    ]
    assert sentences[2].comments[-1] == "# folio = 1r"
    assert notes.messages()[0] == "deed.xml:7: left out the text of <note>"


def test_offsets_are_characters_of_the_file():
    prologue = '\n<?xml version="1.0"?>\n<!DOCTYPE TEI [<!ENTITY et "et">]>\n'
    body = "<p>𐌰é &et; b&amp;c\n It<ex>em</ex> <gap/> <![CDATA[x]]></p>" + "<p>far</p>\n" * 2000
    text = tei(body, prologue=prologue)
    sentences = read(text.replace("\n", "\r\n"), "deed.xml")
    places = [map(int, misc(row)["TokenRange"].split(":")) for s in sentences for row in s.rows]
    assert [text[slice(*place)] for place in places] == [
        *("𐌰é", "&et;", "b", "&amp;", "c", "It<ex>em</ex>", "<gap/>", "x", *["far"] * 2000)
    ]


def test_marked_sentences_and_words_are_taken_as_they_are():
    body = """<p><s xml:id="s7"><w lemma="libra" pos="noun">lb.</w> <w pos="Q">X y</w><pc>.</pc>
      <w>Item</w></s> <s>a key</s></p>"""
    first, second = read_tei(body)
    assert [row[1:5] for row in first.rows[:2]] == [
        ("lb.", "libra", "NOUN", "_"),
        ("X y", "_", "_", "Q"),
    ]
    assert (first.sent_id, first.text, second.sent_id) == ("s7", "lb. X y. Item", "deed-2")


def test_a_corpus_has_a_document_for_each_text_and_each_declared_division():
    second = tei('<div type="will" xml:id="w1"><p>A key.</p></div>')
    corpus = f"<teiCorpus>{HEADER}{tei('<p>A jar.</p>')}{second}</teiCorpus>"
    sentences = read(corpus, "stdin", tei={"documents": "div:will"})
    assert [each.comments[0] for each in sentences] == ["# newdoc id = stdin", "# newdoc id = w1"]
    assert "# meta::shelfmark = B 12" in sentences[1].comments


def test_declared_marks_hold_in_tei_too():
    marks = {"expanded": "(*)", "broken_words": "-"}
    assert texts(read_tei("<p>It(em) ol-\n<lb/>la</p>", editorial=marks)) == ["Item olla"]


def test_no_other_file_is_read(tmp_path):
    (other := tmp_path / "other.txt").write_text("hidden")
    prologue = f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{other.as_uri()}">]>\n'
    with pytest.raises(InputError, match=r"deed\.xml:2: the entity &x; stands in another file"):
        read_tei("<p>&x;</p>", prologue=prologue)
    (dtd := tmp_path / "tei.dtd").write_text('<!ENTITY x "hidden">')
    with pytest.raises(InputError, match="the entity &x; stands in another file"):
        read_tei("<p>&x;</p>", prologue=f'<!DOCTYPE TEI SYSTEM "{dtd.as_uri()}">')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tei("\n<p>a\n<hi>b</p>"), r":3: .* mismatched tag .* open element is <hi>, from line 3"),
        (tei("<p>a</p>") + "\n<p/>", ":2: this is not well-formed XML: junk after"),
        (tei("<p>a</p>")[:-6], "no element found"),
        ("", ":1: this is not well-formed XML"),
        ("<html><p>a</p></html>", ":1: this is XML but not TEI"),
        (tei("<hi>" * 101), ":1: elements are nested more than 100 deep"),
        (
            tei("", prologue='<!DOCTYPE TEI [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>'),
            "b uses another",
        ),
        (tei("&a;" * 900, prologue=f'<!DOCTYPE TEI [<!ENTITY a "{"x" * 999}">]>'), "10 times its"),
        (tei(f"<!--{'x' * 2_100_000}-->"), "a tag or a comment is over 2,000,000"),
    ],
    ids=range(9),
)
def test_bad_xml_is_refused_with_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text, "deed.xml")


_NAMES = [
    *("p", "s", "w", "pc", "l", "div", "hi", "note", "choice", "app", "subst"),
    *("del", "add", "ex", "supplied", "expan", "am"),
]
_MARKUP = st.recursive(
    st.sampled_from(
        ["a", "B", " ", ".", "-", "[", "]", "<gap/>", "<lb/>", '<pb n="1" break="no"/>']
    ),
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name}>",
        st.sampled_from(_NAMES),
        st.lists(inner, max_size=5),
    ),
    max_leaves=20,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(_MARKUP, max_size=4).map("".join))
def test_any_nesting_gives_valid_sentences(body):
    assert_valid(read_tei(body, editorial={"supplied": "[*]", "broken_words": "-"}))
