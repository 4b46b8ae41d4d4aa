from itertools import product
from random import Random

import pytest

from emenda_treebank.errors import InputError
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.splitting.splitter import Splitter
from raw_samples import assert_valid, forms, read, texts
from samples import sentence

NOUNS = ["olla", "cupa", "mensa", "capsa", "tina", "sella"]


def corrected(first, second):
    """Lower case, ended by a semicolon, with an enclitic, a contraction and an abbreviation."""
    return sentence(f"""
        1 {first}
        2-3 {second}que
        2 {second}
        3 que
        4-5 del
        4 de
        5 lo
        6 lb.
        7 atque
        8 pondus _ _ _ _ _ _ _ SpaceAfter=No
        9 ;
    """)


CORRECTED = [corrected(*pair) for pair in product(NOUNS, repeat=2)]
TEXT = "archa bancaque Del lb. atque pondus; urna del lb. vini;"


def test_the_rules_split_at_stops_and_keep_numbers_and_addresses_whole():
    sentences = read('He said "Go!" See http://a.example/b, 1,000.5 lb. each... « Oui. » Non')
    assert texts(sentences) == [
        *('He said "Go!"', "See http://a.example/b, 1,000.5 lb. each...", "« Oui. »", "Non")
    ]
    assert forms(sentences[1:2]) == [
        "See",
        "http://a.example/b",
        ",",
        "1,000.5",
        "lb",
        ".",
        "each",
        "...",
    ]


def test_the_rules_notice_a_text_without_capitals():
    assert texts(read("una lb. piperis. duo vas. " * 4))[:2] == ["una lb. piperis.", "duo vas."]
    assert texts(read("Una lb. piperis. ii lib. cere")) == [
        "Una lb. piperis.",
        "ii lib. cere",
    ]


def test_what_is_declared_of_the_language_is_followed():
    sentences = read(
        "Cn. Rufus Ollamque atque s.d. Mecum; vas",
        abbreviations="Cn.,s.d",
        enclitics="-que",
        whole_words="atque",
        multiword_tokens={"mecum": "me cum"},
        sentence_ends=";",
    )
    assert forms(sentences[:1]) == [
        "Cn.",
        "Rufus",
        "Ollam",
        "que",
        "atque",
        "s.d.",
        "Me",
        "cum",
        ";",
    ]
    assert [row.id for row in sentences[0].rows if "-" in row.id] == ["3-4", "7-8"]
    assert_valid(sentences)


def test_corrections_teach_ends_abbreviations_contractions_and_enclitics():
    first, second = read(TEXT, splitter=Splitter.train(CORRECTED))
    assert forms([first]) == ["archa", "banca", "que", "De", "lo", "lb.", "atque", "pondus", ";"]
    assert second.text == "urna del lb. vini;"
    assert_valid([first, second])


def test_corrections_teach_spaces_inside_words_and_cuts_inside_letters():
    examples = [
        sentence(f"1 {n}\n2 ad·hoc\n3 can _ _ _ _ _ _ _ SpaceAfter=No\n4 not") for n in NOUNS
    ]
    found = read("urna ad hoc cannot ad urnam", splitter=Splitter.train(examples * 3))
    assert forms(found) == ["urna", "ad hoc", "can", "not", "ad", "urnam"]


def test_training_is_repeatable_and_survives_storage():
    splitter = Splitter.train(CORRECTED)
    assert splitter.to_bytes() == Splitter.train(iter(CORRECTED)).to_bytes()
    assert Splitter.from_bytes(splitter.to_bytes()) == splitter
    assert Splitter.train([]) == Splitter()


@pytest.mark.parametrize(
    ("data", "message"),
    [(b'{"format": 2}', "newer Emenda"), (b"[]", "damaged"), (b"\xff", "damaged")],
)
def test_a_stored_splitter_that_cannot_be_used_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        Splitter.from_bytes(data)


def test_marseille_gold_is_split_exactly_with_no_training_and_with_little(data):
    gold = read_conllu_file(data / "marseille/gold.conllu")
    few = Random(1).sample(read_conllu_file(data / "marseille/batches/s1.conllu"), 25)
    for splitter in (None, Splitter.train(few)):
        found = read(" ".join(texts(gold)), splitter=splitter)
        assert (texts(found), forms(found)) == (texts(gold), forms(gold))


def test_25_corrections_improve_on_the_rules_for_charters(data):
    charters = read_conllu_file(data / "ud-latin/la_llct-ud-dev.conllu")
    splitter, held = Splitter.train(Random(1).sample(charters[:600], 25)), texts(charters[600:])
    rules, trained = (set(texts(read(" ".join(held), splitter=each))) for each in (None, splitter))
    assert sum(text in trained for text in held) > sum(text in rules for text in held)
