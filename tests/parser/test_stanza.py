import io
import json
import zipfile

import pytest
import stanza
import torch

from emenda_parser.settings import TrainingSettings
from emenda_parser.stanza_engine.prediction import MAX_PARSED_WHOLE
from emenda_parser.stanza_engine.recipe import command_line, recipe
from emenda_parser.stanza_engine.treebank_files import split_pool
from emenda_parser.training import Treebank, train
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.sentence import Row, Sentence
from emenda_treebank.splitting.splitter import Splitter
from parser.toy_encoder import TOY_STANZA
from parser.toy_language import (
    annotated,
    assert_tree,
    changed,
    clause,
    clauses,
    from_bytes,
    plain,
    sentence,
    split,
    to_bytes,
)


def trained(sentences, options=None, **settings):
    settings = TrainingSettings(**TOY_STANZA | settings)
    return train(sentences, settings, name="toy", device="cpu", **options or {})


def fused(each):
    """`ta` and its noun as one token."""
    rows = list(each.rows)
    if len(rows) == 5:
        rows.insert(1, Row("2-3", rows[1].form + rows[2].form))
    return Sentence([], rows)


@pytest.fixture(scope="module")
def learned():
    steps = {"tokenizer_steps": 60, "tagger_steps": 40, "parser_steps": 40}
    sizes = {"tagger_batch_words": 60, "parser_batch_words": 60}
    lexicon = Lexicon([Entry("sulvit", "listed", "VERB")])
    model = trained(list(map(fused, clauses())), {"lexicon": lexicon}, **steps, **sizes)
    return from_bytes(to_bytes(model))


