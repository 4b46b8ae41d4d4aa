"""What can be chosen about a training run."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from emenda_parser.presets import PRESETS

SHAPE = (
    "embedding_width",
    "lstm_width",
    "lstm_layers",
    "head_width",
    "attention_width",
    "encoders",
    "encoder_layers",
    "standardise",
    "gold_upos",
    "word_features",
    "distance_scores",
)
"""The settings that fix what the weights mean. A base model's take the place of those given."""

_NAME = r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]{0,94}[A-Za-z0-9_])?"
_MAX_STEPS = 1_000_000


def is_encoder_name(text: str) -> bool:
    """Whether it is a Hugging Face name or `@NAME`. Neither is ever looked for as a folder."""
    return bool(re.fullmatch(rf"(?:@|{_NAME}/)?{_NAME}", text)) and ".." not in text


def _encoder_name(text: str) -> str:
    if not is_encoder_name(text):
        raise ValueError(
            f"{text!r} names no encoder. Give a Hugging Face name, such as "
            "FacebookAI/xlm-roberta-base, or @NAME for one that was uploaded"
        )
    return text


def split_names(value: Any) -> Any:
    """`a,b` as a list."""
    return [each.strip() for each in value.split(",")] if isinstance(value, str) else value


class _EveryEngine(BaseModel):
    # Only `TrainingSettings` is ever validated, so no command should wait for these to be built.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    engine: Literal["compact", "latinpipe", "stanza"] = Field(
        default="compact", description="The kind of model: `compact`, `latinpipe` or `stanza`."
    )
    preset: str = Field(
        default="",
        description="Replaces the defaults of the other settings. An engine's first is its "
        "default. "
        + " ".join(f"For {name}: `{'`, `'.join(each)}`." for name, each in PRESETS.items()),
    )
    seed: int = Field(
        default=1, ge=0, lt=2**63, description="Fixes the first weights and every random choice."
    )


class _Network(_EveryEngine):
    members: int = Field(
        default=1,
        ge=1,
        le=16,
        description="Networks that are trained apart, and whose probabilities are averaged.",
    )
    epochs: int = Field(
        default=18,
        ge=0,
        le=1000,
        description="Passes over the training data. For latinpipe, the epochs of fine-tuning.",
    )
    learning_rate: float = Field(
        default=8e-3, gt=0, le=0.1, description="The peak rate, reached after a short warm-up."
    )
    embedding_learning_rate: float = Field(
        default=0.02, gt=0, le=1, description="The peak rate for the vectors of word features."
    )
    weight_decay: float = Field(
        default=0.2, ge=0, le=5, description="How strongly the layers' weights are drawn to zero."
    )
    dropout: float = Field(
        default=0.33, ge=0, le=0.9, description="The share of units hidden in training."
    )
    word_dropout: float = Field(
        default=0.25,
        ge=0,
        le=0.9,
        description="The share of words shown in training without the vector of their form.",
    )
    spelling_dropout: float = Field(
        default=0.4, ge=0, le=0.9, description="The share of spelling features hidden in training."
    )
    lexicon_dropout: float = Field(
        default=0.3,
        ge=0,
        le=1,
        description="The share of words shown in training as if the lexicon lacked them.",
    )
    label_smoothing: float = Field(
        default=0.05, ge=0, le=0.5, description="The doubt cast on each tag and relation."
    )
    embedding_width: int = Field(
        default=64, ge=4, le=512, description="The size of a word feature's vector."
    )
    lstm_width: int = Field(
        default=96, ge=4, le=1024, description="The size of each direction of a BiLSTM layer."
    )
    lstm_layers: int = Field(default=2, ge=1, le=6, description="The number of BiLSTM layers.")
    head_width: int = Field(
        default=96, ge=4, le=2048, description="The size of the hidden layer before each output."
    )


class _Compact(_Network):
    min_steps: int = Field(
        default=300,
        ge=1,
        le=1_000_000,
        description="The fewest updates. A small training set gets more passes to reach it.",
    )
    batch_words: int = Field(
        default=256,
        ge=8,
        le=16_384,
        description="Words in a batch, with their padding. Each update learns from two batches.",
    )


