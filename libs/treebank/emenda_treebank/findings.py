"""What is wrong with a sentence that someone is correcting, in plain words."""

import re
from typing import NamedTuple

from emenda_treebank import validation
from emenda_treebank.sentence import MISSING, Row, Sentence
from emenda_treebank.structure import tree_fault

_NAMED = 6


class Finding(NamedTuple):
    word: str
    """The ID of the word where it shows, or empty."""
    column: str
    message: str
    test: str = ""
    """The official validator's name for it."""
    blocks: bool = False
    """Whether the sentence cannot be done while it stands."""


_TAGGED = "{word} is {deprel}, which is for {0}, but it is tagged {upos}."
_UNLIKE = "{word} is {deprel}, which a word tagged {upos} cannot be."
_PLAIN: dict[str, tuple[str, str]] = {
    "unknown-upos": ("upos", "{word} is tagged {upos}, which is not one of UD's 17 tags."),
    "unknown-udeprel": ("deprel", "{deprel} on {word} does not begin with one of UD's relations."),
    "invalid-deprel": ("deprel", "Write the relation of {word} in lower case, as obl or obl:arg."),
    "invalid-feature": ("feats", "Write each feature of {word} as Name=Value, with capitals."),
    "invalid-feature-value": ("feats", "A feature's value on {word} must begin with a capital."),
    "repeated-feature": ("feats", "{word} has a feature twice. Join its values: Case=Acc,Nom."),
    "unsorted-features": ("feats", "The features of {word} are not in alphabetical order."),
    "unsorted-feature-values": ("feats", "A feature of {word} has its values out of order."),
    "0-is-not-root": ("deprel", "{word} has no word above it, so its relation must be root."),
    "root-is-not-0": ("deprel", "{word} depends on {head}, so its relation cannot be root."),
    "rel-upos-det": ("deprel", _TAGGED.replace("{0}", "determiners and pronouns")),
    "rel-upos-nummod": ("deprel", _TAGGED.replace("{0}", "numerals")),
    "rel-upos-advmod": ("deprel", _TAGGED.replace("{0}", "adverbs")),
    "rel-upos-expl": ("deprel", _TAGGED.replace("{0}", "pronouns")),
    "rel-upos-aux": ("deprel", _TAGGED.replace("{0}", "auxiliaries")),
    "rel-upos-cop": ("deprel", _TAGGED.replace("{0}", "auxiliaries and pronouns")),
    "rel-upos-punct": ("deprel", _TAGGED.replace("{0}", "punctuation")),
    "rel-upos-case": ("deprel", _UNLIKE),
    "rel-upos-mark": ("deprel", _UNLIKE),
    "rel-upos-cc": ("deprel", _UNLIKE),
    "rel-upos-fixed": ("deprel", _UNLIKE),
    "upos-rel-punct": ("deprel", "{word} is punctuation, so its relation must be punct."),
    "too-many-subjects": ("deprel", "{word} has more than one subject."),
    "too-many-objects": ("deprel", "{word} has more than one direct object."),
    "obl-should-be-nmod": ("deprel", "{word} depends on the nominal {head}: nmod, not obl."),
    "orphan-parent": ("head", "{word} is an orphan, whose head should be a conjunct."),
    "right-to-left-": ("head", "{word} is {deprel}, so its head must come before it."),
    "leaf-": ("head", "{head} should not have {word} below it as {deprel}: try its head instead."),
    "punct-is-nonproj": ("head", "The arc to the punctuation {word} crosses another arc."),
    "punct-causes-nonproj": ("head", "The arc to the punctuation {word} makes other arcs cross."),
    "goeswith-": ("deprel", "{word} is part of a broken word (goeswith): {message}"),
    "missing-spaceafter": ("misc", "No space follows {word} in the text: add SpaceAfter=No."),
    "text-form-mismatch": ("", "The text and the words differ at {word}."),
    "text-extra-chars": ("", "The text goes on after the last word."),
    "unconnected-egraph": ("deps", "Some words cannot be reached in the enhanced graph."),
}
_NODE = re.compile(r"\[?Line \d+[^\]]*\]?:? ")


def blockers(sentence: Sentence) -> list[Finding]:
    """What keeps a sentence from being one whole tree."""
    found = []
    if fault := tree_fault(sentence):
        word = fault[0]
        roots = [each for each in sentence.words if each.head == "0"]
        message = (
            f"{_names(roots)} are all marked as the root. A sentence has only one."
            if len(roots) > 1
            else f"The heads go round in a circle: {_names(_cycle(sentence, word))}."
        )
        message = message.replace("are all", "are both") if len(roots) == 2 else message
        found.append(Finding(word.id, "head", message, blocks=True))
    for column, name in (("head", "head"), ("deprel", "relation")):
        lacking = [
            word
            for word in sentence.words
            if getattr(word, column) == MISSING and (column == "head" or word.head != MISSING)
        ]
        if lacking:
            message = f"{_names(lacking)} {'has' if len(lacking) == 1 else 'have'} no {name} yet."
            found.append(Finding(lacking[0].id, column, message, blocks=True))
    return found


def check(sentence: Sentence) -> list[Finding]:
    """The blockers, and then what the official validator finds."""
    found = blockers(sentence)
    lines = [*[None] * len(sentence.comments), *sentence.rows, None]
    untagged = [word for word in sentence.words if word.upos == MISSING]
    if untagged and not found:
        found.append(Finding(untagged[0].id, "upos", f"No tag yet: {_names(untagged)}."))
    for line, test, message in validation.findings(_readable(sentence) if found else sentence):
        row = lines[line]
        column, plain = next(
            (said for name, said in _PLAIN.items() if test == name or _begins(test, name)),
            ("", "{message}"),
        )
        # Beyond the form of its cells, the validator has only seen the stand-ins of `_readable`.
        if found and found[0].test == "" and not test.startswith(_ABOUT_ONE_CELL):
            continue
        word = row or Row("", "")
        heads = [each for each in sentence.words if each.id == word.head]
        said = plain.format(
            **word._asdict() | {"head": _names(heads)},
            word=_names([word]) if row else "A word",
            message=_NODE.sub("", message),
        )
        found.append(Finding(word.id if word.id.isdigit() else "", column, said, test))
    return list(dict.fromkeys(found))


_ABOUT_ONE_CELL = ("unknown-upos", "unknown-udeprel", "invalid-", "repeated-", "unsorted-feature")


def _begins(test: str, name: str) -> bool:
    return name.endswith("-") and test.startswith(name)


def _readable(sentence: Sentence) -> Sentence:
    """With stand-ins for the tree and for missing labels, at which the validator would stop."""
    return sentence.with_words(
        word._replace(
            upos="X" if word.upos == MISSING else word.upos,
            head=str(int(word.id) - 1),
            deprel="dep" if word.deprel == MISSING else word.deprel,
            deps=MISSING,
        )
        for word in sentence.words
    )


def _cycle(sentence: Sentence, start: Row) -> list[Row]:
    words, cycle = sentence.words, [start]
    while (word := words[int(cycle[-1].head) - 1]) is not start:
        cycle.append(word)
    return cycle


def _names(words: list[Row]) -> str:
    # Isolated, so that a word in a right-to-left script leaves the message in order.
    names = [f"“\u2068{word.form}\u2069”" for word in words[:_NAMED]]
    if len(words) > _NAMED:
        names.append(f"{len(words) - _NAMED} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
