"""Advice on one sentence, as the contract gives it."""

from emenda_common.stubs import inference_pb2 as pb
from emenda_parser.advice import Advice
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import COLUMNS, MISSING, Sentence


def no_advice(sentence: Sentence) -> Advice:
    return Advice(sentence, [[[] for _ in COLUMNS] for _ in sentence.words])


def advice_message(advice: Advice, lexicon: Lexicon, *, by_model: bool) -> pb.AdviseResponse:
    """The lexicon's other lemmas and tags follow the model's options."""
    reply = pb.AdviseResponse(by_model=by_model)
    for word, options in zip(advice.sentence.words, advice.options, strict=True):
        entries = lexicon.entries(word.form)
        gloss = next((each.gloss for each in entries if each.lemma == word.lemma), "")
        cells = reply.words.add(gloss=gloss).cells
        for column, ranked in zip(COLUMNS, options, strict=True):
            listed = [getattr(each, column, MISSING) for each in entries]
            merged = dict(ranked)
            merged |= {value: 0 for value in listed if value != MISSING and value not in merged}
            cells[column].value = getattr(word, column)
            for value, probability in merged.items():
                cells[column].options.add(value=value, probability=round(probability, 3))
    return reply
