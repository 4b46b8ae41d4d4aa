"""UDPipe's `/process`. Its own library reads and writes the formats other than CoNLL-U."""

import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ufal import udpipe

from emenda_common.stubs.inference_pb2 import Processing
from emenda_treebank.any_file import read_any
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.lines import read_lines
from emenda_treebank.reader import read_conllu
from emenda_treebank.sentence import Sentence
from emenda_treebank.text_settings import EditorialSettings, TextSettings

if TYPE_CHECKING:
    from emenda_parser.model import Model

MAX_WORDS = 1000
"""As in UDPipe. Anyone may be asking, and a sentence's cost grows with the square of its length."""
_TOKENIZER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")


def process(
    data: bytes, asked: Processing, model: "Model", lexicon: Lexicon, text: TextSettings
) -> Iterator[str]:
    writer = None
    if asked.output not in ("", "conllu") and not (
        writer := udpipe.OutputFormat.newOutputFormat(asked.output)
    ):
        raise InputError(f"There is no output format {asked.output!r}.")
    sentences = (
        _tokenised(data, asked.tokenizer, model, text)
        if asked.HasField("tokenizer")
        else _read(data, asked.input)
    )
    given = list(sentences)
    if any(len(each.words) > MAX_WORDS for each in given):
        raise InputError(f"A sentence has more than {MAX_WORDS:,} words.")
    written = (each.to_conllu() for each in _annotated(given, asked, model, lexicon))
    return (
        _converted("".join(written), udpipe.InputFormat.newConlluInputFormat(), writer)
        if writer
        else written
    )


def _tokenised(data: bytes, options: str, model: "Model", text: TextSettings) -> Iterator[Sentence]:
    chosen = {each.partition("=")[0].strip() for each in options.split(";")} - {""}
    if unknown := sorted(chosen.difference(_TOKENIZER_OPTIONS)):
        raise InputError(
            f"The tokenizer has no option {unknown[0]!r}. It has: {', '.join(_TOKENIZER_OPTIONS)}."
        )
    changes = {
        "format": "text",
        "layout": "lines" if "presegmented" in chosen else "running",
        "offsets": "ranges" in chosen,
        "editorial": EditorialSettings(),  # UDPipe's clients expect their text back as it was
    }
    settings = text.model_copy(update=changes)
    split = read_any(
        io.BytesIO(data),
        "data",
        Notes(),
        settings=settings,
        splitter=model.splitter,
        make_ids=False,
    )
    return (each.with_attribute("sent_id", str(number)) for number, each in enumerate(split, 1))


def _read(data: bytes, format_name: str) -> Iterator[Sentence]:
    if format_name not in ("", "conllu"):
        if not (reader := udpipe.InputFormat.newInputFormat(format_name)):
            raise InputError(f"There is no input format {format_name!r}.")
        text = "".join(read_lines(io.BytesIO(data), "data"))
        data = "".join(
            _converted(text, reader, udpipe.OutputFormat.newConlluOutputFormat())
        ).encode()
    return read_conllu(io.BytesIO(data), "data")


def _annotated(
    given: list[Sentence], asked: Processing, model: "Model", lexicon: Lexicon
) -> Iterable[Sentence]:
    """The tagger and the parser each leave the other's columns as they came."""
    if not (asked.tagger or asked.parser):
        return given
    predicted = (
        each.sentence for each in model.annotate(given, lexicon=lexicon, keep=not asked.tagger)
    )
    return (
        old.with_annotation(
            (*(new if asked.tagger else word)[2:6], *(new if asked.parser else word)[6:8])
            for word, new in zip(old.words, each.words, strict=True)
        )
        for old, each in zip(given, predicted, strict=True)
    )


def _converted(text: str, reader: Any, writer: Any) -> Iterator[str]:
    sentence, error = udpipe.Sentence(), udpipe.ProcessingError()
    reader.setText(text)
    while reader.nextSentence(sentence, error):
        yield writer.writeSentence(sentence)
    if error.occurred():
        raise InputError(f"The data cannot be read: {error.message}")
    yield writer.finishDocument()
