import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emenda_treebank.errors import InputError
from emenda_treebank.findings import blockers
from emenda_treebank.search.budget import Budget
from emenda_treebank.search.commands import read_rule
from emenda_treebank.search.matching import find_matches, matched_words, stretches_of
from emenda_treebank.search.rewriting import changes_between, rewritten
from emenda_treebank.search.simple import simple_request
from emenda_treebank.sentence import Sentence
from samples import sentence

JARS = sentence(
    """
    # text = Jars of old wax.
    1 Jars jar NOUN _ Number=Plur 0 root 0:root Gloss=pot|bare
    2-3 ofold
    2 of of ADP _ _ 4 case 4:case
    3 old old ADJ _ Degree=Pos 4 amod 4:amod
    4 wax wax NOUN _ Number=Sing 1 nmod:of 1:nmod:of SpaceAfter=No
    5 . . PUNCT _ _ 1 punct 1:punct
    """
)
PATTERN = "pattern { e: J -[1=nmod]-> W; f: W -[amod]-> O }"


def rewrite(text):
    rule, (stretch,) = read_rule(text), stretches_of([JARS])
    rows = find_matches(rule.request, stretch, Budget()).rows
    return rewritten(JARS, rule, stretch.words.ids[rows].tolist())


@pytest.mark.parametrize(
    ("commands", "changes"),
    [
        ("W.upos = PROPN; W.xpos = NP", ["4 upos PROPN", "4 xpos NP"]),
        ('W.lemma = O.form + "-" + W.lemma', ["4 lemma old-wax"]),
        (
            "W.Case = Gen; O.Case = W.Case",
            ["3 feats Case=Gen|Degree=Pos", "4 feats Case=Gen|Number=Sing"],
        ),
        ("del_feat W.Number; del_feat W.Mood; J.Number = Plur", ["4 feats _"]),
        ('J.Number = "Sing,Dual,Sing"', ["1 feats Number=Dual,Sing"]),
        ("O.Number__psor = Sing", ["3 feats Degree=Pos|Number[psor]=Sing"]),
        ("J.Gloss = urn; O.__MISC__Hand = b", ["1 misc Gloss=urn|bare", "3 misc Hand=b"]),
        ("del_feat e.2; f.label = advmod:emph", ["3 deprel advmod:emph", "4 deprel nmod"]),
        ("e.1 = obl", ["4 deprel obl:of"]),
        ("add_edge g: J -> O; g.label = f.label; del_edge f", ["3 head 1"]),
        ("del_edge W -[amod]-> O; add_edge J -[acl]-> O", ["3 head 1", "3 deprel acl"]),
        (
            "del_edge e; shift J ==> W; add_edge W -[clf]-> J",
            ["1 head 4", "1 deprel clf", "4 head 0", "4 deprel root", "5 head 4"],
        ),
    ],
)
def test_commands_change_just_their_cells(commands, changes):
    new = rewrite(f"rule tidy {{ {PATTERN} commands {{ {commands} }} }}")
    assert [f"{c.word} {c.column} {c.new}" for c in changes_between(JARS, new)] == changes
    assert [word.deps for word in new.words] == [f"{w.head}:{w.deprel}" for w in new.words]
    assert (new.comments, new.rows[1]) == (JARS.comments, JARS.rows[1])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (PATTERN + "commands { del_edge e }", "word 4 would have no head"),
        (PATTERN + "commands { add_edge J -[amod]-> O }", "word 3 would have two heads"),
        (PATTERN + "commands { del_edge e; add_edge O -[dep]-> W }", "cycle"),
        (PATTERN + "commands { e.label = root }", "would be `root` with head 1"),
        (PATTERN + "commands { O.Case = W.Case }", "W has no Case to copy"),
        (PATTERN + "commands { O.Case = gen }", "FEATS cannot hold Case=gen"),
        ("pattern { H -> D } commands { H.lemma = D.lemma }", "the anchor"),
        ("pattern { H [upos]; H -> D } commands { H.lemma = D.lemma }", "two matches give word 1"),
        (PATTERN + "commands { W.upos = NOUNN }", "column 60: 'NOUNN' is not a universal tag"),
        (PATTERN + 'commands { W.lemma = "a\tb" }', "is not a lemma"),
        (PATTERN + "commands { W.form = a }", "leaves the text as it is"),
        (PATTERN + "commands { W.head = 1 }", "`head` is not lemma"),
        (PATTERN + "commands { Z.upos = X }", "no node or edge `Z`"),
        (PATTERN + "commands { del_node W }", "`del_node` is outside"),
        (PATTERN + "commands { }", "there are no commands"),
        (PATTERN, "`commands { … }` should come here"),
    ],
)
def test_what_would_spoil_a_sentence_is_refused(rule, message):
    with pytest.raises(InputError, match=re.escape(message)):
        rewrite(rule)


NODE = st.sampled_from("JWOA")
COMMANDS = st.one_of(
    st.builds(
        "del_edge {0}; add_edge {1} -[{2}]-> {3}".format,
        st.sampled_from("efr"),
        NODE,
        st.sampled_from(["dep", "root"]),
        NODE,
    ),
    st.builds("shift{} {} ==> {}".format, st.sampled_from(["", "_in", "_out"]), NODE, NODE),
    st.builds(
        "{}.{} = {}.{}".format,
        *[
            st.sampled_from("JWefr"),
            st.sampled_from(["1", "2", "label", "lemma", "feats", "misc", "Number"]),
        ]
        * 2,
    ),
    st.text('J.=+"e \\\t|', max_size=5),
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(COMMANDS, min_size=1, max_size=2))
def test_any_commands_leave_a_whole_tree_or_are_refused(commands):
    try:
        new = rewrite(f"{PATTERN} pattern {{ r: A -> J }} commands {{ {'; '.join(commands)} }}")
    except InputError:
        return
    assert blockers(new) == []
    assert Sentence.from_conllu(new.to_conllu()) == new
    assert [word.deprel == "root" for word in new.words].count(True) <= 1


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"word": "jars | ."}, [1, 5]),
        ({"word": "o*"}, [2, 3]),
        ({"lemma": 'wax|"/\\', "tag": "noun"}, [4]),
        ({"lemma": "*a*", "feature": "Number = Sing|Dual"}, [4]),
        ({"feature": "Number=Plur|Gloss=pot"}, [1]),
        ({"relation": "nmod|root"}, [1, 4]),
        ({"relation": "nmod:of", "head": "jar"}, [4]),
        ({"relation": "obl:arg|nmod"}, [4]),
        ({"head": "wax"}, [2, 3]),
        ({"word": "a/b\\ ] %"}, []),
    ],
)
def test_the_form_writes_the_request_that_it_means(fields, words):
    assert sorted(word + 1 for _, word in matched_words(simple_request(**fields), [JARS])) == words
