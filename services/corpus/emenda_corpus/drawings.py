"""Between a corpus and brat: a batch as a collection, and the sentence that a drawing is of."""

import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_corpus import batches, corpora, exports
from emenda_corpus.revisions import find_sentence, handed_out
from emenda_corpus.tables import CORRECTED, GOLD, UNANNOTATED, BatchRow, SentenceRow
from emenda_treebank.brat.reading import Drawing, forms_of
from emenda_treebank.brat.writing import collection
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.sentence import Sentence

_EXAMPLES = 2000
_ByForms = dict[tuple[str, ...], list[Sentence]]


def as_brat(session: Session, corpus: str, sentences: Sequence[Sentence]) -> bytes:
    """A zip of the collection, which offers the labels of the corpus's corrections too."""
    language = corpora.settings_of(corpora.find_corpus(session, corpus))["language"]
    corrected = exports.ACCEPTED.where(
        SentenceRow.corpus == corpus, SentenceRow.status == CORRECTED
    )
    examples = map(Sentence.from_conllu, session.scalars(corrected.limit(_EXAMPLES)))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in collection(sentences, language=language, examples=examples):
            member = zipfile.ZipInfo(name)  # with no date, the same batch gives the same bytes
            member.external_attr = 0o644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


class Originals:
    """Lays the drawings of one submission over the sentences that they were made from."""

    def __init__(
        self, session: Session, corpus: str, annotator: str, notes: Notes, *, anywhere: bool
    ) -> None:
        self._annotator = annotator
        self._session = session
        self._corpus = corpus
        self._notes = notes
        self._anywhere = anywhere

    def resolve(self, document: Sequence[Drawing]) -> list[Sentence]:
        nameless = [drawing for drawing in document if not drawing.sent_id]
        group = self._group_of(nameless) if nameless else {}
        return [
            each.over(self._named(each) if each.sent_id else self._choose(each, group), self._notes)
            for each in document
        ]

    def _named(self, drawing: Drawing) -> Sentence:
        if row := find_sentence(self._session, self._corpus, drawing.sent_id or ""):
            return handed_out(self._session, row, self._annotator).latest
        cause = f"the corpus {self._corpus} has no sentence {drawing.sent_id}."
        raise InputError.at(drawing.source, drawing.line, cause)

    def _group_of(self, drawings: Sequence[Drawing]) -> _ByForms:
        """Formulas recur in every batch and in gold, so a document is matched as a whole."""
        wanted = Counter(drawing.forms for drawing in drawings)
        fitting = [
            name
            for name, group in self._groups.items()
            if all(len(group.get(forms, ())) >= count for forms, count in wanted.items())
        ]
        first = drawings[0]
        if GOLD in fitting and len(fitting) > 1:
            cause = "these words stand both in gold and outside it. Correct them in CoNLL-U."
        elif fitting:
            return self._groups[fitting[0]]
        elif lost := [d for d in drawings if not any(d.forms in g for g in self._groups.values())]:
            first = lost[0]
            cause = f"no sentence to correct has the words {' '.join(first.forms)[:80]!r}."
        else:
            cause = "the document gives no IDs, and no one batch holds all its sentences."
        raise InputError.at(first.source, first.line, cause)

    def _choose(self, drawing: Drawing, group: _ByForms) -> Sentence:
        """Of the same words twice, the one that is saved like this, or else one not yet done."""

        def rank(sentence: Sentence) -> tuple[bool, bool]:
            row = find_sentence(self._session, self._corpus, sentence.sent_id or "")
            done = row is not None and row.status != UNANNOTATED
            return not (done and drawing.over(sentence, Notes()) == sentence), done

        group[drawing.forms].remove(chosen := min(group[drawing.forms], key=rank))
        return chosen

    @cached_property
    def _groups(self) -> dict[int | str, _ByForms]:
        """The sentences that no drawing has taken yet: each batch's, the latest first."""
        drawn = select(BatchRow).filter_by(corpus=self._corpus).order_by(BatchRow.number.desc())
        groups: dict[int | str, _ByForms] = {
            batch.number: _by_forms(batches.batch_texts(self._session, batch, remaining=False))
            for batch in self._session.scalars(drawn).all()
        }
        for status in (CORRECTED, GOLD) if self._anywhere else ():
            own = (SentenceRow.corpus == self._corpus, SentenceRow.status == status)
            groups[status] = _by_forms(self._session.scalars(exports.ACCEPTED.where(*own)))
        return groups


def _by_forms(texts: Iterable[str]) -> _ByForms:
    found: _ByForms = {}
    for sentence in map(Sentence.from_conllu, texts):
        found.setdefault(forms_of(sentence), []).append(sentence)
    return found
