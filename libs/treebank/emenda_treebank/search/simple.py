"""Writes the request for a common query."""

import re

from emenda_treebank.errors import InputError
from emenda_treebank.search.scanner import quoted


def simple_request(
    *,
    word: str = "",
    lemma: str = "",
    tag: str = "",
    feature: str = "",
    relation: str = "",
    head: str = "",
    status: str = "",
) -> str:
    """For a word `X` whose head `H` has the lemma `head`. Empty if nothing is asked.

    `|` separates alternatives, and `*` in a word or a lemma stands for any letters. A word is
    found in any case, and a relation with its subtypes.
    """
    asked = [f"form={_spelling(word, any_case=True)}"] if word.strip() else []
    asked += [f"lemma={_spelling(lemma)}"] if lemma.strip() else []
    asked += [f"upos={_values(tag.upper())}"] if tag.strip() else []
    items = re.split(r"[\s,;]+|\|(?=[^\s,;|]+=)", re.sub(r"\s*([=|])\s*", r"\1", feature))
    asked += [_feature(item) for item in items if item]
    clauses = [f"X [{', '.join(asked)}]"]
    arrow = f"-[{_label(relation)}]->" if relation.strip() else "->"
    if head.strip():
        clauses += [f"H [lemma={_spelling(head)}]", f"H {arrow} X"]
    elif relation.strip():
        clauses.append(f"H {arrow} X")
    lines = [f"pattern {{ {'; '.join(clauses)} }}"] if asked or len(clauses) > 1 else []
    return "\n".join(lines + [f"global {{ status = {_values(status)} }}"] * bool(status.strip()))


def _options(text: str) -> list[str]:
    return [each.strip() for each in text.split("|") if each.strip()] or [text.strip()]


def _values(text: str) -> str:
    return "|".join(each if each.isalnum() else quoted(each) for each in _options(text))


def _spelling(text: str, *, any_case: bool = False) -> str:
    if not any_case and "*" not in text:
        return "|".join(map(quoted, _options(text)))
    return f"/{_alternatives(text)}/" + "i" * any_case


def _alternatives(text: str) -> str:
    """As a regular expression."""
    options = (re.escape(each).replace("/", r"\/") for each in _options(text))
    return re.sub(r"(?:\\\*)+", ".*", "|".join(options))


def _feature(item: str) -> str:
    if not (found := re.fullmatch(r"(\w+)(?:\[(\w+)\])?(?:=(.+))?", item)):
        raise InputError(f"{item!r} is not a feature. Write one like Case=Gen.")
    name = found[1] + (f"__{found[2]}" if found[2] else "")
    return f"{name}={_values(found[3])}" if found[3] else name


def _label(relation: str) -> str:
    if ":" not in relation:
        return f"1={_values(relation)}"
    if all(":" in each for each in _options(relation)):
        return _values(relation)
    return f"/({_alternatives(relation)})(:.*)?/"
