"""How much of a corpus the lexicon covers, with and without what only gold attests."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from emenda_treebank.analysis.result import Analysis, Column, Json, share
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import MISSING, Sentence, compose


def coverage(
    lexicon: Lexicon,
    gold: Collection[Sentence],
    others: Mapping[str, Iterable[Sentence]],
    gold_only: Collection[str],
    *,
    withheld: bool,
) -> Analysis:
    """`gold_only` are the forms that stand nowhere else, which evaluations may have `withheld`."""
    result = Analysis("Lexicon coverage")
    if not lexicon:
        result.findings.append("The corpus has no lexicon.")
        return result
    entries = sum(len(lexicon.entries(form)) for form in gold_only)
    whole, reduced = _covered(lexicon, gold), _covered(lexicon.withholding(gold_only), gold)
    result.figures = {"entries": len(lexicon), "gold_only_entries": entries}
    result.findings.append(f"The lexicon has {len(lexicon):,} entries.")
    if gold:
        result.figures |= {"gold": whole, "gold_without": reduced}
        fate = "leave them out" if withheld else "use them, as the corpus's settings ask"
        result.findings.append(
            f"{entries:,} of them are for forms that this corpus has only in gold. "
            f"Evaluations {fate}."
        )
    rows = {
        "Gold, with every entry": whole,
        "Gold, without the entries that only gold attests": reduced,
        **{name: _covered(lexicon, sentences) for name, sentences in others.items()},
    }
    result.table(
        "coverage",
        "Coverage by the lexicon",
        [
            Column("text", "Text"),
            Column("words", "Words", "count"),
            Column("form", "Form listed %", "percent"),
            Column("lemma", "Right lemma by look-up %", "percent"),
        ],
        ({"text": name} | row for name, row in rows.items() if row["words"]),
        "Without punctuation.",
    )
    return result


def _covered(lexicon: Lexicon, sentences: Iterable[Sentence]) -> Json:
    words = Counter(
        (w.form, w.lemma) for each in sentences for w in each.words if not w.is_punctuation
    )
    listed = right = lemmatised = 0
    for (form, lemma), count in words.items():
        entry = lexicon.best(form)
        listed += count * bool(entry)
        lemmatised += count * (lemma != MISSING)
        right += count * bool(entry and lemma != MISSING and compose(entry.lemma) == compose(lemma))
    total = words.total()
    return {"words": total, "form": share(listed, total), "lemma": share(right, lemmatised)}
