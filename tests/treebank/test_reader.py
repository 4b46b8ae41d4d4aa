import io

import conllu as independent
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emenda_treebank.any_file import read_any
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.reader import read_conllu, read_conllu_file, with_id_and_text
from emenda_treebank.sentence import MAX_WORDS, Sentence
from emenda_treebank.structure import check_tree
from emenda_treebank.text_settings import TextSettings
from samples import AWKWARD, conllu, sentence

CLEAN = conllu("""
    # newdoc id = shelf
    # sent_id = a
    # text = Two jars.
    1 Two two NUM _ _ 2 nummod
    2 jars jar NOUN _ _ 0 root _ SpaceAfter=No
    3 . . PUNCT _ _ 2 punct

    # sent_id = b
    # text = Wax
    1 Wax wax NOUN _ _ 0 root
""")


def read(content):
    notes = Notes()
    data = content.encode() if isinstance(content, str) else content
    sentences = list(read_conllu(io.BytesIO(data), "f.conllu", notes))
    return "".join(each.to_conllu() for each in sentences), notes.messages()


@pytest.mark.parametrize("text", [CLEAN, AWKWARD, ""])
def test_a_well_formed_file_comes_out_byte_for_byte(text):
    assert read(text) == (text, [])


def test_stored_text_reads_back_as_the_same_sentence():
    [awkward] = read_conllu(io.BytesIO(AWKWARD.encode()), "f")
    assert Sentence.from_conllu(AWKWARD) == awkward
    assert awkward.text == "x = _ # don't 10 000 cafe\u0301"
    assert [word.form for word in awkward.words][2:7] == ["_", "#", "do", "n't", "10 000"]
    assert awkward.spell_out() == awkward.text


@pytest.mark.parametrize(
    ("damaged", "repair"),
    [
        ("\ufeff" + CLEAN, "f.conllu:1: removed a byte order mark"),
        (CLEAN.replace("\n\n#", "\n\n\ufeff#"), "f.conllu:8: removed a byte order mark"),
        (CLEAN.replace("\n", "\r\n"), "line ending"),
        (CLEAN.replace("\n", "\r"), "line ending"),
        (CLEAN[:-1], "final blank line"),
        (CLEAN[:-2], "final blank line"),
        ("\n" + CLEAN.replace("\n\n", "\n\n\n\n"), "extra blank line"),
        (CLEAN.replace("\n", "  \n"), "spaces"),
        (CLEAN.replace("\n", "\t\t\n"), "spaces"),
        (CLEAN.replace("\t", " \t"), "spaces or tabs around a cell"),
        (CLEAN.replace("\t_", "\t"), "f.conllu:4: wrote _ in an empty cell (and 3 more)"),
        (CLEAN.replace("\n\n#", "\n#"), "blank line between two sentences"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(damaged, repair):
    text, notes = read(damaged)
    assert text == CLEAN
    assert any(repair in note for note in notes), notes


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (CLEAN.replace("2\tpunct", "19\tpunct"), ":6: word 3 has head 19, but the sentence has 3"),
        (CLEAN.replace("2\tpunct", "x\tpunct"), ":6: word 3 has head 'x'"),
        (CLEAN.replace("2\tpunct", "-1\tpunct"), ":6: word 3 has head '-1'"),
        (CLEAN.replace("\tNUM\t_", "\tNUM"), ":4: a word's line needs 10 cells"),
        (CLEAN.replace("\t", "    "), ":4: .* tabs seem to have become spaces"),
        (CLEAN.replace("3\t.\t", "4\t.\t"), ":6: the ID is '4' where word 3 should come"),
        (CLEAN.replace("\tjars\t", "\t\t"), ":5: word 2 has no form"),
        (CLEAN.replace("\tjars\t", "\t\u00a0\t"), ":5: word 2 has no form"),
        (CLEAN.replace("No\n", "No\n\n"), ":7: .* blank line inside the sentence"),
        (CLEAN + "# stray\n", ":12: the file ends in comments"),
        (CLEAN.replace("Wax", "Wäx").encode("cp1252"), ":9: this is not UTF-8"),
        ((CLEAN * 500 + "é").encode("cp1252"), ":5501: this is not UTF-8"),
        (CLEAN.encode("utf-16"), ":1: this is not UTF-8"),
        (CLEAN.encode("utf-16-le"), ":1: this is not UTF-8"),
        (conllu("1-3 ab\n1 a\n2 b"), ":1: the multiword token runs to word 3, but there are 2"),
        (conllu("\n".join(f"{n} a" for n in range(1, MAX_WORDS + 2))), ":1: .* more than 5,000"),
    ],
    ids=lambda value: value if len(value) < 70 else "",
)
def test_a_structural_fault_is_refused_with_file_line_and_cause(damaged, message):
    with pytest.raises(InputError, match=f"^f.conllu{message}"):
        read(damaged)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1 a _ _ _ _ 0\n2 b _ _ _ _ 0", "f:2: words 1 and 2 are both roots"),
        ("1 a _ _ _ _ 0\n2 b _ _ _ _ 3\n3 c _ _ _ _ 2", "f:2: the heads form a cycle"),
        ("1 a _ _ _ _ 1", "f:1: the heads form a cycle"),
    ],
)
def test_a_cycle_or_second_root_is_no_tree(rows, message):
    with pytest.raises(InputError, match=message):
        check_tree(sentence(rows), "f")


