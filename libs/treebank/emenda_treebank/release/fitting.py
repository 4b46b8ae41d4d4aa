"""Makes a sentence fit UD's format, as far as that takes no linguistic decision."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from emenda_treebank.labels import read_features, write_features
from emenda_treebank.marks import MARK
from emenda_treebank.preparation.records import without_record
from emenda_treebank.sentence import MISSING, Row, Sentence, attribute_name, compose, key_of
from emenda_treebank.tokens import assemble, tokens_of, with_misc, without_spacing
from emenda_treebank.validation import registered_labels

_LIKE_AN_ID = re.compile(r"^# ?(?=sent_id)")
_SPACE_AFTER = re.compile(r"(?:^|\|)SpaceAfter=([^|]*)")


def plain_id(sent_id: str) -> str:
    """UD allows no spaces, and keeps the slash for parallel treebanks."""
    return re.sub(r"[\s/]+", "-", compose(sent_id))


class Fitter:
    def __init__(self, language: str, *, enhanced: bool) -> None:
        """DEPS is given for every sentence of an `enhanced` treebank, and for none of another."""
        self._language = language
        self._enhanced = enhanced
        self._permitted = cache(lambda language: registered_labels(language)[2])
        self._parallel_ids: set[str] = set()
        self._divided = cache(self._divide)

    def fit(
        self, sentence: Sentence, sent_id: str, note: Callable[[str, str], None]
    ) -> tuple[Sentence, Counter[str]]:
        """With the features that moved to MISC. `note` hears of what a person should look at."""
        sentence = Sentence.from_conllu(compose(sentence.to_conllu()))
        comments = [self._comment(c, note) for c in sentence.comments if not c.startswith(MARK)]
        if not self._enhanced and (sentence.has_enhanced_graph or _has_empty_nodes(sentence)):
            note("stray-deps", "DEPS differs from the tree in a corpus with no enhanced graphs.")
        moved: Counter[str] = Counter()
        rows = [
            self._row(row, moved) for row in sentence.rows if self._enhanced or "." not in row.id
        ]
        fitted = _spaced(Sentence(comments, rows).with_attribute("sent_id", sent_id))
        if fitted.text != sentence.text:
            note("text-rebuilt", f"The words do not spell the text, which was: {sentence.text}")
        return fitted, moved

    def _comment(self, comment: str, note: Callable[[str, str], None]) -> str:
        """Renames what the validator would check against sentences that may be in another file."""
        if key_of(comment) == "parallel_id":
            parallel_id = comment.partition("=")[2].strip()
            if parallel_id in self._parallel_ids or parallel_id.count("/") > 1:
                note("parallel-id-renamed", f"{parallel_id} is repeated, or is one of a series.")
                return f"# source_parallel_id = {parallel_id}"
            self._parallel_ids.add(parallel_id)
        return comment if attribute_name(comment) else _LIKE_AN_ID.sub("# source_", comment)

    def _row(self, row: Row, moved: Counter[str]) -> Row:
        if "-" in row.id:
            return Row(row.id, row.form, feats=row.feats, misc=row.misc)
        language = read_features(row.misc).get("Lang") if "Lang=" in row.misc else None
        feats, own = self._divided(row.feats, language or self._language)
        deps = (row.edge if row.deps == MISSING else row.deps) if self._enhanced else MISSING
        row = without_record(row)._replace(feats=feats, deps=deps)
        for item in own:
            moved[item] += 1
            row = row if item in row.misc.split("|") else with_misc(row, item)
        return row

    def _divide(self, feats: str, language: str) -> tuple[str, list[str]]:
        """Those that UD permits in the language, in its order, and the others."""
        given: dict[str, set[str]] = {}
        own = []
        for item in filter(None, feats.split("|")) if feats != MISSING else ():
            name, _, values = item.partition("=")
            permitted = self._permitted(language)
            if language != self._language and name == "Foreign":
                permitted = self._permitted(self._language)
            if known := set(values.split(",")) & permitted.get(name, set()):
                given.setdefault(name, set()).update(known)
            if others := [value for value in values.split(",") if value not in known]:
                own.append(f"{name}={','.join(others)}" if known else item)
        joined = {name: ",".join(sorted(values, key=str.lower)) for name, values in given.items()}
        return write_features(joined), own


def _has_empty_nodes(sentence: Sentence) -> bool:
    return any("." in row.id for row in sentence.rows)


def _spaced(sentence: Sentence) -> Sentence:
    """`SpaceAfter` as the text has it, and on tokens only."""
    tokens = tokens_of(sentence)
    for token in tokens:
        token.empty_nodes = [*map(without_spacing, token.empty_nodes)]
        if token.span:
            token.words = [*map(without_spacing, token.words)]
        if token.words and _SPACE_AFTER.findall(token.surface.misc) != ["No"] * (not token.gap):
            token.set_gap(token.gap)
    fitted = assemble(sentence.comments, tokens)[0]
    return fitted.with_attribute("text", fitted.text or "")


def before_a_break(sentence: Sentence) -> Sentence:
    """No document or paragraph may begin after `SpaceAfter=No`."""
    *_, last = sentence.tokens()
    if last.space_after:
        return sentence
    return replace(sentence, rows=[without_spacing(r) if r is last else r for r in sentence.rows])
