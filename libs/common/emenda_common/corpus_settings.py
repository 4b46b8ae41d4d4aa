"""The settings that each corpus chooses for itself."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from emenda_common.validation import validated
from emenda_common.vocabulary import Strategy
from emenda_parser.settings import TrainingSettings
from emenda_treebank.preparation.settings import PreparationSettings
from emenda_treebank.text_settings import TextSettings

_Count = Annotated[int, Field(ge=0, le=1_000_000)]
_Positive = Annotated[int, Field(gt=0, le=1_000_000)]
PAPER_BATCH_SIZE = 200
_PAPER_QUOTAS = (136, 46, 18)


def _listed(value: object) -> object:
    """A list as people type one."""
    if isinstance(value, str):
        return value.strip("[] ").replace(",", " ").split()
    return [value] if isinstance(value, int) else value


_ONE_OR_MORE = BeforeValidator(_listed)


def _like(pattern: str, example: str) -> AfterValidator:
    def check(labels: list[str]) -> list[str]:
        if wrong := [each for each in labels if len(each) > 100 or not re.fullmatch(pattern, each)]:
            raise ValueError(f"{wrong[0]!r} is not written like {example}")
        return labels

    return AfterValidator(check)


_Labels = Annotated[list[str], _ONE_OR_MORE, Field(max_length=5000)]
_Upos = Annotated[_Labels, _like(r"[A-Z]+", "NOUN")]
_Xpos = Annotated[_Labels, _like(r"[^\s\0]+", "NN")]
_Features = Annotated[
    _Labels, _like(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*", "Case=Nom")
]
_Relations = Annotated[_Labels, _like(r"[a-z]+(:[a-z]+)?", "obl or obl:arg")]


class Labels(BaseModel):
    """What the editor offers beside UD's labels and those that the corrections use."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    upos: _Upos = Field([], description="Further tags for the editor to offer.")
    xpos: _Xpos = Field([], description="The corpus's own tags, for the editor to offer.")
    feats: _Features = Field([], description="Further features, such as `Function=Container`.")
    deprel: _Relations = Field([], description="Further relations, such as `obl:arg`.")


class CorpusSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    language: str = Field(
        "und",
        pattern=r"^[A-Za-z]{2,8}([-_][A-Za-z0-9]{1,8})*$",
        description="The language's code, such as `la`.",
    )
    licence: str = Field(
        "", max_length=200, description="The corpus's licence, which its models record."
    )
    preset: Literal["standard", "paper"] = Field(
        "standard",
        description="`paper` makes the defaults those of the paper's batches: the strategy "
        "`stratified`, the quotas `[136, 46, 18]`, and no learning within a batch.",
    )
    strategy: Strategy = Field(
        "active",
        description="How a batch is picked: by `uncertainty`, by `diversity`, by both (`active`), "
        "or at random (`stratified`). A corpus that sets strata or quotas has `stratified` by "
        "default.",
    )
    random_share: float = Field(
        0.1,
        ge=0,
        le=1,
        description="The share of each batch, from 0 to 1, that is drawn at random whatever the "
        "strategy.",
    )
    batch_size: _Positive | None = Field(
        None,
        description="Sentences a round. By default, the sum of the quotas if they are given, and "
        "otherwise 200, after the first batches.",
    )
    first_batches: Annotated[list[_Positive], _ONE_OR_MORE] = Field(
        [25, 50, 100],
        description="The sizes of the first batches, where the corpus starts with no model and "
        "sets neither a batch size nor quotas.",
    )
    batch_words: _Positive | None = Field(
        None,
        description="A ceiling on a batch's words. Every strategy but `stratified` fills it, "
        "unless a batch size is set.",
    )
    strata: Annotated[list[_Positive], _ONE_OR_MORE] = Field(
        [7, 13],
        description="The lengths, in words that are not punctuation, at which the second and "
        "later strata begin.",
    )
    quotas: Annotated[list[_Count], _ONE_OR_MORE] | None = Field(
        None,
        description="Sentences from each stratum, such as the paper's `[136, 46, 18]`, scaled to "
        "the batch size if that is set. By default, the corpus's own distribution.",
    )
    seed: int = Field(1, ge=0, lt=2**31, description="The seed for sampling.")
    keep_annotation: bool = Field(
        True, description="Whether pre-annotation keeps the lemmas and tags that were imported."
    )
    learn_within_batch: bool = Field(
        True,
        description="Whether sentences that nobody has seen yet are pre-annotated again as "
        "corrections come in. Only for a single `compact` network.",
    )
    withhold_gold_words: bool = Field(
        True,
        description="Whether evaluation leaves out the lexicon's entries for forms that stand only "
        "in gold. Turn it off for a lexicon that was made without sight of gold.",
    )
    double_share: float = Field(
        0,
        ge=0,
        le=1,
        description="The share of each batch, from 0 to 1, that two people annotate blind.",
    )
    text: TextSettings = Field(TextSettings(), description="How raw text is read and split.")
    preparation: PreparationSettings = Field(
        PreparationSettings(), description="Rules that are applied to sentences at import."
    )
    labels: Labels = Field(Labels(), description="Labels for the editor, such as `labels.feats`.")
    training: TrainingSettings = Field(
        TrainingSettings(), description="The engine's settings, such as `training.seed`."
    )

    @model_validator(mode="after")
    def _apply_preset(self) -> Self:
        """These values do not count as set, so a corpus stores only what it chose."""
        chosen = self.model_fields_set
        if self.preset == "paper" and "quotas" not in chosen:
            self.__dict__["quotas"] = list(_PAPER_QUOTAS)
        if self.preset == "paper" and "learn_within_batch" not in chosen:
            self.__dict__["learn_within_batch"] = False
        if "strategy" not in chosen and (self.quotas or "strata" in chosen):
            self.__dict__["strategy"] = "stratified"
        return self

    @model_validator(mode="after")
    def _strata_fit_quotas(self) -> Self:
        if self.strata != sorted(set(self.strata)):
            raise ValueError("strata must rise")
        strata = len(self.strata) + 1
        if self.quotas is not None and (len(self.quotas) != strata or not sum(self.quotas)):
            raise ValueError(f"quotas need one number for each of the {strata} strata, not all 0")
        return self

    def size_of_batch(self, number: int, *, started_with_model: bool) -> int:
        if size := self.batch_size or sum(self.quotas or ()):
            return size
        if self.batch_words and self.strategy != "stratified":
            return self.batch_words  # so many that the words decide
        if not started_with_model and number <= len(self.first_batches):
            return self.first_batches[number - 1]
        return PAPER_BATCH_SIZE


def changed(chosen: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Merge changes into the settings that a corpus has chosen. None takes a choice back."""
    merged = _merged(chosen, changes)
    return validated(CorpusSettings, merged).model_dump(mode="json", exclude_unset=True)


def _merged(chosen: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(chosen)
    for name, value in changes.items():
        if value is None:
            merged.pop(name, None)
        elif isinstance(value, dict) and isinstance(inner := merged.get(name, {}), dict):
            merged[name] = _merged(inner, value)
        else:
            merged[name] = value
    return merged
