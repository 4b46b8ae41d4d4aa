import pytest

from emenda_treebank.agreement import agreement, cohens_kappa
from emenda_treebank.findings import check
from emenda_treebank.precedents import Precedents
from emenda_treebank.tokenisation import Retokenising
from samples import ANSWERS, changed

FIRST = ANSWERS[0]


def said(sentence):
    return [
        (each.word, each.blocks, each.message.replace("\u2068", "").replace("\u2069", ""))
        for each in check(sentence)
    ]


def test_only_a_broken_tree_blocks():
    assert said(FIRST) == []
    assert said(changed(FIRST, 2, head="1")) == [
        ("1", True, "The heads go round in a circle: “On” and “counter”.")
    ]
    assert said(changed(FIRST, 2, head="0")) == [
        ("7", True, "“counter” and “baskets” are both marked as the root. A sentence has only one.")
    ]
    assert said(changed(FIRST, 1, upos="NOUN")) == [
        ("2", False, "“the” is det, which is for determiners and pronouns, but it is tagged NOUN.")
    ]


def test_a_draft_without_a_tree_still_has_its_cells_checked():
    found = said(changed(FIRST.forms_only(), 2, feats="number=sing"))
    assert [(word, blocks) for word, blocks, _ in found] == [("1", True), ("3", False)]
    assert "and 9 more have no head yet" in found[0][2]


def test_kappa_is_that_of_the_textbook_table():
    table = [("yes", "yes")] * 20 + [("yes", "no")] * 5 + [("no", "yes")] * 10 + [("no", "no")] * 15
    assert cohens_kappa(table) == pytest.approx(0.4)
    assert cohens_kappa([("a", "a")] * 3) is None


def test_agreement_compares_words_however_they_are_numbered():
    other = changed(changed(FIRST, 2, deprel="obl"), 4, head="6")
    figures = agreement([(FIRST, other)])
    assert (figures["UAS"], figures["LAS"], figures["upos_kappa"]) == (14 / 15, 13 / 15, 1)
    (splitting := Retokenising(FIRST)).split("1", ["O", "n"])
    assert agreement([(FIRST, splitting.result()[0])])["LAS"] == 14 / 15.5


def test_a_sentence_is_no_precedent_for_itself_and_can_be_taken_back():
    precedents, drifting = Precedents(), changed(FIRST, 1, head="7")
    precedents.add("old", FIRST)
    assert [each.differs for each in precedents.compare("new", drifting)][:3] == [[], ["head"], []]
    assert not any(each.in_phrase for each in precedents.compare("old", drifting))
    precedents.remove("old", FIRST)
    assert not any(each.of_word for each in precedents.compare("new", drifting))


def test_a_relation_to_a_distant_head_is_drift_only_if_it_has_always_been_the_same():
    precedents, drifting = Precedents(), changed(FIRST, 2, deprel="obl")
    found = []
    for number, earlier in enumerate([FIRST, FIRST, changed(FIRST, 2, deprel="conj")]):
        precedents.add(str(number), earlier)
        found.append(list(precedents.compare("new", drifting))[2].differs)
    assert found == [[], ["deprel"], []]
