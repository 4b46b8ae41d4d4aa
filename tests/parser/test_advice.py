from random import Random

import pytest

from emenda_treebank.structure import tree_fault
from parser.toy_language import annotated, assert_tree, clause, plain

FORMS = ["bolto", "ta", "feskom", "naskit", ".", "zzz"]


def given(sentence, **columns):
    """`head={2: "4"}` gives word 2 its head."""
    return sentence.with_words(
        word._replace(**{name: cells[n] for name, cells in columns.items() if n in cells})
        for n, word in enumerate(sentence.words, 1)
    )


def test_with_nothing_given_the_advice_is_the_prediction(model):
    bare = clause("zimb", "vext", "wolp").forms_only()
    advice = model.advise(bare)
    assert advice.sentence.words == annotated(model, bare)
    for word, options in zip(advice.sentence.words, advice.options, strict=True):
        assert [column[0][0] for column in options] == list(word[2:8])
        assert all(column == sorted(column, key=lambda each: -each[1]) for column in options)


@pytest.mark.parametrize("seed", range(30))
def test_the_tree_is_decoded_around_any_heads_that_can_be_part_of_one(model, seed):
    rng = Random(seed)
    bare = plain(*rng.choices(FORMS, k=rng.randint(1, 25)))
    order = rng.sample(range(1, len(bare.words) + 1), len(bare.words))
    tree = {word: str(rng.choice(order[:n]) if n else 0) for n, word in enumerate(order)}
    heads = dict(rng.sample(sorted(tree.items()), rng.randint(1, len(tree))))
    words = model.advise(given(bare, head=heads)).sentence.words
    assert_tree(words)
    assert {n: words[n - 1].head for n in heads} == heads


def test_cells_that_were_set_stay_even_where_they_make_no_tree(model):
    bare = clause("bolt", "nask", "fesk").forms_only()
    cells = {"head": {1: "2", 2: "1"}, "upos": {3: "UNHEARD"}, "deprel": {4: "own:label"}}
    advised = model.advise(given(bare, **cells)).sentence
    assert given(advised, **cells) == advised
    assert advised.has_tree
    assert "cycle" in tree_fault(advised)[1]


def test_a_new_tag_brings_its_own_features_and_a_set_head_keeps_its_runners_up(model):
    bare = clause("bolt", "nask").forms_only()
    advice = model.advise(given(bare, upos={1: "VERB"}, head={1: "3"}))
    assert advice.sentence.words[0][3:6] == ("VERB", "v", "Tense=Pres")
    assert advice.options[0][1][0][0] == "NOUN"
    assert advice.options[0][4][0][0] == "2"
