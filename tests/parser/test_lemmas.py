import unicodedata
from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emenda_parser.lemma_rules import find_rule
from emenda_parser.lemmas import KnownWords
from emenda_treebank.lexicon import Entry, Lexicon
from parser.toy_language import annotated, clauses, plain, sentence, trained

LEXICON = Lexicon(
    [
        Entry("boltom", "listed", "NOUN"),
        Entry("zimbom", "zimber", "VERB"),
        Entry("zimbom", "zimbus", "NOUN"),
        Entry("wolpo", "wolpus", "NOUN"),
    ]
)


@pytest.fixture(scope="module")
def with_lexicon():
    return trained(clauses(), steps=200, lexicon=LEXICON)


def lemma_of(model, form, **options):
    return annotated(model, plain("fesko", "ta", form, "naskit", "."), **options)[2].lemma


def test_corrections_come_first_then_the_lexicon_then_a_rule(with_lexicon):
    lemmas = [lemma_of(with_lexicon, form) for form in ("boltom", "Boltom", "zimbom", "vextom")]
    assert lemmas == ["bolto", "bolto", "zimbus", "vexto"]


def test_a_newer_lexicon_comes_before_the_stored_one(with_lexicon):
    newer = Lexicon([Entry("zimbom", "zimbulus", "NOUN"), Entry("vextom", "vextus", "NOUN")])
    lemmas = [lemma_of(with_lexicon, form, lexicon=newer) for form in ("zimbom", "vextom", "wolpo")]
    assert lemmas == ["zimbulus", "vextus", "wolpus"]


def test_giving_the_training_lexicon_again_changes_nothing(with_lexicon):
    text = [plain("wolpo", "ta", "Zimbom", "boltom", "vextit")]
    [one], [other] = with_lexicon.annotate(text), with_lexicon.annotate(text, lexicon=LEXICON)
    assert one.sentence == other.sentence
    assert (one.confidence == other.confidence).all()


def test_a_rule_is_preferred_if_it_gives_a_known_lemma():
    known = KnownWords([("rex", "rex", "NOUN")], analogy=True).with_lexicon(None)
    [(lemma, _)] = known.guess("regem", "NOUN", [("regis", 0.8), ("rex", 0.1)], 1)
    assert lemma == "rex"


def test_an_unknown_form_takes_the_lemma_of_a_close_relative_with_its_tag():
    known = KnownWords([], [("tulerunt", "VERB", "fero")], analogy=True).with_lexicon(None)
    lemmas = [known.guess("tulerun", tag, [("tulero", 0.6)], 1)[0][0] for tag in ("VERB", "NOUN")]
    assert lemmas == ["fero", "tulero"]


def test_a_withheld_entry_does_not_help_by_analogy(with_lexicon):
    assert lemma_of(with_lexicon, "zimbom", lexicon=Lexicon().withholding(["zimbom"])) == "zimbo"


def test_a_listed_lemma_takes_a_capital_where_the_corrections_keep_theirs():
    listed = [("titum", "titus", "PROPN"), ("Gaium", "gaius", "PROPN"), ("rosam", "rosa", "NOUN")]
    corrected = [("Marcum", "PROPN", "Marcus"), ("Portam", "NOUN", "porta")]
    known = KnownWords(listed, corrected, analogy=True).with_lexicon(None)
    words = [("Titum", "PROPN"), ("titum", "PROPN"), ("Gaium", "PROPN"), ("Rosam", "NOUN")]
    assert [known.known(*word)[0] for word in words] == ["Titus", "titus", "gaius", "rosa"]


def test_the_commonest_correction_wins():
    text = [sentence(f"vor {lemma} X _ _ 0 root") for lemma in ("vora", "vorb", "vorb", "vorc")]
    assert annotated(trained(text), plain("vor"))[0].lemma == "vorb"


def test_typos_and_split_words_teach_no_lemma():
    model = trained(
        [
            sentence("hoos hoose NOUN _ Typo=Yes 0 root"),
            sentence("any anyway ADV _ _ 0 root", "way wayward X _ _ 1 goeswith"),
            sentence("cat cat NOUN _ _ 0 root"),
        ]
    )
    forms = ["hoos", "any", "way"]
    assert [word.lemma for word in annotated(model, plain(*forms))] == forms


def test_an_unseen_word_never_gets_another_words_lemma():
    model = trained([sentence("went go VERB _ _ 0 root", "is be AUX _ _ 1 aux")] * 5)
    forms = ["spent", "this", "s", "слово", "שָׁלוֹם", "xin chào", "_", "\u0301"]
    lemmas = [word.lemma for word in annotated(model, plain("went", *forms))]
    assert lemmas == ["go", *(unicodedata.normalize("NFC", form) for form in forms)]


def test_a_rule_never_eats_a_whole_word(model):
    for form in ("it", "m", "om", "t"):
        assert annotated(model, plain("bolto", form, "."))[1].lemma.startswith(form)


@pytest.mark.parametrize(
    ("form", "lemma", "other", "expected"),
    [
        ("rosam", "rosa", "Portam", "porta"),
        ("rosam", "rosa", "portas", None),
        ("gemacht", "machen", "gesagt", "sagen"),
        ("Marcum", "Marcus", "Titum", "Titus"),
        ("marcum", "Marcus", "titum", "Titus"),
        ("книгу", "книга", "рыбу", "рыба"),
        ("con mèo", "mèo", "con chó", "chó"),
        ("ab cd", "ab", "xy  cd", None),
    ],
)
def test_a_rule_carries_over_only_to_words_that_it_fits(form, lemma, other, expected):
    assert find_rule(form, lemma).apply(other) == expected


WORDS = st.text("abAİßя \u0301", min_size=1, max_size=6).map(
    lambda text: unicodedata.normalize("NFC", text)
)


@given(st.text("abc", min_size=1, max_size=9), st.text("abc", min_size=1, max_size=9))
def test_a_rule_keeps_the_first_longest_stretch_that_form_and_lemma_share(form, lemma):
    start, lemma_start, size = SequenceMatcher(None, form, lemma).find_longest_match()
    if rule := find_rule(form, lemma):
        assert (rule.old_prefix, rule.new_prefix) == (form[:start], lemma[:lemma_start])
        assert rule.old_suffix == form[start + size :]


@given(WORDS, WORDS, WORDS)
def test_a_rule_gives_its_own_lemma_back_and_never_an_empty_one(form, ending, other):
    lemma = unicodedata.normalize("NFC", form[:-1] + ending)
    if rule := find_rule(form, lemma):
        assert rule.apply(form) == lemma
        assert rule.apply(other) != ""
