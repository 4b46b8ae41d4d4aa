from random import Random

import pytest

from emenda_treebank.changes import correction_rates
from emenda_treebank.errors import InputError
from emenda_treebank.reader import read_conllu_file, read_one_sentence
from emenda_treebank.structure import tree_fault
from emenda_treebank.tokenisation import Retokenising, merge_sentences, split_like, split_sentence
from emenda_treebank.transcription import carried_over
from emenda_treebank.validation import findings
from samples import sentence

JARS = sentence(
    """
    # sent_id = 1
    # text = two redjars, in side.
    1 two two NUM _ _ 2 nummod 2:nummod
    2 redjars jar NOUN _ _ 0 root 0:root Gloss=pots|SpaceAfter=No
    3 , , PUNCT _ _ 5 punct 5:punct
    4 in in ADP _ _ 5 case 5:case
    4.1 lie lie VERB _ _ _ _ 2:acl CopyOf=5
    5 side side NOUN _ _ 2 nmod 2:nmod|4.1:obl SpaceAfter=No
    6 . . PUNCT _ _ 2 punct 2:punct
    """
)


def after(change, *arguments, on=JARS, **options):
    getattr(editing := Retokenising(on), change)(*arguments, **options)
    return editing.result()[0]


def outline(result):
    return result.text, [" ".join([row.id, row.form, row.head]) for row in result.rows]


def test_splitting_a_word_renumbers_heads_deps_and_empty_nodes():
    assert after("split", "2", ["red", "jars"]) == sentence(
        """
        # sent_id = 1
        # text = two redjars, in side.
        1 two two NUM _ _ 2 nummod 2:nummod
        2 red jar NOUN _ _ 0 root 0:root Gloss=pots|SpaceAfter=No
        3 jars _ _ _ _ _ _ _ SpaceAfter=No
        4 , , PUNCT _ _ 6 punct 6:punct
        5 in in ADP _ _ 6 case 6:case
        5.1 lie lie VERB _ _ _ _ 2:acl CopyOf=6
        6 side side NOUN _ _ 2 nmod 2:nmod|5.1:obl SpaceAfter=No
        7 . . PUNCT _ _ 2 punct 2:punct
        """
    )


def test_merging_keeps_the_annotation_of_the_word_nearer_the_root_and_undoes_a_split():
    merged = after("merge", "4")
    assert merged.text == JARS.text
    assert merged.words[3] == (
        "4",
        "in side",
        "side",
        "NOUN",
        "_",
        "_",
        "2",
        "nmod",
        "2:nmod|4.1:obl",
        "SpaceAfter=No",
    )
    assert merged.words[2].head == "4"
    assert after("merge", "2", on=after("split", "2", ["red", "jars"])) == JARS


def test_respelling_inserting_and_deleting_change_the_text():
    assert after("respell", "2", "jars").text == "two jars, in side."
    assert after("insert", "5", "here").text == "two redjars, in side here."
    assert after("insert", "1", ":").text == "two: redjars, in side."
    assert after("insert", "1", "Item", before=True).text == "Item two redjars, in side."
    assert after("delete", "3").text == "two redjars in side."
    assert outline(after("delete", "5")) == (
        "two redjars, in.",
        ["1 two 2", "2 redjars 0", "3 , 2", "4 in 2", "4.1 lie _", "5 . 2"],
    )
    assert [word.edge for word in after("delete", "2").words][::3] == ["0:root", "1:nmod"]


def test_a_multiword_token_is_made_changed_and_undone():
    grouped = after("set_token", "2", "redjars", ["red", "jar"])
    assert outline(grouped)[1][1:4] == ["2-3 redjars _", "2 red 0", "3 jar _"]
    assert [row.misc for row in grouped.rows[1:4]] == ["SpaceAfter=No", "Gloss=pots", "_"]
    assert grouped.text == JARS.text
    assert after("merge", "2", on=grouped) == JARS
    assert after("ungroup", "2", on=grouped).text == "two red jar, in side."
    joined = after("set_token", "4", "inside", ["in", "side"])
    assert joined.text == "two redjars, inside."
    assert [word[:8] for word in joined.words] == [word[:8] for word in JARS.words]


