import json
from contextlib import suppress
from random import Random

from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.lexicon_changes import Change, Clash, differences, edited
from emenda_treebank.likeness import Likeness


def test_an_edited_lexicon_answers_as_it_does_once_it_is_stored_and_read():
    rng, lexicon, forms = Random(1), Lexicon(), ["é", "e\u0301", "É", "b", '",\n"']
    for _ in range(1000):
        new = Entry(rng.choice(forms), rng.choice("xy"), "X", rng.choice(["", "g", "h"]))
        old = rng.choice([None, None, *lexicon])
        change, before = Change(old, rng.choice([new, new, None]) if old else new), lexicon
        with suppress(Clash):
            lexicon = edited(lexicon, [change])
            assert (change.new.key in lexicon.by_key()) if change.new else old not in lexicon
        read = Lexicon.from_bytes(lexicon.packed())
        assert [read.entries(form) for form in forms] == [lexicon.entries(form) for form in forms]
        assert json.loads(lexicon.to_bytes()) == [list(entry) for entry in lexicon]
        changes = differences(before, lexicon)
        replayed = set(before) - {each.old for each in changes} | {each.new for each in changes}
        assert replayed - {None} == set(lexicon)


def test_a_lexicon_that_was_stored_unpacked_is_read():
    stored = b'[\n["jars", "jar", "NOUN", "pot"],\n["a", "a", "_", ""]\n]\n'
    assert Lexicon.from_bytes(stored).to_bytes() == stored


def test_a_suggestion_comes_from_another_ending_or_one_other_letter():
    likeness = Likeness({form: Entry(form, form) for form in ("candles", "blanket", "cup")})
    found = map(likeness.entry_like, ("candle", "blancket", "cap", "candlestick", "handles"))
    assert [each and each.form for each in found] == ["candles", "blanket", None, None, None]
