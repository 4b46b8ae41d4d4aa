"""The official validator's findings, as warnings."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from udtools import Validator
from udtools.state import State

from emenda_treebank.errors import Notes
from emenda_treebank.sentence import Sentence

CHECKED_SENTENCES = 500
"""The validator needs milliseconds a sentence, so it sees only the start of a long file."""

_lock = threading.Lock()  # the validator keeps state in its classes


class Finding(NamedTuple):
    level: int
    line: int
    """Within the sentence, from 0."""
    test: str
    message: str


@lru_cache(8)
def _validator(level: int = 3, language: str = "ud") -> Validator:
    return Validator(lang=language, level=level, output=None)


def findings(sentence: Sentence) -> list[tuple[int, str, str]]:
    """Each finding's line within the sentence, from 0, its test's name and its message."""
    # Levels above 3 are about one language's registered labels, which a new corpus may extend.
    return [each[1:] for each in findings_up_to(3, sentence)]


def findings_up_to(level: int, sentence: Sentence, language: str = "ud") -> list[Finding]:
    lines = sentence.to_conllu()[:-1].split("\n")
    state = State()
    state.current_line = len(lines)
    with _lock:
        try:
            _validator(level, language).validate_sentence(lines, state)
        except Exception:  # it assumes that whatever passed its earlier tests is well formed
            return [Finding(level, 0, "unreadable", "The validator cannot read this sentence.")]
    return [
        Finding(each.level, min(max(each.lineno, 1), len(lines)) - 1, each.testid, each.message)
        for each in state.error_tracker
        if each.is_error()
    ]


def warn(sentences: Sequence[Sentence], source: str, notes: Notes) -> None:
    """Note each kind of finding once, in the words of its first case."""
    first: dict[str, str] = {}
    for sentence in sentences[:CHECKED_SENTENCES]:
        if sentence.has_tree:
            for offset, test, message in findings(sentence):
                finding = first.setdefault(test, f"validator [{test}]: {message[:200]}")
                # In brat's files, only the line where a sentence begins is known.
                notes.add(source, sentence.line + offset * (not source.endswith(".ann")), finding)
    if len(sentences) > CHECKED_SENTENCES:
        line = sentences[CHECKED_SENTENCES].line
        notes.add(source, line, "the validator stopped here; `udvalidate` checks a whole file")


def is_registered(language: str) -> bool:
    """Whether UD has labels for a language, which the levels above 3 need."""
    with _lock:
        return bool(_validator().data.get_feats_for_language(language))


def registered_labels(language: str) -> tuple[set[str], set[str], dict[str, set[str]]]:
    """The tags, relations and feature values that UD permits in a language, as far as it knows."""
    with _lock:
        data = _validator().data
        relations = {*data.udeprel, *data.get_deprel_for_language(language)}
        features = {
            name: {*entry["uvalues"], *entry["lvalues"]}
            for name, entry in data.get_feats_for_language(language).items()
            if entry["permitted"]
        }
        if not features:  # UD does not know the language
            features = {
                name: {*entry["uvalues"], *entry["unused_uvalues"]}
                for name, entry in data.get_feats_for_language("en").items()
                if entry["type"] == "universal"
            }
        return set(data.upos), relations, {name: each for name, each in features.items() if each}
