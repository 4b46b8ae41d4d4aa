"""What a corpus declares about its raw text. Marks are literal, so none can be slow to match."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from emenda_treebank.labels import FEATURE, TAG_NAMES

Column = Literal[
    "document",
    "sentence",
    "id",
    "form",
    "lemma",
    "upos",
    "xpos",
    "feats",
    "head",
    "deprel",
    "gloss",
    "misc",
]


def _listed(value: Any) -> Any:
    """`que,ve`, as it is typed on a command line."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


def _pair(mark: str) -> str:
    opening, _, closing = mark.partition("*")
    if mark.count("*") != 1 or not opening.strip() or not closing.strip():
        raise ValueError(f"write {mark!r} with a * between its two marks, such as [*]")
    return mark


def _annotation(value: str) -> str:
    for item in value.replace("|", " ").split():
        if item not in TAG_NAMES and not FEATURE.fullmatch(item):
            raise ValueError(f"{item!r} is neither a UPOS tag nor a feature such as Case=Abl")
    return value


Word = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]+$")]
Words = Annotated[list[Word], BeforeValidator(_listed), Field(max_length=5000)]
_Marks = Annotated[list[Word], BeforeValidator(_listed), Field(max_length=40)]
_Pairs = Annotated[
    list[Annotated[Word, AfterValidator(_pair)]], BeforeValidator(_listed), Field(max_length=10)
]


class SettingsGroup(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, str_strip_whitespace=True
    )


class EditorialSettings(SettingsGroup):
    supplied: _Pairs = Field(
        [], description="Marks around letters that the editor supplied, such as `[*]`."
    )
    expanded: _Pairs = Field(
        [], description="Marks around the expansion of an abbreviation, such as `(*)`."
    )
    added: _Pairs = Field([], description="Marks around a scribe's addition, such as `\\*/`.")
    deleted: _Pairs = Field(
        [], description="Marks around text that is to be left out, such as `[[*]]` or `{*}`."
    )
    gaps: _Marks = Field(
        [], description="What stands for lost text, such as `[...]`. Any number of dots matches."
    )
    folios: _Pairs = Field(
        [], description="Marks around a folio's or page's number, such as `[fol. *]`."
    )
    broken_words: _Marks = Field(
        [], description="What ends a line whose last word goes on in the next, such as `-`."
    )
    line_marks: _Marks = Field(
        [], description="What shows where a line of the manuscript ends, such as a vertical bar."
    )


class TeiSettings(SettingsGroup):
    skip: _Marks = Field(
        [
            *("front", "back", "note", "fw", "figDesc", "desc", "listApp", "listBibl"),
            *("div:apparatus", "div:bibliography", "div:commentary", "div:translation"),
        ],
        description="Elements that are not part of the text, each a name or `name:type`.",
    )
    prefer: _Marks = Field(
        ["expan", "ex", "sic", "orig", "lem"],
        description="The readings to take from `choice` and `app`. Failing these, the first.",
    )
    documents: _Marks = Field(
        [], description="Elements that begin a document, beside `TEI`, such as `div:charter`."
    )


class TableSettings(SettingsGroup):
    columns: dict[Column, Word] = Field(
        {},
        description="The title of each column that has an unusual one, such as "
        "`text.table.columns.form=Spelling`.",
    )
    tags: dict[Word, Annotated[Word, AfterValidator(_annotation)]] = Field(
        {},
        max_length=5000,
        description="The UPOS tag and features that each of the file's own labels stands for, "
        "such as `text.table.tags.ger=VERB VerbForm=Ger`. It serves TEI's `pos` too.",
    )
    misc: _Marks = Field([], description="The titles of further columns to keep in MISC.")
    metadata: _Marks = Field([], description="The titles of columns that describe the document.")


class TextSettings(SettingsGroup):
    format: Literal["auto", "conllu", "text", "tei", "table"] = Field(
        "auto", description="The files' format. By default, their names and beginnings tell."
    )
    layout: Literal["paragraphs", "lines", "running"] = Field(
        "paragraphs",
        description="What a line of plain text is: a paragraph of one or more sentences, exactly "
        "one sentence, or part of running text whose paragraphs end at blank lines.",
    )
    offsets: bool = Field(True, description="Whether MISC gives each token's place in its file.")
    longest_sentence: int = Field(
        300,
        ge=10,
        le=5000,
        description="The number of words past which text with no sentence end is cut.",
    )
    sentence_ends: str = Field(
        "",
        max_length=20,
        description="Characters that end a sentence even before a lower-case word, such as `.;`.",
    )
    abbreviations: Words = Field(
        [], description="Words that keep their full stop and end no sentence, such as `lb.,Cn.`."
    )
    enclitics: Words = Field(
        [], description="Endings that are words of their own, such as `que` in `armaque`."
    )
    whole_words: Words = Field(
        [], description="Words that only seem to have an enclitic, such as `atque,quoque`."
    )
    multiword_tokens: dict[Word, Word] = Field(
        {},
        max_length=5000,
        description="Tokens and their words, such as `text.multiword_tokens.mecum=me cum`.",
    )
    editorial: EditorialSettings = Field(
        EditorialSettings(), description="The transcription's marks. None is assumed."
    )
    tei: TeiSettings = Field(TeiSettings(), description="How TEI XML is read.")
    table: TableSettings = Field(TableSettings(), description="How a word-per-row table is read.")
