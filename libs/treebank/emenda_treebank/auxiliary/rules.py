"""One rule of a mapping, as a person types it: `upos DET -> PRON if lemma=ipse,idem`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from emenda_treebank.labels import FEATURE, FEATURE_NAME, TAG_NAMES, by_name, plain
from emenda_treebank.sentence import MISSING, compose, fold

ANY = "*"

_COLUMNS = by_name(
    {
        "upos": ["tag", "pos"],
        "xpos": [],
        "feats": ["feat", "feature", "features"],
        "deprel": ["relation"],
        "lemma": [],
    }
)
_CONDITIONS = _COLUMNS | by_name({"form": [], "head_upos": []})
_RULE = re.compile(
    r"([^\s:]+):? (\S+?) ?(?:-+>|[–—=]>|→) ?(\S+)(?: (?:if|when) (.+))?", re.IGNORECASE
)
_RELATION = re.compile(r"[a-z]+(?::[a-z]+)?")
_LONGEST = 5000


@dataclass(frozen=True)
class Rule:
    column: str
    old: str
    new: str
    conditions: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each names something about the word, and the values of which it must have one."""

    def __str__(self) -> str:
        conditions = " and ".join(f"{name}={','.join(values)}" for name, values in self.conditions)
        return f"{self.column} {self.old} -> {self.new}" + f" if {conditions}" * bool(conditions)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `ValueError` with the cause."""
        if len(text) > _LONGEST:
            raise ValueError(f"a rule is over {_LONGEST:,} characters long")
        tidy = re.sub(r" ?=(?!>) ?", "=", " ".join(compose(text).split()))
        if not (match := _RULE.fullmatch(tidy)):
            raise ValueError(
                f"{text.strip()!r} is not a rule such as `deprel obl:arg -> obl` "
                "or `upos DET -> PRON if lemma=ipse,idem`"
            )
        column = _named(match[1], _COLUMNS, "change")
        old, new = _spelt(column, match[2]), _spelt(column, match[3])
        _check(column, old, new)
        parts = re.split(r",? (?:and )?(?=[^\s=]+=)", match[4], flags=re.I) if match[4] else []
        return cls(column, old, new, tuple(map(_condition, parts)))

    def holds(self, facts: Mapping[str, set[str]]) -> bool:
        return all(not facts[name].isdisjoint(values) for name, values in self.conditions)

    def matches(self, value: str) -> bool:
        """`obl:*` stands for every subtype of `obl`, and a feature's name for all its values."""
        if self.old == ANY or self.old == value:
            return value != MISSING or self.old == MISSING
        if self.column == "deprel" and self.old.endswith(":*"):
            return value.startswith(self.old[:-1])
        return self.column == "feats" and self.old == value.partition("=")[0]


def _named(name: str, names: Mapping[str, str], verb: str) -> str:
    if plain(name) not in names:
        valid = ", ".join(dict.fromkeys(names.values()))
        raise ValueError(f"a rule cannot {verb} {name!r}. It can {verb}: {valid}")
    return names[plain(name)]


def _spelt(column: str, value: str) -> str:
    if column in ("upos", "head_upos"):
        return value.upper()
    if column == "feats":
        return value.removesuffix(f"={ANY}")
    return value.lower() if column == "deprel" else value


def _condition(text: str) -> tuple[str, tuple[str, ...]]:
    written, _, listed = text.partition("=")
    if not listed:
        raise ValueError(f"{text!r} is not a condition such as `lemma=ipse,idem`")
    name = _named(written, _CONDITIONS, "depend on")
    values = [_spelt(name, value.strip()) for value in listed.split(",") if value.strip()] or [","]
    for value in values:
        if name in ("upos", "head_upos"):
            _check_tag(value)
        elif name == "feats" and not FEATURE.fullmatch(value):
            raise ValueError(f"{value!r} is not a feature such as Case=Abl")
    return name, tuple(map(fold, values) if name in ("form", "lemma") else values)


def _check_tag(tag: str) -> None:
    if tag not in TAG_NAMES:
        raise ValueError(f"{tag!r} is not a UPOS tag. There are: {', '.join(TAG_NAMES)}")


def _check(column: str, old: str, new: str) -> None:
    if new == ANY:
        raise ValueError(f"{ANY} can only stand before the arrow")
    if column == "upos":
        _check_tag(new)
    elif column == "deprel":
        if not _RELATION.fullmatch(new):
            raise ValueError(f"{new!r} is not a relation such as obl or obl:arg")
        if "root" in (old, new):
            raise ValueError("a rule changes no head, so it cannot make or unmake a root")
    elif column == "feats":
        old_name, new_name = (re.fullmatch(FEATURE_NAME, each) for each in (old, new))
        if not (old_name or old in (ANY, MISSING) or "=" in old[1:-1]):
            raise ValueError(f"{old!r} is not a feature such as Case or Case=Abl")
        if not (FEATURE.fullmatch(new) or new == MISSING or (old_name and new_name)):
            raise ValueError(f"{new!r} is not a feature such as Case=Abl, or _ to remove one")