@pytest.fixture(scope="module")
def unzipped(learned, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stanza")
    zipfile.ZipFile(io.BytesIO(to_bytes(learned))).extractall(folder)
    return folder


def test_it_learns_the_toy_language_from_the_forms_alone(learned):
    text = clauses(8)
    misleading = changed(text, upos="X", lemma="x", head="0")
    for expected, prediction in zip(text, learned.annotate(misleading), strict=True):
        assert [word[3:] for word in prediction.sentence.words] == [w[3:] for w in expected.words]
        assert ((prediction.confidence > 0) & (prediction.confidence <= 1)).all()
    assert learned.manifest.description()["steps"]["depparse"] == 40


def test_plain_stanza_loads_the_unzipped_file_and_agrees(learned, unzipped):
    pipeline = stanza.Pipeline("und", str(unzipped), download_method=None, use_gpu=False)
    text = "bolto tafeskom naskit . gulmo poldit ."
    theirs = [
        [
            (w.text, w.lemma, w.upos, w.xpos, w.feats or "_", str(w.head), w.deprel)
            for w in each.words
        ]
        for each in pipeline(text).sentences
    ]
    assert theirs == [[word[1:8] for word in annotated(learned, s)] for s in split(learned, text)]


def test_it_splits_running_text_and_multiword_tokens(learned, model):
    expected = [fused(clause("bolt", "nask", "fesk")), clause("gulm", "pold")]
    parts = split(learned, "bolto tafeskom naskit . gulmo poldit .")
    assert [each.rows for each in parts] == [each.forms_only().rows for each in expected]
    assert split(learned, " \n") == []
    assert type(model.splitter) is Splitter


def test_the_lexicon_comes_before_the_lemmatizer(learned):
    text, newer = clause("bolt", "sulv"), Lexicon([Entry("sulvit", "newer", "VERB")])
    assert [word.lemma for word in annotated(learned, text)] == ["bolto", "listed", "."]
    assert annotated(learned, text, lexicon=newer)[1].lemma == "newer"


def test_kept_cells_stay_even_if_stanza_could_not_read_them(learned):
    text = sentence("bolto own VERB _ _ _ _", "naskit _ NEW odd Odd _ _", ". _ _ _ _ _ _")
    first, second, _ = words = annotated(learned, text, keep=True)
    assert (first.lemma, first.upos, second[3:6]) == ("own", "VERB", ("NEW", "odd", "Odd"))
    assert_tree(words)


def test_advice_decodes_around_given_cells_and_ranks_values(learned):
    given = sentence("bolto _ _ _ _ 0 _", "naskit _ _ _ _ _ _", ". _ _ _ _ _ dep")
    advice = learned.advise(given)
    assert [word[6:8] for word in advice.sentence.words][::2] == [("0", "root"), ("2", "dep")]
    assert advice.sentence.words[1].head == "1"
    assert [column[0][0] for column in advice.options[0][:5]] == [
        "bolto",
        "NOUN",
        "n",
        "Case=Nom",
        "2",
    ]
    unsure = learned.advise(plain("zz", "qq", "xx")).options
    assert any(len(column) > 1 for word in unsure for column in word)
    assert all(sum(share for _, share in column) <= 1.001 for word in unsure for column in word)


def test_awkward_and_very_long_sentences_get_a_tree(learned):
    long = plain(*["bolto", "naskit"] * (MAX_PARSED_WHOLE // 2 + 5))
    text = [plain("_"), long, plain("a b", "<PAD>", "x" * 300, "שָׁלוֹם")]
    for before, after in zip(text, learned.annotate(text), strict=True):
        assert_tree(after.sentence.words)
        assert [word.form for word in after.sentence.words] == [word.form for word in before.words]
        assert all(all(word) for word in after.sentence.words)


def test_partly_annotated_data_trains_what_it_can_and_a_checkpoint_skips_it():
    text = changed([clause("bolt", "nask"), *changed(clauses(2), head="_")], lemma="_", xpos="_")
    saved, steps = [], []
    model = trained(text, {"on_checkpoint": saved.append, "checkpoint_seconds": 0})
    assert list(model.manifest.processors) == ["pos", "depparse"]
    assert type(model.splitter) is Splitter
    assert [word.lemma for word in annotated(model, text[0])] == ["bolto", "naskit", "."]
    again = trained(text, {"checkpoint": saved[0], "on_progress": lambda n, _: steps.append(n)})
    assert min(steps) == 3
    assert to_bytes(again) == to_bytes(model)


def test_what_stanza_cannot_learn_from_is_refused():
    with pytest.raises(InputError, match="toy: Stanza needs"):
        trained(changed(clauses(), head="_"))
    with pytest.raises(InputError, match="one treebank"):
        trained(clauses(), {"auxiliary": [Treebank("other", "", clauses())]})


@pytest.mark.parametrize(("pool", "sizes"), [(204, (148, 36)), (1804, (1300, 324))])
def test_the_papers_split(pool, sizes):
    split = split_pool(range(pool), TrainingSettings(engine="stanza", preset="paper"))
    assert tuple(map(len, split)) == sizes
    assert len({*split.train, *split.dev}) == sum(sizes)


def test_stanza_reads_the_papers_options():
    from stanza.models import parser

    settings = TrainingSettings(engine="stanza", preset="paper")
    read = parser.parse_args(command_line(recipe("depparse", settings, sentence_length=8)))
    names = "optim", "lr", "beta2", "batch_size", "max_steps_before_stop", "seed", "hidden_dim"
    assert [read[name] for name in names] == ["adam", 3e-3, 0.95, 2500, 5000, 1234, 400]


def repacked(folder, name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path in filter(lambda path: path.is_file(), folder.rglob("*")):
            own = path.relative_to(folder).as_posix()
            archive.writestr(own, data if own == name else path.read_bytes())
    return file.getvalue()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"bert_model": "some/name"}, "needs a transformer"),
        ({"charlm_forward_file": "elsewhere.pt"}, "outside the model"),
        ({"anything": io.StringIO()}, "more than tensors"),
        ({"hidden_dim": 3}, "Stanza cannot load it"),
    ],
)
def test_a_part_that_reaches_outside_or_does_not_fit_is_refused(unzipped, fields, message):
    part, file = torch.load(unzipped / "und/pos/default.pt"), io.BytesIO()
    part["config"] |= fields
    torch.save(part, file)
    with pytest.raises(InputError, match=f"^toy.emenda: the model is damaged: .*{message}"):
        from_bytes(repacked(unzipped, "und/pos/default.pt", file.getvalue()))


def test_a_manifest_cannot_place_files(unzipped):
    manifest = json.loads((unzipped / "manifest.json").read_text()) | {"language": "../up"}
    with pytest.raises(InputError, match="damaged: language"):
        from_bytes(repacked(unzipped, "manifest.json", json.dumps(manifest)))