@pytest.mark.parametrize(
    "change",
    [
        ("split", "2", ["red", "cars"]),
        ("merge", "6"),
        ("respell", "9", "x"),
        ("respell", "1", " "),
        ("ungroup", "1"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(change):
    with pytest.raises(InputError):
        after(*change)


def test_a_split_sentence_has_a_root_in_each_half_and_merges_back():
    first, second = split_sentence(JARS, 4)
    assert outline(first) == ("two redjars,", ["1 two 2", "2 redjars 0", "3 , _"])
    assert outline(second) == ("in side.", ["1 in 2", "1.1 lie _", "2 side 0", "3 . _"])
    whole = merge_sentences(first, second)
    assert outline(whole) == (
        JARS.text,
        ["1 two 2", "2 redjars 0", "3 , _", "4 in 5", "4.1 lie _", "5 side _", "6 . _"],
    )


def test_the_correction_rate_of_a_half_counts_what_the_split_changed():
    halves = split_sentence(JARS, 4)
    done = halves[1].with_words(
        w._replace(head="2", deprel="punct") if w.id == "3" else w for w in halves[1].words
    )
    assert correction_rates([(split_like(JARS, JARS, 4)[1], done)])["head"] == 2 / 3


@pytest.mark.parametrize(
    "file", ["hbo_ptnk-ud-dev", "en_ewt-ud-dev", "vi_vtb-ud-test", "oc_ttb-ud-train"]
)
def test_any_changes_to_real_sentences_leave_text_ids_and_heads_right(data, file):
    rng = Random(file)
    about_text = (
        "text-",
        "missing-spaceafter",
        "spaceafter-",
        "unknown-head",
        "unknown-ehead",
        "unsorted-deps",
        "word-id",
        "misplaced-",
    )
    for result in rng.sample(read_conllu_file(data / f"other-languages/{file}.conllu"), 60):
        for _ in range(4):
            word = rng.choice(result.words)
            halves = [word.form[:1], word.form[1:]]
            change, *arguments = rng.choice(
                [
                    ["respell", "x"],
                    ["insert", "y"],
                    ["delete"],
                    ["split", halves],
                    ["merge"],
                    ["set_token", "z", halves],
                    ["ungroup"],
                ]
            )
            try:
                changed = after(change, word.id, *arguments, on=result)
            except InputError:
                continue
            if change in ("split", "merge"):
                assert changed.text == result.text
            result = changed
        starts = [int(token.id.partition("-")[0]) for token in result.tokens()][1:]
        parts = split_sentence(result, rng.choice(starts)) if starts else ()
        for each in (result, *parts, *([merge_sentences(*parts)] if parts else ())):
            assert read_one_sentence(each.to_conllu()) == each
            assert tree_fault(each) is None
            star = each.with_words(
                w._replace(head=str(int(w.id) - 1), deprel="dep", upos="X") for w in each.words
            )
            assert [test for _, test, _ in findings(star) if test.startswith(about_text)] == []


def transcribed(text):
    return sentence(
        f"# text = {text}\n" + "\n".join(f"{n} {form}" for n, form in enumerate(text.split(), 1))
    )


def test_a_new_transcription_keeps_what_the_annotator_did_to_unchanged_words():
    annotated = sentence(
        """
        # text = two potsand a tub of oyl
        1 two two NUM _ _ 2 nummod
        2-3 potsand
        2 pots pot NOUN _ _ 0 root
        3 and and CCONJ _ _ 5 cc
        4 a a DET _ _ 5 det
        5 tub tub NOUN _ _ 2 conj
        6 of of ADP _ _ 7 case
        7 oyl oil NOUN _ _ 5 nmod
        """
    )
    old, new = transcribed("two potsand a tub of oil"), transcribed("Item two potsand a vat of oil")
    assert carried_over(annotated, old, new) == sentence(
        """
        # text = Item two potsand a vat of oyl
        1 Item
        2 two two NUM _ _ 3 nummod
        3-4 potsand
        3 pots pot NOUN _ _ 0 root
        4 and and CCONJ _ _ 6 cc
        5 a a DET _ _ 6 det
        6 vat _ _ _ _ 3 conj
        7 of of ADP _ _ 8 case
        8 oyl oil NOUN _ _ 6 nmod
        """
    )
