import io

import pytest
from openpyxl import Workbook

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.languages import INDETERMINATE, Label, Labeller, stored_words
from emenda_treebank.word_lists import read_word_list
from samples import conllu

SOFT = ["lala", "lamela", "malame", "mela", "melama", "alama", "lemale", "olla", "café"]
HARD = ["krok", "trokt", "kork", "rotok", "tokrot", "orkt", "kroto", "olla"]


def labeller(*lists):
    return Labeller([(label, stored_words(words)) for label, words in lists])


def words_of(content, source="list.txt"):
    return read_word_list(io.BytesIO(content.encode()), source, Notes())


def test_a_listed_lemma_takes_the_first_lists_label_in_any_case_or_composition():
    both = labeller(("Soft", SOFT), ("Hard", HARD), ("Soft", ["zzz", "krok"]))
    assert both.label("OLLA") == both.label("Cafe\u0301") == both.label("zzz") == ("Soft", False)
    assert both.label("krok") == Label(language="Hard", guessed=False)
    assert labeller(("Hard", HARD), ("Soft", SOFT)).label("olla") == ("Hard", False)


def test_other_lemmas_are_guessed_only_on_good_evidence():
    both = labeller(("Soft", SOFT), ("Hard", HARD))
    assert both.label("lamala") == ("Soft", True)
    assert both.label("trokrot") == ("Hard", True)
    for lemma in ("o", "λαλα", "12", ".", "", "_"):
        assert both.label(lemma) == (INDETERMINATE, False), lemma
    for alone in (labeller(), labeller(("Soft", SOFT), ("Soft", HARD))):
        assert alone.label("lamala") == (INDETERMINATE, False)


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("list.txt", "jar\nword\nsea salt\n"),
        ("list.txt", "\ufeff# From a glossary, p. 3\r\n jar \r\n\r\nword\r\nsea  salt\r\n12"),
        ("list.txt", "120\tjar\n7\tword\n3\tsea salt\n"),
        ("list.csv", 'Lemma\n"jar"\nword\nsea salt\n'),
        (
            "list.csv",
            "A glossary;;\n\nForm;Headword;Note\njars;jar;a, b\nwords;word;\nx;sea salt;\n",
        ),
        ("list.json", '[["jars", "jar"], ["words", "word"], ["sea salt", "sea salt"]]'),
        (
            "list.conllu",
            conllu("""1 jars jar NOUN
                2 words word NOUN
                3 x sea·salt NOUN
                4 olla olla NOUN _ Foreign=Yes
                5 etc etc X
                6 bare"""),
        ),
    ],
)
def test_a_list_is_read_however_it_is_saved(source, content):
    assert words_of(content, source) == {"jar", "word", "sea salt"}


def test_a_workbook_is_read_like_a_table():
    book = Workbook()
    for row in (["Count", "Word"], [3, "jar"], [2, "wax"]):
        book.active.append(row)
    book.save(file := io.BytesIO())
    file.seek(0)
    assert read_word_list(file, "list.xlsx", Notes()) == {"jar", "wax"}


@pytest.mark.parametrize(
    ("source", "content", "cause"),
    [
        ("list.txt", "\n12\n", "list.txt:1: the file holds no word"),
        ("list.conllu", conllu("1 jars"), "holds no lemma"),
        ("list.txt", "jar\n" + "wax " * 40, "list.txt:2: a word is over 100"),
        ("list.xml", "<list/>", "cannot be XML"),
    ],
)
def test_what_is_no_list_is_refused_with_its_cause(source, content, cause):
    with pytest.raises(InputError, match=cause):
        words_of(content, source)