def test_a_comment_after_the_last_word_stays_with_its_sentence():
    text, notes = read(CLEAN.replace("punct\t_\t_\n", "punct\t_\t_\n# doubtful\n"))
    assert text == CLEAN.replace("jars.\n", "jars.\n# doubtful\n")
    assert "moved a comment" in notes[0]


def test_a_missing_id_and_text_are_made_and_reported():
    notes = Notes()
    bare = sentence("# note\n1-2 don't _ _ _ _ _ _ _ SpaceAfter=No\n1 do\n2 n't\n3 !")
    made = with_id_and_text(bare, "old letters.conllu", 4, notes)
    assert made.comments == ["# note", "# sent_id = old-letters-4", "# text = don't!"]
    assert len(notes.messages()) == 2


def test_deps_that_repeat_the_tree_follow_it_and_a_real_graph_is_kept():
    flipped = [("a", "X", "_", "_", "2", "dep"), ("b", "X", "_", "_", "0", "root")]
    repeating = sentence("1 a a X _ _ 0 root 0:root\n2 b b X _ _ 1 dep 1:dep")
    enhanced = sentence("1 a a X _ _ 0 root 0:root\n2 b b X _ _ 1 dep 1:dep|1:obj")
    assert [word.deps for word in repeating.with_annotation(flipped).words] == ["2:dep", "0:root"]
    assert enhanced.with_annotation(flipped).words[1].deps == "1:dep|1:obj"


def test_a_model_under_test_sees_no_gloss_or_deps():
    glossed = sentence("# sent_id = a\n# text_en = jar\n1 vas vas X _ _ 0 root 0:root Gloss=jar")
    assert glossed.forms_only().to_conllu() == conllu("# sent_id = a\n1 vas")


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, len(AWKWARD)), st.text("\t\n\r #_-.019\ufeff", max_size=2)))
)
def test_any_damage_is_refused_or_repaired_once(edits):
    text = AWKWARD + CLEAN
    for place, piece in edits:
        text = text[:place] + piece + text[place + 1 :]
    try:
        repaired, _ = read(text)
    except InputError as error:
        assert str(error).startswith("f.conllu:")
    else:
        assert read(repaired) == (repaired, [])


def test_the_validators_cases_are_read_or_refused_with_a_cause(data):
    cases = sorted((data / "conllu-cases").glob("*/*.conllu"))
    assert len(cases) > 80
    for path in cases:
        try:
            text = "".join(each.to_conllu() for each in read_conllu_file(path))
        except InputError as error:
            assert path.parent.name != "valid"
            assert str(error).startswith(f"{path}:")
        else:
            assert path.parent.name != "valid" or text == path.read_text(encoding="utf-8")


def test_words_agree_with_an_independent_reader(data):
    path = data / "other-languages/en_ewt-ud-dev.conllu"
    theirs = [
        [(token["form"], token["head"]) for token in tokens if isinstance(token["id"], int)]
        for tokens in independent.parse(path.read_text(encoding="utf-8"))
    ]
    ours = [[(w.form, int(w.head)) for w in each.words] for each in read_conllu_file(path)]
    assert ours == theirs


def test_plain_text_is_split_into_sentences_and_words():
    text = "\ufeffTwo jars, 3.5 lb. each. The cafe\u0301's key!\r\n\r\nשָׁלוֹם\n"
    sentences = list(
        read_any(
            io.BytesIO(text.encode()), "notes.txt", Notes(), settings=TextSettings(offsets=False)
        )
    )
    assert [[word.form for word in each.words] for each in sentences] == [
        ["Two", "jars", ",", "3.5", "lb", ".", "each", "."],
        ["The", "cafe\u0301's", "key", "!"],
        ["שָׁלוֹם"],
    ]
    assert all(each.text == each.spell_out() for each in sentences)


def test_conllu_is_recognised_under_any_name():
    sentences = read_any(io.BytesIO(CLEAN.encode()), "batch.conllu.txt", Notes())
    assert [each.sent_id for each in sentences] == ["a", "b"]
