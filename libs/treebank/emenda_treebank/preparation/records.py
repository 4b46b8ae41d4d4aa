"""The MISC item that holds what a rule replaced, such as `Prepared=lemma:_;upos:_`."""

import re
from urllib.parse import quote, unquote

from emenda_treebank.sentence import MISSING, Row, Sentence
from emenda_treebank.tokens import with_misc

RECORD = "Prepared="
_CELL = r"(?:lemma|upos|feats):(?:(?!%0[09AaDd])[^;])+"  # never what would break a line
_ITEM = re.compile(rf"{RECORD}({_CELL}(?:;{_CELL})*)")
_ESCAPED = re.compile(r"[%|;=\s]")


def with_cells(word: Row, cells: dict[str, str]) -> Row:
    """Set cells, and record the values that they had."""
    old = {column: value for column in cells if (value := getattr(word, column)) != cells[column]}
    if not old:
        return word
    record = ";".join(
        f"{column}:{_ESCAPED.sub(lambda found: quote(found[0]), value)}"
        for column, value in old.items()
    )
    return with_misc(word._replace(**cells), RECORD + record)


def replaced(word: Row) -> dict[str, str]:
    """What the cells that a rule set were before. Empty if no rule touched the word."""
    for item in word.misc.split("|") if RECORD in word.misc else ():
        if match := _ITEM.fullmatch(item):
            return dict(unquote(cell).split(":", 1) for cell in match[1].split(";"))
    return {}


def without_record(word: Row) -> Row:
    if not replaced(word):
        return word
    items = [item for item in word.misc.split("|") if not _ITEM.fullmatch(item)]
    return word._replace(misc="|".join(items) or MISSING)


def without_records(sentence: Sentence) -> Sentence:
    return sentence.with_words(map(without_record, sentence.words))


def undone(sentence: Sentence) -> Sentence:
    """The sentence as it was before any rule."""
    return sentence.with_words(
        without_record(word)._replace(**old) if (old := replaced(word)) else word
        for word in sentence.words
    )


def reinstated(annotated: Sentence, prepared: Sentence) -> Sentence:
    """Put what the rules gave a sentence back into a model's annotation of it."""
    if [word.form for word in annotated.words] != [word.form for word in prepared.words]:
        return annotated
    return annotated.with_words(
        word._replace(**{column: getattr(source, column) for column in replaced(source)})
        for word, source in zip(annotated.words, prepared.words, strict=True)
    )
