"""Which model from elsewhere to start from: without any annotation, and by gold."""

from collections.abc import Mapping, Sequence

import numpy as np

from emenda_treebank.analysis.parses import Parse
from emenda_treebank.analysis.result import Analysis, Column, Json
from emenda_treebank.analysis.significance import PREDICTED
from emenda_treebank.scoring import score
from emenda_treebank.sentence import COLUMNS, Sentence

_HEAD, _RELATION = COLUMNS.index("head"), COLUMNS.index("deprel")


def rank_on_sample(result: Analysis, parses: Mapping[str, Parse]) -> None:
    """A model that is at home in a text is sure of itself, and others tend to agree with it."""
    edges = {
        name: np.array(
            [f"{w.head} {w.deprel.partition(':')[0]}" for s in each.sentences for w in s.words]
        )
        for name, each in parses.items()
    }
    rows: list[Json] = []
    for name, parse in parses.items():
        confidence = np.concatenate(parse.confidence)
        signs = {"confidence": float((confidence[:, _HEAD] * confidence[:, _RELATION]).mean())}
        if len(parses) > 2:  # two agree with each other equally
            others = [
                (edges[name] == each).mean() for other, each in edges.items() if other != name
            ]
            signs["agreement"] = float(np.mean(others))
        rows.append({"model": name, **signs, "fit": sum(signs.values()) / len(signs)})
    rows.sort(key=lambda row: -row["fit"])
    result.figures["ranking"] = [row["model"] for row in rows]
    if len(rows) > 1:
        result.findings.append(f"Judged without any annotation, {rows[0]['model']} fits best.")
    result.table(
        "sample",
        "Base models on an unannotated sample",
        [
            Column("model", "Model"),
            Column("confidence", "Confidence %", "percent"),
            Column("agreement", "Agreement with the others %", "percent"),
            Column("fit", "Fit", "percent"),
        ],
        rows,
        "Of each word's head and relation. The fit is the mean of the two. It ranks models, and is "
        "no estimate of their LAS.",
    )


def rank_on_gold(
    result: Analysis,
    gold: Sequence[Sentence],
    alone: Mapping[str, Sequence[Sentence]],
    with_lexicon: Mapping[str, Sequence[Sentence]],
) -> None:
    """The paper's baseline table."""
    rows: dict[tuple[str, str], Json] = {
        (name, lexicon): {"model": name, "lexicon": lexicon if with_lexicon else None}
        | {metric: each.f1 for metric, each in score(gold, parsed).items()}
        for lexicon, parses in (("without", alone), ("with", with_lexicon))
        for name, parsed in parses.items()
    }

    def best(metric: str) -> list[str]:
        used = "with" if with_lexicon else "without"
        return sorted(alone, key=lambda name: rows[name, used][metric], reverse=True)

    result.figures["gold_ranking"] = order = best("LAS")
    if len(order) > 1:
        result.findings.append(
            f"On gold, the best LAS is that of {order[0]}. The best tagger, by AllTags, is "
            f"{'the same' if (tagger := best('AllTags')[0]) == order[0] else tagger}."
        )
    result.table(
        "baselines",
        "Base models on gold, F1",
        [Column("model", "Model"), Column("lexicon", "Lexicon")]
        + [Column(metric, metric, "percent") for metric in PREDICTED],
        (row for name in order for key, row in rows.items() if key[0] == name),
    )
