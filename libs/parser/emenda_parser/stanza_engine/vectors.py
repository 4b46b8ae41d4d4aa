"""Word vectors from a corpus's own text."""

from collections.abc import Sequence
from pathlib import Path

import torch
from gensim.models import Word2Vec
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

from emenda_parser.settings import TrainingSettings
from emenda_treebank.sentence import Sentence, fold

_WORDS_TO_READ = 1_000_000
_EPOCHS = range(5, 51)


def write_vectors(sentences: Sequence[Sentence], settings: TrainingSettings, path: Path) -> None:
    """Train skip-gram vectors, and save them as Stanza's `pretrain` file."""
    # Stanza looks a word up in lower case, with no-break spaces for its spaces.
    text = [[fold(word.form).replace(" ", "\xa0") for word in each.words] for each in sentences]
    passes = _WORDS_TO_READ // sum(map(len, text))
    trained = Word2Vec(
        text,
        vector_size=settings.vector_width,
        sg=1,
        min_count=1,
        epochs=min(max(passes, _EPOCHS[0]), _EPOCHS[-1]),
        seed=settings.seed % 2**32,
        workers=1,  # more would make the result depend on their timing
    ).wv
    vocabulary = PretrainedWordVocab(list(trained.index_to_key))
    reserved = torch.zeros(len(vocabulary) - len(trained), settings.vector_width)
    vectors = torch.cat([reserved, torch.from_numpy(trained.vectors)])
    Pretrain(vocab=vocabulary, emb=vectors).save(str(path))
