"""An invented language, regular enough for a toy model to learn, and ways to train on it."""

import io
from random import Random

from emenda_parser.model import Model
from emenda_parser.settings import TrainingSettings
from emenda_parser.training import train
from emenda_treebank.any_file import read_any
from emenda_treebank.errors import Notes
from emenda_treebank.sentence import Row, Sentence
from emenda_treebank.text_settings import TextSettings

NOUNS = ["bolt", "crand", "dérv", "fesk", "gulm", "harp", "jinn", "kest", "lorm", "mund"]
VERBS = ["nask", "pold", "quir", "rond", "sulv"]
SMALL = {"embedding_width": 16, "lstm_width": 16, "head_width": 24, "batch_words": 64}


def sentence(*words):
    """Each word is its cells from FORM on, with spaces between them."""
    return Sentence([], [Row(str(n), *word.split(" ")) for n, word in enumerate(words, 1)])


def plain(*forms):
    return Sentence([], [Row(str(n), form) for n, form in enumerate(forms, 1)])


def clause(subject, verb, thing=None):
    """A subject in -o, perhaps an object in -om after `ta`, and a verb in -it."""
    head = 4 if thing else 2
    words = [f"{subject}o {subject}o NOUN n Case=Nom {head} nsubj"]
    if thing:
        words += ["ta ta DET d _ 3 det", f"{thing}om {thing}o NOUN n Case=Acc {head} obj"]
    words += [f"{verb}it {verb}ere VERB v Tense=Pres 0 root", f". . PUNCT u _ {head} punct"]
    return sentence(*words)


def clauses(count=60):
    rng = Random(0)
    return [
        clause(rng.choice(NOUNS), rng.choice(VERBS), rng.choice([None, *NOUNS[:3], *NOUNS]))
        for _ in range(count)
    ]


def changed(sentences, **cells):
    return [each.with_words(word._replace(**cells) for word in each.words) for each in sentences]


def trained(sentences, steps=20, settings=None, **options):
    settings = TrainingSettings(**{**SMALL, "epochs": 1, "min_steps": steps, **(settings or {})})
    return train(sentences, settings, **{"name": "toy", "device": "cpu", **options})


def annotated(model, text, **options):
    [prediction] = model.annotate([text], **options)
    return prediction.sentence.words


def to_bytes(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def from_bytes(data):
    return Model.load(io.BytesIO(data), "toy.emenda", device="cpu")


def is_tree(heads):
    """Whether CoNLL-U heads make a tree with one root."""
    children = {}
    for word, head in enumerate(heads, 1):
        children.setdefault(head, []).append(word)
    reached = [0]
    for word in reached:
        reached += children.get(word, [])
    return heads.count(0) == 1 and len(reached) == len(heads) + 1


def assert_tree(words):
    assert is_tree([int(word.head) for word in words])
    assert all((word.head == "0") == (word.deprel == "root") for word in words)


def split(model, text):
    """As `emenda parse` splits plain text."""
    settings = TextSettings(offsets=False)
    file = io.BytesIO(text.encode())
    return list(read_any(file, "text.txt", Notes(), settings=settings, splitter=model.splitter))
