"""A release's README. It says only what the corpus's records say."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from emenda_treebank.release.contents import Contents, Facts
from emenda_treebank.release.parts import BY_HAND, IMPORTED, MODEL, TEST, TRAIN

_ORIGINS = {
    MODEL: "corrected from a model's pre-annotation",
    BY_HAND: "annotated without a model",
    IMPORTED: "annotated elsewhere and imported",
}
_COLUMNS = {
    "Lemmas": "lemma",
    "UPOS": "upos",
    "XPOS": "xpos",
    "Features": "feats",
    "Relations": "deprel",
}
_RULE = 79


def one_line(text: str) -> str:
    return " ".join(text.split())


def annotators(contents: Contents) -> Counter[str]:
    """The sentences that each one finished."""
    return Counter(
        one_line(name) for each in contents.released() for name in each.source.annotators
    )


def readme(facts: Facts, contents: Contents) -> str:
    sentences = sum(map(len, contents.parts.values()))
    words = sum(each.words for each in contents.released())
    blocks = [
        "# Summary",
        f"{_escaped(facts.corpus)} is a treebank of {sentences:,} sentences and {words:,} words, "
        f"with the language code `{facts.language}`.",
        "# Introduction",
        "The treebank was built with Emenda. It holds only sentences that were saved as finished "
        "or imported as corrected or gold, and no unchecked predictions.",
        *_annotation(contents),
        "## Data split",
        *_split(contents),
        *_features(contents),
        "# Acknowledgments",
        *_credits(contents),
        "# License",
        _escaped(facts.licence) or "No licence has been recorded for this corpus.",
        _metadata(facts, contents),
    ]
    return "\n\n".join(blocks) + "\n"


def _annotation(contents: Contents) -> list[str]:
    counts = {
        name: Counter(each.source.origin for each in part) for name, part in contents.parts.items()
    }
    rows = [
        [text, *numbers]
        for origin, text in _ORIGINS.items()
        if any(numbers := [each[origin] for each in counts.values()])
    ]
    blocks = [_table(["sentences", *counts], rows)]
    if any(each[IMPORTED] for each in counts.values()):
        blocks.append("Whether the imported sentences were pre-annotated is not recorded.")
    if counts.get(TEST, Counter())[MODEL]:
        blocks.append("Test data that was corrected from a model's output favours models like it.")
    if contents.enhanced:
        blocks.append("Where a word had no enhanced dependency, DEPS repeats its basic one.")
    return blocks


def _split(contents: Contents) -> list[str]:
    rows = [
        [name, len(part), sum(each.words for each in part)] for name, part in contents.parts.items()
    ]
    text = contents.method
    trained = {each.characters for each in contents.parts.get(TRAIN, ())}
    if repeated := sum(each.characters in trained for each in contents.parts.get(TEST, ())):
        text += f" The text of {repeated:,} of the test sentences also occurs in train."
    return [text, _table(["part", "sentences", "words"], rows)]


def _features(contents: Contents) -> list[str]:
    if not contents.moved:
        return []
    return [
        "## Features in MISC",
        "UD does not permit these for the language, so they stand in MISC.",
        _table(["feature", "words"], [[_escaped(f), n] for f, n in sorted(contents.moved.items())]),
    ]


def _credits(contents: Contents) -> list[str]:
    unnamed = sum(not each.source.annotators for each in contents.released())
    rows = [[_escaped(name), number] for name, number in annotators(contents).most_common()]
    blocks = [_table(["annotator", "sentences"], rows)] if rows else []
    if unnamed:
        blocks.append(f"No annotator is recorded for {unnamed:,} of the sentences.")
    return blocks


def _metadata(facts: Facts, contents: Contents) -> str:
    """UD counts a pre-annotation that a person has checked throughout as manual."""
    fields = {
        "Data available since": "",
        "License": facts.licence,
        "Includes text": "yes",
        "Genre": facts.genre,
        **{
            name: "manual native" if column in contents.filled else "not available"
            for name, column in _COLUMNS.items()
        },
        "Contributors": "; ".join(
            name.replace(";", ",") for name, _ in annotators(contents).most_common()
        ),
        "Contributing": "elsewhere",
        "Contact": facts.contact,
    }
    lines = [
        f"{name}: {one_line(value).replace('<', '&lt;')}".rstrip() for name, value in fields.items()
    ]
    title = "=== Machine-readable metadata (DO NOT REMOVE!) ".ljust(_RULE, "=")
    return "\n".join(["<pre>", title, *lines, "=" * _RULE, "</pre>"])


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    cells = (
        [f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in line] for line in lines
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _escaped(text: str) -> str:
    """So that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|#&~])", r"\\\1", one_line(text))
