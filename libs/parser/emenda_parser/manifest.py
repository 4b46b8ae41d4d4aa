"""Everything in a model but its weights. Reading it needs no torch."""

import json
from typing import IO, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from emenda_parser.archive import MANIFEST, Archive
from emenda_parser.settings import TrainingSettings
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import compose

FORMAT = 3
"""Rises with any change to what a stored model means: its features, rules, weights or fields."""

Cell = Annotated[str, Field(pattern=r"^[^\t\n\r]+$")]
Affix = Annotated[str, Field(pattern=r"^[^\t\n\r]*$")]
Casing = Literal["lower", "keep", "title"]
StoredRule = tuple[Casing, Affix, Affix, Affix, Affix]
FileName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}$")]
Processor = Literal["tokenize", "mwt", "pos", "lemma", "depparse"]
Dependency = Literal["pretrain", "forward_charlm", "backward_charlm"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class TrainingData(_Part):
    """The sentences that a model learned from."""

    name: str
    licence: str
    sha256: str
    sentences: int
    words: int


class Vocabulary(_Part):
    """What each row of the weights stands for. A column that had no values has no labels."""

    features: tuple[str, ...]
    upos: tuple[Cell, ...]
    xpos: tuple[Cell, ...]
    feats: tuple[Cell, ...]
    rules: tuple[StoredRule, ...]
    relations: tuple[Cell, ...]
    xpos_by_upos: tuple[tuple[int, ...], ...]
    """For each UPOS, the numbers of the XPOS seen with it."""
    feats_by_upos: tuple[tuple[int, ...], ...]

    @model_validator(mode="after")
    def _numbers_name_labels(self) -> Self:
        for seen, labels in ((self.xpos_by_upos, self.xpos), (self.feats_by_upos, self.feats)):
            numbers = (number for row in seen for number in row)
            if len(seen) != len(self.upos) or not all(0 <= n < len(labels) for n in numbers):
                raise ValueError("the tags that go together are misnumbered")
        return self


class Manifest(_Part):
    """What the models of every engine have."""

    format: int = FORMAT
    settings: TrainingSettings
    data: TrainingData
    auxiliary: tuple[TrainingData, ...] = ()
    """The other treebanks that the model learned from."""
    bases: tuple[TrainingData, ...] = ()
    """The data of the base model, of that model's base, and so on. Their licences carry over."""
    lexicon: tuple[tuple[str, Cell, Cell], ...]
    """Form, lemma and UPOS."""
    splitter: str = ""
    """The JSON of a `Splitter` that learned from `data`. Without one, text is split by rules."""

    def description(self) -> dict[str, Any]:
        """How the model was trained and on what, without what it learned."""
        return self.model_dump(mode="json", include={"settings", "data", "auxiliary", "bases"})

    def to_bytes(self) -> bytes:
        return self.model_copy(update={"format": FORMAT}).model_dump_json().encode()


class StoredEncoder(_Part):
    """A pretrained encoder, without its weights."""

    config: dict[str, Any]
    tokenizer: str
    """The JSON of Hugging Face's `tokenizers`."""


class NetworkManifest(Manifest):
    """Of a compact or latinpipe model."""

    vocabulary: Vocabulary
    lemmas: tuple[tuple[str, Cell, Cell], ...]
    """Form, UPOS and the lemma that the training data gave them most often."""
    analogy: bool = False
    """Whether lemmas are also chosen by analogy with those and the lexicon's. From format 3."""
    head_temperature: float = Field(default=1, ge=0.1, le=10)
    """What the scores of heads are divided by in prediction. From format 3."""
    encoders: tuple[StoredEncoder, ...] = ()

    @model_validator(mode="after")
    def _encoders_are_those_named(self) -> Self:
        if len(self.encoders) != len(self.settings.encoders):
            raise ValueError("the encoders are not those of the settings")
        return self


class StanzaManifest(Manifest):
    language: FileName
    processors: dict[Processor, dict[Dependency, FileName]]
    """Each of Stanza's processors that the model has, and the files that it needs."""
    steps: dict[Processor, int] = {}
    """The updates that each took; for the lemmatizer, epochs."""
    imported: bool = False
    """Whether it was trained outside Emenda, which then knows neither its settings nor its data."""

    def description(self) -> dict[str, Any]:
        known = {"settings": {"engine": "stanza"}} if self.imported else {"steps": self.steps}
        return super().description() | known


def lexicon_rows(lexicon: Lexicon | None) -> tuple[tuple[str, str, str], ...]:
    """A lexicon as a manifest holds it."""
    rows = ((compose(entry.form), compose(entry.lemma), entry.upos) for entry in lexicon or ())
    return tuple(dict.fromkeys(rows))


def read_manifest(file: IO[bytes], source: str) -> Manifest:
    """Read a model file's manifest and leave its weights alone."""
    return manifest_of(Archive(file, source))


def manifest_of(archive: Archive) -> Manifest:
    text = archive.read(MANIFEST)
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        raise archive.damaged(f"{MANIFEST} is not JSON") from None
    version = fields.get("format") if isinstance(fields, dict) else None
    if type(version) is not int or version < 1:
        raise archive.foreign(f"{MANIFEST} gives no format number")
    if version > FORMAT:
        raise InputError(
            f"{archive.source}: the model has format {version}, and this Emenda reads up to "
            f"format {FORMAT}. Upgrade Emenda."
        )
    settings = fields.get("settings")
    is_stanza = isinstance(settings, dict) and settings.get("engine") == "stanza"
    try:
        return (StanzaManifest if is_stanza else NetworkManifest).model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise archive.damaged(f"{place} in {MANIFEST}: {first['msg']}") from None
