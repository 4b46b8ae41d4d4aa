"""The universal tags, the names that people give them, and how features are written."""

import re
import unicodedata
from collections.abc import Mapping

from emenda_treebank.sentence import MISSING

TAG_NAMES = {
    "ADJ": ["adjective"],
    "ADP": ["adposition", "preposition", "postposition"],
    "ADV": ["adverb"],
    "AUX": ["auxiliary", "auxiliary verb"],
    "CCONJ": ["coordinating conjunction"],
    "DET": ["determiner", "article"],
    "INTJ": ["interjection"],
    "NOUN": ["common noun"],
    "NUM": ["numeral", "number"],
    "PART": ["particle"],
    "PRON": ["pronoun"],
    "PROPN": ["proper noun", "proper name"],
    "PUNCT": ["punctuation"],
    "SCONJ": ["subordinating conjunction"],
    "SYM": ["symbol"],
    "VERB": ["gerund", "participle"],
    "X": ["other"],
}
FEATURE_NAME = r"[A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?"
FEATURE = re.compile(rf"{FEATURE_NAME}=[A-Z0-9][A-Za-z0-9]*(?:,[A-Z0-9][A-Za-z0-9]*)*")


def plain(name: str) -> str:
    """The spelling by which a typed name is compared: no case, and spaces between its words."""
    return " ".join(re.split(r"[\s_.-]+", unicodedata.normalize("NFKC", name).lower())).strip()


def by_name(names: Mapping[str, list[str]]) -> dict[str, str]:
    """Each key under its own plain spelling and under its other names."""
    return {name: key for key, others in names.items() for name in (plain(key), *others)}


TAGS = by_name(TAG_NAMES)


def read_features(feats: str) -> dict[str, str]:
    pairs = (item.partition("=") for item in feats.split("|"))
    return {name: value for name, _, value in pairs if name and value}


def write_features(features: Mapping[str, str]) -> str:
    """In the order that UD asks for."""
    items = (f"{name}={value}" for name, value in features.items())
    return "|".join(sorted(items, key=str.lower)) or MISSING
