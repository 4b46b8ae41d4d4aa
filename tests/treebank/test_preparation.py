from random import Random

import pytest

from emenda_common.corpus_settings import changed
from emenda_treebank.errors import InputError
from emenda_treebank.preparation.numerals import read_numeral, write_numeral
from emenda_treebank.preparation.records import undone
from emenda_treebank.preparation.rules import Rules
from emenda_treebank.preparation.settings import PreparationSettings
from emenda_treebank.reader import read_conllu_text
from emenda_treebank.sentence import Row, Sentence
from samples import AWKWARD, sentence


def prepared(text, **settings):
    return Rules(PreparationSettings(roman_numerals=True, **settings)).apply(sentence(text))


def lemma_of(cells, **settings):
    return prepared(f"1 {cells}", **settings)[0].words[0].lemma


def test_scribes_numerals_get_their_regular_spelling():
    pairs = """iiii:iv iij:iii viiij:ix .xii.:xii lxxxx:xc XIIIJ:xiv vj:vi ij:ii ii:ii .vi.:vi xx:xx
        MCCCxlvi:mcccxlvi M.CCC.XL:mcccxl mcccclxxxxviiii:mcdxcix Ⅻ:xii"""
    expected = dict(pair.split(":") for pair in pairs.split())
    assert {form: lemma_of(form) for form in expected} == expected
    assert read_numeral("·v·") == (5, False)


def test_every_value_is_read_from_its_additive_and_its_shortest_spelling():
    for value in range(1, 5000):
        rest, additive = value, ""
        for letter, worth in zip("mdclxvi", (1000, 500, 100, 50, 10, 5, 1), strict=True):
            additive, rest = additive + letter * (rest // worth), rest % worth
        assert read_numeral(additive).value == read_numeral(write_numeral(value)).value == value


def test_what_could_be_a_word_is_left_alone():
    words = "di mi vi dix mille I mix Li dii cm DC M. d.c. mij vim civil dic illi vix . _ jj"
    for form in words.split():
        assert prepared(f"1 {form}")[0] == sentence(f"1 {form}")


def test_a_doubtful_form_is_reported_and_needs_evidence_or_the_corpuss_word():
    assert prepared("1 vi")[1] == {0: ("doubtful", "vi", "vi")}
    assert lemma_of("VI", numerals="i, vi", numeral_lemma="digits") == "6"
    assert lemma_of("vi sex NUM", numeral_lemma="upper") == "VI"
    assert lemma_of("vi vis NOUN", numerals="vi") == "vis"
    assert lemma_of("ii", not_numerals="II") == "_"
    tight = "_ _ _ _ _ _ _ SpaceAfter=No"
    stops = f"1 . {tight}\n2 i {tight}\n3 ."
    assert prepared(stops)[0].words[1].lemma == "i"
    assert prepared(stops, not_numerals=".i.")[0] == sentence(stops)
    initials = f"1 d {tight}\n2 . {tight}\n3 c {tight}\n4 ."
    assert prepared(initials)[0] == sentence(initials)


def test_the_form_stays_and_what_was_replaced_is_recorded():
    text = """1 iij tres NUM _ Case=Nom|NumForm=Digit _ _ _ Gloss=3
        2 Condam
        3 condami condam
        4 condam condo"""
    expected = """1 iij iii NUM _ Case=Nom|NumForm=Roman|NumType=Card _ _ _ Gloss=3|{}
        2 Condam quondam _ _ _ _ _ _ Prepared=lemma:_
        3 condami quondam _ _ _ _ _ _ Prepared=lemma:condam
        4 condam condo""".format("Prepared=lemma:tres;feats:Case%3DNom%7CNumForm%3DDigit")
    assert prepared(text, lemmas={"condam": "quondam"})[0] == sentence(expected)


def test_preparing_is_repeatable_hidden_from_a_model_and_undone_byte_for_byte():
    rng = Random(1)
    odd = ["_", "a b", "%7C", "%", "a;b:c", "a|b", "=", "e\u0301", "a\u2028b", "\u00a0x", "condam"]
    misc = ["_", "|", "_|a", "SpaceAfter=No", "Prepared=yes", "Prepared=lemma:%09", "a=b|"]
    forms = ["iiij", ".xii.", "vi", ".", "condam", "CONDAM", "jar", "MIX"]
    rules = Rules(
        PreparationSettings(roman_numerals=True, lemmas={"condam": "quondam", "quondam": "a b"})
    )
    touched = 0
    for _ in range(1500):
        choices = (forms, odd, ["_", "NUM", "NOUN"], odd, [*odd, "B=c|A=b"], "_", "_", "_", misc)
        rows = [Row(str(n), *map(rng.choice, choices)) for n in range(1, rng.randint(2, 6))]
        original = Sentence(["# sent_id = s"], rows)
        (done,) = read_conllu_text(rules.apply(original)[0].to_conllu())
        touched += done != original
        assert undone(done).to_conllu() == original.to_conllu()
        assert rules.apply(done)[0] == done
        assert done.forms_only() == original.forms_only()
    assert touched > 500
    (awkward,) = read_conllu_text(AWKWARD)
    done = Rules(PreparationSettings(lemmas={"do": "did"})).apply(awkward)[0]
    assert done != awkward and undone(done).to_conllu() == AWKWARD


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"numerals": "i,unus"}, "'unus' cannot be read as a Roman numeral"),
        ({"numeral_features": "roman"}, "'roman' is not a feature"),
        ({"lemmas": {"a": "b\tc"}}, "preparation.lemmas.a"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(wrong, cause):
    with pytest.raises(InputError, match=cause):
        changed({}, {"preparation": wrong})


def test_scores_are_multiplied_where_nothing_else_can_be_meant():
    values = {"iiiixx": 80, "IIIJxx": 80, "vixx": 120, "iiiixxx": 90, "vii.xx.xij": 152}
    values |= {"xiixx": 240, "xvxx": 300, "mccciiiixxv": 1385, "iiiixxxix": 99}
    assert {form: read_numeral(form).value for form in values} == values
    assert lemma_of("iiiixx") == "lxxx"
    assert not any(map(read_numeral, ["ixx", "iixx", "xixx", "iiiixxxx", "lvixx"]))


@pytest.mark.parametrize(
    ("written", "lemmas"),
    [("M.CCC.V", "m ccc v"), ("d.xii", "_ xii"), ("d.c.l", "_ _ _"), ("l.d.xii", "_ _ xii")],
)
def test_a_letter_is_a_numeral_among_the_parts_of_a_longer_one(written, lemmas):
    rows = [
        Row(str(number), form, misc="SpaceAfter=No")
        for number, form in enumerate(written.replace(".", " . ").split(), 1)
    ]
    new, _ = Rules(PreparationSettings(roman_numerals=True)).apply(Sentence([], rows))
    assert [word.lemma for word in new.words[::2]] == lemmas.split()
