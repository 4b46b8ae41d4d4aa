"""Sentences as a brat collection: documents, and the configuration that goes with them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from emenda_treebank.brat.spelling import (
    ROOT,
    UNLABELLED,
    note_of,
    on_one_line,
    to_type,
)
from emenda_treebank.labels import read_features
from emenda_treebank.sentence import MISSING, Sentence
from emenda_treebank.validation import registered_labels

SENTENCES_A_DOCUMENT = 10
_TOOLS = """[options]
Tokens\ttokenizer:whitespace
Sentences\tsplitter:newline
Validation\tvalidate:none
[search]
[annotators]
[disambiguators]
[normalization]
"""
_SHORTCUTS = "N\tNOUN\nV\tVERB\nA\tADJ\nR\tADV\nP\tADP\nD\tDET\nM\tNUM\nO\tPROPN\nC\tCCONJ\n"
_COLOURS = {
    "#a9ccf2": ("NOUN", "PROPN", "PRON"),
    "#b4e2b0": ("VERB", "AUX"),
    "#fbe09b": ("ADJ", "DET", "NUM"),
    "#f3c2dd": ("ADV", "ADP", "CCONJ", "SCONJ", "PART"),
    "#ff9d8a": (UNLABELLED,),
}


def collection(
    sentences: Sequence[Sentence], *, language: str = "und", examples: Iterable[Sentence] = ()
) -> Iterator[tuple[str, str]]:
    """Each file's name and text.

    brat offers only the labels in its configuration: the language's, the sentences' own, and those
    of the `examples`.
    """
    starts = range(0, len(sentences), SENTENCES_A_DOCUMENT)
    digits = max(3, len(str(len(starts))))
    for number, start in enumerate(starts, 1):
        text, annotations = _document(sentences[start : start + SENTENCES_A_DOCUMENT])
        yield f"doc-{number:0{digits}}.txt", text
        yield f"doc-{number:0{digits}}.ann", annotations
    yield from _configuration(chain(sentences, examples), language)


def _document(sentences: Sequence[Sentence]) -> tuple[str, str]:
    text, lines = "", []
    counts: Counter[str] = Counter()

    def add(kind: str, body: str) -> str:
        counts[kind] += 1
        lines.append(f"{kind}{counts[kind]}\t{body}\n")
        return f"{kind}{counts[kind]}"

    def span(kind: str, form: str, note: str) -> str:
        nonlocal text
        name = add("T", f"{kind} {len(text)} {len(text) + len(form)}\t{form}")
        add("#", f"AnnotatorNotes {name}\t{note}")
        text += f"{form} "
        return name

    for sentence in sentences:
        names = [span(ROOT, ROOT, f"sent_id={on_one_line(sentence.sent_id or '')}")]
        for word in sentence.words:
            names.append(span(to_type(word.upos), on_one_line(word.form), note_of(word)))
            for feature, value in read_features(word.feats).items():
                add("A", f"{to_type(feature)} {names[-1]} {to_type(value)}")
        for word, name in zip(sentence.words, names[1:], strict=True):
            if word.head != MISSING:
                add("R", f"{to_type(word.deprel)} Arg1:{names[int(word.head)]} Arg2:{name}")
        text = f"{text[:-1]}\n"
    return text, "".join(lines)


def _configuration(sentences: Iterable[Sentence], language: str) -> Iterator[tuple[str, str]]:
    tags, relations, registered = registered_labels(language)
    features = defaultdict(set, registered)
    for sentence in sentences:
        for word in sentence.words:
            tags.add(word.upos)
            if word.head != MISSING:
                relations.add(word.deprel)
            for feature, value in read_features(word.feats).items():
                features[feature].add(value)

    def types(labels: Iterable[str]) -> list[str]:
        return sorted({to_type(label) for label in labels})

    annotation = [
        "[entities]",
        ROOT,
        *types([*tags, MISSING]),
        "[relations]",
        *(f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in types(relations)),
        "[events]",
        "[attributes]",
        *(
            f"{to_type(name)}\tArg:<ENTITY>, Value:{'|'.join(types(values))}"
            for name, values in sorted(features.items())
        ),
    ]
    renamed = sorted({*tags, *relations, *features} - {MISSING})
    visual = [
        "[labels]",
        *(f"{to_type(x)} | {x}" for x in renamed if to_type(x) != x and "|" not in x),
        "[drawing]",
        "SPAN_DEFAULT\tfgColor:black, bgColor:#e6e6e6, borderColor:darken",
        "ARC_DEFAULT\tcolor:black, arrowHead:triangle-5",
        *(f"{tag}\tbgColor:{colour}" for colour, group in _COLOURS.items() for tag in group),
    ]
    yield "annotation.conf", "\n".join([*annotation, ""])
    yield "visual.conf", "\n".join([*visual, ""])
    yield "tools.conf", _TOOLS
    yield "kb_shortcuts.conf", _SHORTCUTS
