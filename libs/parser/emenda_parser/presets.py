"""Named sets of settings. What a preset leaves out keeps the field's own default."""

from typing import Any

_LABERTA = "bowphs/LaBerta"
_PHILBERTA = "bowphs/PhilBerta"
_XLM_R_LARGE = "FacebookAI/xlm-roberta-large"

# Straka, Straková and Gamba (2024), section 4. The paper does not give the last three.
_LATINPIPE: dict[str, Any] = {
    "encoders": (_XLM_R_LARGE, _LABERTA, _PHILBERTA),
    "epochs": 30,
    "learning_rate": 2e-5,
    "lstm_width": 256,
    "head_width": 2048,
    "weight_decay": 0.0,
    "dropout": 0.5,
    "label_smoothing": 0.03,
}

PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "compact": {"standard": {}, "best": {"members": 5, "lstm_layers": 3, "epochs": 30}},
    "latinpipe": {
        # For a CPU. Chosen on a held-out tenth of the Perseus training file.
        "frozen": _LATINPIPE
        | {
            "encoders": ("FacebookAI/xlm-roberta-base",),
            "encoder_layers": 8,
            "standardise": True,
            "word_features": True,
            "distance_scores": True,
            "head_width": 512,
            "attention_width": 256,
            "frozen_epochs": 30,
            "frozen_learning_rate": 2e-3,
            "frozen_decay": True,
            "epochs": 0,
            "epoch_batches": 0,
            "batch_sentences": 16,
        },
        "laberta": _LATINPIPE | {"encoders": (_LABERTA,)},
        "philberta": _LATINPIPE | {"encoders": (_PHILBERTA,)},
        "laberta-philberta": _LATINPIPE | {"encoders": (_LABERTA, _PHILBERTA)},
        "xlm-r-large": _LATINPIPE | {"encoders": (_XLM_R_LARGE,)},
        "paper": _LATINPIPE,
        "evalatin": _LATINPIPE | {"gold_upos": True, "members": 7},
    },
    "stanza": {
        "short": {
            "seed": 1234,
            "stanza_size": "small",
            "held_out": 0.0,
            "development": 0.1,
            "vector_width": 100,
            "tokenizer_steps": 400,
            "tagger_steps": 1000,
            "tagger_batch_words": 400,
            "lemmatizer_epochs": 5,
            "parser_steps": 2000,
            "parser_batch_words": 400,
        },
        "paper": {"seed": 1234},
    },
}
"""By engine. An engine's first preset is its default."""
