import io
import json
from dataclasses import asdict

import pytest

from emenda_treebank.auxiliary.differences import compare, suggested_mapping
from emenda_treebank.auxiliary.mapping import LabelMapping, read_mapping
from emenda_treebank.errors import InputError
from emenda_treebank.reader import read_conllu_file
from samples import sentence

OURS = sentence("""
    1 in in ADP r AdpType=Prep 3 case 3:case
    2 una unus NUM m Case=Abl 3 nummod 3:nummod
    3 vinea vinea NOUN n Case=Abl 4 obl 4:obl
    4 stat sto VERB v VerbForm=Fin 0 root 0:root
    5 hic hic DET d Case=Nom 4 det 4:det
""")
THEIRS = sentence("""
    1 in in ADP S4 _ 3 case 3:case
    2 una unus DET F1 Case=Abl|InflClass=A 3 det 3:det
    3 vinea uinea NOUN A1 Case=Abl|InflClass=A 4 obl:arg 4:obl:arg
    4 stat sto VERB J3 VerbForm=Fin 0 root 0:root
    5 hic hic DET F1 Case=Nom 4 det 4:det
""")


def mapped(rule, given=THEIRS):
    return next(LabelMapping(rules=rule).apply([given]))


def test_the_suggested_rules_bring_one_treebank_to_the_others_conventions():
    differences = compare([OURS] * 10, [THEIRS] * 20)
    assert {each.rule: each.words for each in differences if each.rule} == {
        "xpos * -> _": 100,
        "feats InflClass -> _": 40,
        "deprel obl:arg -> obl": 20,
        "feats _ -> AdpType=Prep if upos=ADP": 20,
        "upos DET -> NUM if lemma=unus": 20,
        "deprel det -> nummod if lemma=unus": 20,
        "lemma uinea -> vinea if form=vinea": 20,
    }
    assert [each.words for each in differences[:3]] == [100, 40, 20]
    [result] = suggested_mapping(differences).apply([THEIRS])
    assert list(result.rows) == [row._replace(xpos="_") for row in OURS.rows]
    assert json.loads(json.dumps(asdict(differences[1])))["auxiliary"] == {"InflClass=A": 40}


def test_the_direction_of_a_relation_is_compared():
    ours = sentence("1 a a PROPN _ _ 0 root\n2 b b PROPN _ _ 1 flat")
    theirs = sentence("1 a a PROPN _ _ 2 flat\n2 b b PROPN _ _ 0 root")
    [difference] = compare([ours] * 9, [theirs] * 9)
    assert difference.summary.startswith("flat: after its head in the corpus, before its head in")
    assert difference.rule is None


def test_too_little_evidence_shows_no_difference():
    assert compare([], [THEIRS] * 20) == []
    assert [each.rule for each in compare([OURS], [THEIRS] * 20) if each.rule] == ["xpos * -> _"]


def test_a_treebank_hardly_differs_from_itself(data):
    sentences = read_conllu_file(data / "ud-latin/la_llct-ud-dev.conllu")
    assert sum(each.words for each in compare(sentences[::2], sentences[1::2])) < 60


@pytest.mark.parametrize(
    ("rule", "column", "expected"),
    [
        ("upos DET -> PRON if form=HIC,ille", "upos", "ADP DET NOUN VERB PRON"),
        (
            ["upos DET -> ADJ if head_upos=NOUN", "upos DET -> X", "upos ADJ -> X"],
            "upos",
            "ADP ADJ NOUN VERB X",
        ),
        ("deprel obl:* -> iobj", "deps", "3:case 3:det 4:iobj 0:root 4:det"),
        ("deprel * -> dep", "deprel", "dep dep dep root dep"),
        ("feats * -> _ if feats=Case=Abl", "feats", "_ _ _ VerbForm=Fin Case=Nom"),
        (
            [
                "feats InflClass -> Area",
                "feats Case=Nom -> Case=Voc",
                "feats _ -> Case=Acc if upos=ADP,DET",
            ],
            "feats",
            "Case=Acc Area=A|Case=Abl Area=A|Case=Abl VerbForm=Fin Case=Voc",
        ),
    ],
)
def test_a_rule_changes_what_it_names(rule, column, expected):
    assert [getattr(row, column) for row in mapped(rule).rows] == expected.split()


def test_an_enhanced_graph_follows_and_keeps_its_own_edges():
    given = sentence("1 a a X _ _ 0 root 0:root\n2 b b X _ _ 1 obl:arg 1:nsubj|1:obl:arg:in")
    assert mapped("deprel obl:arg -> iobj", given).rows[1].deps == "1:iobj:in|1:nsubj"


def test_a_mapping_is_read_as_people_type_it():
    typed = (
        "\ufeff# for the charters\r\n\r\nTag:\tdet→Pron  if Lemma = Ipse, idem and tag=DET #why\r\n"
        "relation  obl:arg => OBL\r\nfeature InflClass=* --> _"
    )
    mapping = read_mapping(io.BytesIO(typed.encode()), "m.txt")
    assert mapping.rules == (
        "upos DET -> PRON if lemma=ipse,idem and upos=DET",
        "deprel obl:arg -> obl",
        "feats InflClass -> _",
    )
    assert LabelMapping.model_validate_json(mapping.model_dump_json()) == mapping


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("DET PRON", "'DET PRON' is not a rule such as"),
        ("colour a -> b", "a rule cannot change 'colour'. It can change: upos, xpos"),
        ("upos DET -> PRONOUN", "'PRONOUN' is not a UPOS tag"),
        ("deprel dep -> root", "a rule changes no head"),
        ("feats Case=Abl -> abl", "'abl' is not a feature"),
        ("upos DET -> PRON if word=is", "a rule cannot depend on 'word'"),
        ("upos DET -> PRON if ipse", "'ipse' is not a condition"),
    ],
)
def test_a_bad_rule_is_refused_with_line_and_cause(line, message):
    with pytest.raises(InputError, match=f"m.txt:2: {message}"):
        read_mapping(io.BytesIO(f"# rules\n{line}\n".encode()), "m.txt")
