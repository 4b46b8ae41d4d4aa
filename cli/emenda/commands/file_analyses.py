"""The analyses that work on files, with no server."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emenda.commands.options import AsJson
from emenda.commands.printing import Cases, Table, print_analysis
from emenda.terminal import say_notes
from emenda_treebank.errors import InputError, Notes

if TYPE_CHECKING:
    from emenda_treebank.analysis.significance import System
    from emenda_treebank.sentence import Sentence

_Gold = Annotated[Path, typer.Argument(help="The right annotation.")]
_Training = Annotated[
    list[Path] | None, typer.Option(help="CoNLL-U that was trained on. Can be repeated.")
]


def _read(path: Path, *, trees: bool = False) -> "list[Sentence]":
    from emenda_treebank.reader import read_conllu_file, with_id_and_text
    from emenda_treebank.structure import check_tree

    sentences = read_conllu_file(path, notes := Notes())
    say_notes(notes.messages())
    if not sentences:
        raise InputError.at(str(path), 1, "the file holds no sentences.")
    for sentence in sentences if trees else ():
        check_tree(sentence, str(path), whole=True)
    return [
        each if each.sent_id else with_id_and_text(each, str(path), number, notes)
        for number, each in enumerate(sentences, 1)
    ]


def _names(paths: Sequence[Path]) -> list[str]:
    """The shortest that tell them apart."""
    for names in ([each.stem for each in paths], [str(each) for each in paths]):
        if len(set(names)) == len(paths):
            return names
    return [f"{number}: {each.stem}" for number, each in enumerate(paths, 1)]


def _systems(paths: Sequence[Path]) -> "list[System]":
    from emenda_treebank.analysis.significance import System

    return [
        System(n, _read(path, trees=True)) for n, path in zip(_names(paths), paths, strict=True)
    ]


def _named(assignments: Sequence[str] | None, form: str) -> list[tuple[str, str]]:
    parts = [each.partition("=") for each in assignments or ()]
    if not all(name and value for name, _, value in parts):
        raise InputError(f"Write it as {form}.")
    return [(name.strip(), value) for name, _, value in parts]


def _word_list(path: Path) -> bytes:
    from emenda_treebank.languages import stored_words
    from emenda_treebank.word_lists import read_word_list

    with path.open("rb") as file:
        words = read_word_list(file, str(path), notes := Notes())
    say_notes(notes.messages())
    return stored_words(words)


def significance(
    gold: _Gold,
    system: Annotated[Path, typer.Argument(help="The annotation to score.")],
    other: Annotated[Path | None, typer.Argument(help="Another, to test it against.")] = None,
    train: _Training = None,
    table: Table = None,
    as_json: AsJson = False,
) -> None:
    """Give scores with intervals, also on unseen text, and test whether one file is the better."""
    from emenda_treebank.analysis.significance import scores

    systems = _systems([system, other] if other else [system])
    result = scores(
        _read(gold, trees=True),
        systems,
        on="gold",
        trained_on={each.characters for path in train for each in _read(path)} if train else None,
        subjects=[each.name for each in systems],
    )
    print_analysis(result.to_json(), as_json, table)


def errors(
    gold: _Gold,
    systems: Annotated[
        list[Path], typer.Argument(help="The annotation to analyse, after any earlier models'.")
    ],
    train: _Training = None,
    word_list: Annotated[
        list[str] | None,
        typer.Option(metavar="LANGUAGE=FILE", help="A reference word list. Can be repeated."),
    ] = None,
    construction: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=REQUEST", help="A pattern to count errors in. Can be repeated."),
    ] = None,
    table: Table = None,
    cases: Cases = None,
    as_json: AsJson = False,
) -> None:
    """Break the errors of a CoNLL-U file down."""
    from emenda_treebank.analysis import mistakes
    from emenda_treebank.sentence import fold

    known = {fold(w.form) for path in train or () for each in _read(path) for w in each.words}
    result = mistakes.errors(
        _read(gold, trees=True),
        _systems(systems),
        on="gold",
        known=known or None,
        word_lists=[(name, _word_list(Path(f))) for name, f in _named(word_list, "LANGUAGE=FILE")],
        constructions=dict(_named(construction, "NAME=REQUEST")),
    )
    print_analysis(result.to_json(), as_json, table, cases)


def consistency(
    files: Annotated[
        list[Path], typer.Argument(help="A batch each, in order. Gold counts as one.")
    ],
    table: Table = None,
    cases: Cases = None,
    as_json: AsJson = False,
) -> None:
    """Show how alike the sentences that recur in different files were annotated."""
    from emenda_treebank.analysis.consistency import consistency

    result = consistency(zip(_names(files), map(_read, files), strict=True))
    print_analysis(result.to_json(), as_json, table, cases)


def compare(
    file: Annotated[Path, typer.Argument(help="Your text: CoNLL-U, text, TEI or a table.")],
    treebanks: Annotated[list[Path], typer.Argument(help="CoNLL-U files, each a candidate.")],
    table: Table = None,
    as_json: AsJson = False,
) -> None:
    """Compare a text with treebanks, in vocabulary, shape and morphology."""
    from emenda_treebank.analysis.profiles import Profile, compare_profiles
    from emenda_treebank.analysis.result import Analysis
    from emenda_treebank.any_file import read_any

    notes, profiles, paths = Notes(), {}, [file, *treebanks]
    for name, path in zip(names := _names(paths), paths, strict=True):
        with path.open("rb") as stream:
            profiles[name] = Profile.of(read_any(stream, str(path), notes))
    say_notes(notes.messages())
    compare_profiles(
        result := Analysis("Where to start"), names[0], profiles.pop(names[0]), profiles
    )
    print_analysis(result.to_json(), as_json, table)
