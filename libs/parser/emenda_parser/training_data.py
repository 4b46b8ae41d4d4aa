"""What a model is trained on, and how it records that."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from emenda_parser.manifest import TrainingData
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import MISSING, Sentence


class Treebank(NamedTuple):
    name: str
    licence: str
    sentences: Sequence[Sentence]

    def describe(self) -> TrainingData:
        digest = hashlib.sha256()
        for sentence in self.sentences:
            digest.update(sentence.to_conllu().encode())
        return TrainingData(
            name=self.name.encode(errors="replace").decode(),  # a file's name may not be Unicode
            licence=self.licence,
            sha256=digest.hexdigest(),
            sentences=len(self.sentences),
            words=sum(len(sentence.words) for sentence in self.sentences),
        )

    def annotated(self) -> list[Sentence]:
        """The sentences that teach something. Raises `InputError` if none does."""
        if sentences := [each for each in self.sentences if _is_annotated(each)]:
            return sentences
        raise InputError(
            f"{self.name}: there is nothing to learn from: no word has a lemma, tag, head or "
            "relation. Train on annotated sentences."
        )


def _is_annotated(sentence: Sentence) -> bool:
    return any(cell != MISSING for word in sentence.words for cell in word[2:8])
