"""A tiny Hugging Face encoder with random weights, and toy settings for each engine."""

import shutil
import string

TOY_STANZA = {
    "engine": "stanza",
    "vector_width": 8,
    "tokenizer_steps": 0,
    "tagger_steps": 2,
    "lemmatizer_epochs": 1,
    "parser_steps": 2,
}
TOY_LATINPIPE = {
    "engine": "latinpipe",
    "preset": "paper",
    "encoders": ["@toy"],
    "epoch_batches": 0,
    "frozen_epochs": 2,
    "frozen_learning_rate": 0.02,
    "epochs": 0,
    "batch_sentences": 16,
    "lstm_width": 16,
    "head_width": 48,
    "attention_width": 16,
    "dropout": 0.1,
}
WINDOW = 24


def write_encoder(folder, *, width=32, seed=0):
    """A BERT whose subwords are letters and the toy language's endings."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    letters = [*string.ascii_lowercase, "é", ".", "?"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ta", "##om", "##it", *letters]
    pieces += [f"##{letter}" for letter in letters]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=width,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=WINDOW + 3,
    )
    torch.manual_seed(seed)
    BertForMaskedLM(config).save_pretrained(folder)
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


def zipped(folder, stem):
    return shutil.make_archive(str(stem), "zip", folder.parent, folder.name)
