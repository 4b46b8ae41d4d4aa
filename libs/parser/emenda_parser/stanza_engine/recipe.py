"""The options for Stanza's trainers. Those whose default has moved since 1.2.1 are set back."""

from emenda_parser.manifest import Processor
from emenda_parser.settings import TrainingSettings

Options = dict[str, object]
"""True stands for an option that takes no value."""

_TAGGER_AND_PARSER: Options = {
    "optim": "adam",
    "lr": 3e-3,
    "beta2": 0.95,
    "second_optim": "amsgrad",
    "second_lr": 3e-3,
    "word_cutoff": 7,
    "drop_initial_punct_prob": 0,
}
_LATER_TOKENIZER_NOISE = (
    "feat_dropout",
    "feat_unit_dropout",
    "last_char_drop_prob",
    "last_char_move_prob",
    "punct_move_back_prob",
    "split_mwt_prob",
    "comma_typo_prob",
    "comma_glue_prob",
    "drop_initial_punct_prob",
    "augment_final_punct_prob",
    "augment_mid_punct_prob",
)
_AS_IN_1_2_1: dict[Processor, Options] = {
    # `all_caps` is gone. It looked at one character, so it was `capitalized` over again.
    "tokenize": {"feat_funcs": "space_before,capitalized,capitalized,numeric"}
    | dict.fromkeys(_LATER_TOKENIZER_NOISE, 0),
    "mwt": {"augment_apos": 0, "non_mwt_replacement": 0, "no_force_exact_pieces": True},
    "pos": _TAGGER_AND_PARSER | {"augment_nopunct": 0.1},
    "lemma": {},
    "depparse": _TAGGER_AND_PARSER
    | {"weight_decay": 0, "no_plateau": True, "second_warmup_steps": 0},
}

_SMALL_WORDS: Options = {
    "char_emb_dim": 32,
    "char_hidden_dim": 96,
    "transformed_dim": 64,
    "word_emb_dim": 48,
    "tag_emb_dim": 24,
    "hidden_dim": 100,
    "num_layers": 2,
    "word_cutoff": 2,
    "dropout": 0.33,
    "word_dropout": 0.2,
}
_SMALL: dict[Processor, Options] = {
    "tokenize": {"hidden_dim": 32, "lr0": 5e-3},
    "mwt": {},
    "pos": _SMALL_WORDS | {"deep_biaff_hidden_dim": 96, "composite_deep_biaff_hidden_dim": 32},
    "lemma": {"hidden_dim": 100, "lr": 3e-3},
    "depparse": _SMALL_WORDS | {"deep_biaff_hidden_dim": 64},
}


def most_steps(processor: Processor, settings: TrainingSettings) -> int:
    """Updates for the tokenizer, tagger and parser, and epochs for the other two."""
    return {
        "tokenize": settings.tokenizer_steps,
        "mwt": 30,
        "pos": settings.tagger_steps,
        "lemma": settings.lemmatizer_epochs,
        "depparse": settings.parser_steps,
    }[processor]


def recipe(processor: Processor, settings: TrainingSettings, *, sentence_length: float) -> Options:
    steps = most_steps(processor, settings)
    chosen: dict[Processor, Options] = {
        "tokenize": {"steps": steps, "eval_steps": min(steps, 200), "report_steps": 1},
        "mwt": {"num_epoch": steps},
        "lemma": {"num_epoch": steps, "skip_blank_lemmas": True},
        "pos": {
            # The tagger once counted its batch in words, and now counts it in sentences.
            "batch_size": max(1, round(settings.tagger_batch_words / sentence_length)),
            "max_steps_before_stop": settings.tagger_patience,
        },
        "depparse": {
            "batch_size": settings.parser_batch_words,
            "max_steps_before_stop": settings.parser_patience,
            "second_optim_start_step": steps + 1,
        },
    }
    options = _AS_IN_1_2_1[processor] | chosen[processor] | {"seed": settings.seed % 2**32}
    if processor in ("pos", "depparse"):
        # Patience must not run out before a best step has been saved to go back to.
        patience = settings.tagger_patience if processor == "pos" else settings.parser_patience
        options |= {"max_steps": steps, "eval_interval": min(steps, patience, 100), "log_step": 1}
    return options | (_SMALL[processor] if settings.stanza_size == "small" else {})


def command_line(options: Options) -> list[str]:
    return [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()
    ]
