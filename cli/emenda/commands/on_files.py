"""The commands that work on files, with no server."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from emenda.commands.options import AsJson, Assignments, LexiconFile, Out, parse_assignments
from emenda.output import output
from emenda.terminal import counted, percent, progress, say, say_notes, show, table
from emenda_common.memory import long_lived
from emenda_treebank.errors import InputError, Notes

if TYPE_CHECKING:
    from emenda_parser.model import Model, Prediction
    from emenda_treebank.sentence import Sentence

Device = Annotated[
    str, typer.Option(envvar="EMENDA_DEVICE", help="`auto`, `cpu`, `cuda` or `cuda:N`.")
]
ModelOut = Annotated[Path, typer.Option(help="The model file to write.")]
Licence = Annotated[str, typer.Option(help="The data's licence, for the manifest.")]


def _load(path: Path, device: str) -> "Model":
    with path.open("rb") as file:
        from emenda_parser.model import Model

        return Model.load(file, str(path), device=device)


def _read_training_files(paths: Sequence[Path], notes: Notes) -> "list[Sentence]":
    from emenda_treebank.marks import not_for_training
    from emenda_treebank.reader import read_conllu_file
    from emenda_treebank.structure import check_tree

    sentences = []
    for path in paths:
        for sentence in read_conllu_file(path, notes):
            check_tree(sentence, str(path))
            if not_for_training(sentence):
                notes.add(str(path), sentence.line, "marked as gold or predicted: not trained on")
            else:
                sentences.append(sentence)
    return sentences


def _name_folders(encoders: Any) -> tuple[Any, dict[str, Path]]:
    """Settings hold no paths, so each encoder that is a folder here becomes an `@NAME`."""
    from emenda_parser.settings import is_encoder_name, split_names

    if not isinstance(encoders := split_names(encoders), list):
        return encoders, {}
    names, folders = [], {}
    for number, each in enumerate(encoders, 1):
        if isinstance(each, str) and each and (path := Path(each).expanduser()).is_dir():
            each = f"@{path.resolve().name}"
            each = each if is_encoder_name(each) and each not in folders else f"@folder-{number}"
            folders[each] = path
        elif str(each).startswith(("/", ".", "~")):
            raise InputError(f"{each}: there is no such folder.")
        names.append(each)
    return names, folders


def train(
    files: Annotated[list[Path], typer.Argument(help="Annotated CoNLL-U.")],
    out: ModelOut,
    engine: Annotated[str, typer.Option(help="`compact`, `latinpipe` or `stanza`.")] = "compact",
    preset: Annotated[str, typer.Option(help="One of the engine's sets of settings.")] = "",
    encoder: Annotated[
        list[str] | None,
        typer.Option(help="For latinpipe: a Hugging Face name or a folder. Can be repeated."),
    ] = None,
    auxiliary: Annotated[
        list[Path] | None, typer.Option(help="Another treebank to learn from. Can be repeated.")
    ] = None,
    auxiliary_licence: Annotated[
        list[str] | None, typer.Option(help="The licence of each of those, in the same order.")
    ] = None,
    lexicon: LexiconFile = None,
    base: Annotated[Path | None, typer.Option(help="A model file to start from.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Fixes every random choice. By default, the preset's.")
    ] = None,
    licence: Licence = "",
    assignments: Assignments = None,
    device: Device = "auto",
) -> None:
    """Train a model on CoNLL-U files."""
    from emenda_common.validation import validated
    from emenda_parser.settings import TrainingSettings
    from emenda_parser.training_data import Treebank
    from emenda_treebank.lexicon_files import read_lexicon_file

    chosen = {"engine": engine, "preset": preset, "seed": seed, "encoders": encoder}
    chosen |= parse_assignments([each.removeprefix("training.") for each in assignments or ()])
    chosen["encoders"], folders = _name_folders(chosen["encoders"])
    settings = validated(TrainingSettings, {k: v for k, v in chosen.items() if v is not None})
    paths = auxiliary or []
    if auxiliary_licence and len(auxiliary_licence) != len(paths):
        raise InputError("Give one --auxiliary-licence for each --auxiliary, or none.")
    notes = Notes()
    sentences = _read_training_files(files, notes)
    others = [
        Treebank(path.name, terms, _read_training_files([path], notes))
        for path, terms in zip(paths, auxiliary_licence or [""] * len(paths), strict=True)
    ]
    entries = read_lexicon_file(lexicon, notes) if lexicon else None
    say_notes(notes.messages())

    from emenda_parser import training

    start = _load(base, device) if base else None
    if start and not training.can_start_from(settings, start.manifest):
        raise InputError(
            f"{base}: {settings.engine} cannot start from this {start.manifest.settings.engine} "
            "model. Only compact and latinpipe take a base, each of its own engine."
        )
    with output(out, replaces_its_kind=True) as file, progress() as advance:
        model = training.train(
            sentences,
            settings,
            name=", ".join(path.name for path in files),
            licence=licence,
            auxiliary=others,
            lexicon=entries,
            base=start,
            encoder_folders=folders,
            device=device,
            on_progress=lambda step, steps: advance("Training", step, steps),
        )
        model.save(file)
    say(f"Wrote {out}, trained on {counted(model.manifest.data.words, 'word')}.")


def parse(
    model: Annotated[Path, typer.Argument(help="A model file.")],
    file: Annotated[
        Path, typer.Argument(help="CoNLL-U, text, TEI or a table; `-` for standard input.")
    ],
    out: Out = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the lemmas, tags and features that are there.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add each column's confidence to MISC.")
    ] = False,
    lexicon: LexiconFile = None,
    assignments: Assignments = None,
    device: Device = "auto",
) -> None:
    """Annotate a file with a model, replacing any annotation that it has."""
    from emenda_common.validation import validated
    from emenda_treebank.any_file import read_any
    from emenda_treebank.lexicon_files import read_lexicon_file
    from emenda_treebank.text_settings import TextSettings

    chosen = parse_assignments([each.removeprefix("text.") for each in assignments or ()])
    settings = validated(TextSettings, {"offsets": False} | chosen)
    notes, piped = Notes(), str(file) == "-"
    source = "stdin" if piped else str(file)
    entries = read_lexicon_file(lexicon, notes) if lexicon else None
    with (
        nullcontext(sys.stdin.buffer) if piped else file.open("rb") as stream,
        output(out) as result,
        progress() as advance,
    ):
        size = 0 if piped else file.stat().st_size

        def sentences() -> "Iterator[Sentence]":
            read = read_any(stream, source, notes, settings=settings, splitter=loaded.splitter)
            for number, sentence in enumerate(read):
                if number % 500 == 0:
                    advance("Parsing", stream.tell() if size else 0, size or None)
                if sentence.has_enhanced_graph:
                    notes.add(source, sentence.line, "kept the enhanced graph in DEPS as it was")
                yield sentence

        with long_lived():
            loaded = _load(model, device)
        for prediction in loaded.annotate(sentences(), lexicon=entries, keep=keep):
            sentence = _with_confidence(prediction) if confidence else prediction.sentence
            result.write(sentence.to_conllu().encode())
    say_notes(notes.messages())


def _with_confidence(prediction: "Prediction") -> "Sentence":
    from emenda_treebank.sentence import COLUMNS, MISSING

    words = []
    for word, shares in zip(prediction.sentence.words, prediction.confidence, strict=True):
        figures = ",".join(f"{name}:{x:.3f}" for name, x in zip(COLUMNS, shares, strict=True))
        items = [] if word.misc == MISSING else word.misc.split("|")
        items = [item for item in items if not item.startswith("Confidence=")]
        words.append(word._replace(misc="|".join([*items, f"Confidence={figures}"])))
    return prediction.sentence.with_words(words)


def evaluate(
    gold: Annotated[Path, typer.Argument(help="The right annotation.")],
    system: Annotated[Path, typer.Argument(help="The annotation to score.")],
    as_json: AsJson = False,
) -> None:
    """Score one CoNLL-U file against another with the CoNLL 2018 metrics."""
    with long_lived():
        from emenda_treebank.reader import read_conllu
        from emenda_treebank.scoring import score

    notes = Notes()
    with gold.open("rb") as gold_file, system.open("rb") as system_file:
        scores = score(
            read_conllu(gold_file, str(gold), notes),
            read_conllu(system_file, str(system), notes),
            gold_source=str(gold),
            system_source=str(system),
        )
    say_notes(notes.messages())
    figures = {metric: each.figures() for metric, each in scores.items()}
    rows = [
        [
            metric,
            *(percent(each[name], 2) for name in ("precision", "recall", "f1")),
            "–".join(map(percent, each["interval"])),
        ]
        for metric, each in figures.items()
    ]
    header = ["Metric", "Precision", "Recall", "F1", "95% interval"]
    show(as_json, figures, lambda: table(header, rows))