class _LatinPipe(_Network):
    encoders: Annotated[
        tuple[Annotated[str, AfterValidator(_encoder_name)], ...],
        Field(max_length=4),
        BeforeValidator(split_names),
    ] = Field(
        default=(),
        description="The pretrained encoders, whose outputs are joined: Hugging Face names, or "
        "`@NAME` for one that was uploaded.",
    )
    encoder_layers: int = Field(
        default=1, ge=1, le=64, description="How many of an encoder's last layers are averaged."
    )
    frozen_epochs: int = Field(
        default=10, ge=0, le=1000, description="Epochs before fine-tuning, with frozen encoders."
    )
    frozen_learning_rate: float = Field(
        default=1e-3, gt=0, le=0.1, description="The rate while the encoders are frozen."
    )
    frozen_decay: bool = Field(
        default=False, description="Whether that rate falls along a cosine, or stays constant."
    )
    warmup_epochs: float = Field(
        default=2.0,
        ge=0,
        le=1000,
        description="Epochs over which the rate of fine-tuning rises: at most half of them.",
    )
    epoch_batches: int = Field(
        default=1000,
        ge=0,
        le=100_000,
        description="Batches in an epoch. With 0, an epoch is one pass over the training data.",
    )
    batch_sentences: int = Field(default=32, ge=1, le=1024, description="Sentences in a batch.")
    attention_width: int = Field(
        default=512, ge=4, le=2048, description="The size of the queries and keys that score heads."
    )
    standardise: bool = Field(
        default=False,
        description="Whether each of the encoders' outputs is centred and scaled, by its mean and "
        "spread in the training data.",
    )
    gold_upos: bool = Field(
        default=False, description="Whether the network reads the UPOS that words already have."
    )
    word_features: bool = Field(
        default=False,
        description="Whether the network also reads compact's forms, spelling and lexicon entries.",
    )
    distance_scores: bool = Field(
        default=False,
        description="Whether heads and relations are also scored by distance, as in compact.",
    )
    dummy_full_stop: bool | None = Field(
        default=None,
        description="Whether a sentence with no final punctuation is read with a full stop. By "
        "default it is, if nine in ten training sentences end in punctuation.",
    )


class _Stanza(_EveryEngine):
    stanza_size: Literal["full", "small"] = Field(
        default="full", description="`full` for Stanza's own layer sizes, or `small`."
    )
    held_out: float = Field(
        default=0.1, ge=0, le=0.5, description="The share of the sentences that is left unused."
    )
    development: float = Field(
        default=0.2,
        gt=0,
        le=0.5,
        description="The share of the rest on which each part's best step is chosen.",
    )
    vector_width: int = Field(
        default=300, ge=4, le=1024, description="The size of the word2vec vectors."
    )
    tokenizer_steps: int = Field(
        default=50_000,
        ge=0,
        le=_MAX_STEPS,
        description="The tokenizer's most updates. With 0, the model has no tokenizer.",
    )
    tagger_steps: int = Field(
        default=50_000, ge=1, le=_MAX_STEPS, description="The tagger's most updates."
    )
    tagger_batch_words: int = Field(
        default=5000, ge=8, le=50_000, description="Words in the tagger's average batch."
    )
    tagger_patience: int = Field(
        default=3000,
        ge=1,
        le=_MAX_STEPS,
        description="The tagger stops when it has twice gone this many updates without a gain.",
    )
    lemmatizer_epochs: int = Field(
        default=120, ge=1, le=1000, description="The lemmatizer's passes over the words."
    )
    parser_steps: int = Field(
        default=50_000, ge=1, le=_MAX_STEPS, description="The parser's most updates."
    )
    parser_batch_words: int = Field(
        default=2500, ge=8, le=50_000, description="Words in the parser's batch."
    )
    parser_patience: int = Field(
        default=5000,
        ge=1,
        le=_MAX_STEPS,
        description="Updates without a gain after which the parser turns to AMSGrad, and after "
        "as many again stops.",
    )


SETTINGS_OF = {
    "compact": tuple(_Compact.model_fields),
    "latinpipe": tuple(_LatinPipe.model_fields),
    "stanza": tuple(_Stanza.model_fields),
}
"""The names of the settings that each engine has."""


class TrainingSettings(_Stanza, _LatinPipe, _Compact):
    """A setting is as chosen, or else as the preset has it, or else the field's default.

    A dump holds the engine's own settings with the preset's values filled in, so it reads back
    the same. Those values do not count as set, so a corpus stores the preset's name alone.
    """

    @model_validator(mode="after")
    def _apply_preset(self) -> Self:
        presets = PRESETS[self.engine]
        preset = self.preset or next(iter(presets))
        if preset not in presets:
            raise ValueError(
                f"{self.engine} has no preset {preset!r}. There are: {', '.join(presets)}"
            )
        for name in sorted(self.model_fields_set - set(SETTINGS_OF[self.engine])):
            if getattr(self, name) != TrainingSettings.model_fields[name].default:
                raise ValueError(f"{self.engine} has no setting {name}. Remove it, as in `{name}=`")
        for name, value in presets[preset].items():
            if name not in self.model_fields_set:
                self.__dict__[name] = value
        self.__dict__["preset"] = preset
        if not self.epochs and not (self.engine == "latinpipe" and self.frozen_epochs):
            raise ValueError("training needs at least one epoch")
        if self.engine == "latinpipe" and not self.encoders:
            raise ValueError("latinpipe needs at least one encoder")
        return self

    @model_serializer(mode="wrap")
    def _own_settings(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = dump(self)
        return {name: fields[name] for name in SETTINGS_OF[self.engine] if name in fields}
