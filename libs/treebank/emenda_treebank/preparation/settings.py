"""The rules that a corpus chooses."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from emenda_treebank.labels import FEATURE
from emenda_treebank.preparation.numerals import read_numeral
from emenda_treebank.text_settings import SettingsGroup, Word, Words


def _features(text: str) -> str:
    items = text.replace("|", " ").split()
    if wrong := [item for item in items if not FEATURE.fullmatch(item)]:
        raise ValueError(f"{wrong[0]!r} is not a feature such as NumForm=Roman")
    return "|".join(items)


def _numerals(forms: list[str]) -> list[str]:
    if wrong := [form for form in forms if read_numeral(form) is None]:
        raise ValueError(f"{wrong[0]!r} cannot be read as a Roman numeral")
    return forms


class PreparationSettings(SettingsGroup):
    roman_numerals: bool = Field(
        False,
        description="Whether Roman numerals, such as `iiij` or `.xii.`, get a regular lemma, the "
        "tag NUM and features.",
    )
    numeral_lemma: Literal["lower", "upper", "digits"] = Field(
        "lower", description="Whether the lemma of `iiij` is `iv`, `IV` or `4`."
    )
    numeral_features: Annotated[str, Field(max_length=200), AfterValidator(_features)] = Field(
        "NumForm=Roman|NumType=Card", description="The features that a numeral gets."
    )
    numerals: Annotated[Words, AfterValidator(_numerals)] = Field(
        [],
        description="Forms that could be words, but are numerals in this corpus, such as "
        "`i,v,vi,x`. A preview lists the doubtful ones.",
    )
    not_numerals: Words = Field(
        [], description="Forms that are never numerals in this corpus, such as `ii,.i.`."
    )
    lemmas: dict[Word, Word] = Field(
        {},
        max_length=5000,
        description="The regular lemma for a lemma, or for a form that has none, such as "
        "`preparation.lemmas.condam=quondam`.",
    )
