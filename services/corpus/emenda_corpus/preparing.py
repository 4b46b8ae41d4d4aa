"""Applies or undoes the preparation rules on sentences that nobody has begun to work on."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.orm import Session, aliased

from emenda_common.corpus_settings import CorpusSettings
from emenda_common.errors import Conflict
from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus.batches import IS_DRAWN
from emenda_corpus.bulk_revisions import Version, accept_all
from emenda_corpus.corpora import find_corpus
from emenda_corpus.exports import IS_ACCEPTED
from emenda_corpus.revisions import accepted_sentence, find_sentence
from emenda_corpus.tables import (
    GONE,
    IMPORTED,
    RESERVED,
    TRANSCRIPTION,
    UNANNOTATED,
    RevisionRow,
    SentenceRow,
)
from emenda_treebank.preparation.records import RECORD, reinstated, replaced, undone
from emenda_treebank.preparation.rules import DOUBTFUL, LEMMAS, NUMERALS, Effect, Rules, Tally
from emenda_treebank.sentence import Sentence

UNDONE = "undone"
_LISTED, _NOTED = 200, 12
_HEADINGS = {
    NUMERALS: "Roman numerals",
    LEMMAS: "Regular lemmas",
    UNDONE: "Put back as they were",
    DOUBTFUL: "Left alone because they could be words (list numerals in preparation.numerals)",
}


def prepare(session: Session, request: pb.PrepareSentencesRequest) -> pb.PrepareSentencesResponse:
    """The rules of today take the place of those that were applied before."""
    corpus = request.corpus
    rules = Rules(CorpusSettings.model_validate(find_corpus(session, corpus).settings).preparation)
    if not (rules or request.undo):
        raise Conflict(
            f"{corpus} has chosen no rule. Set preparation.roman_numerals or preparation.lemmas."
        )
    report, tally, changed = pb.PrepareSentencesResponse(), Tally(), []
    for number, accepted, conllu, begun in session.execute(_sentences(corpus)):
        if request.undo and RECORD not in conllu:
            continue
        old = Sentence.from_conllu(conllu)
        plain = undone(old) if RECORD in conllu else old
        new, effects = (plain, {}) if request.undo else rules.apply(plain)
        if begun:
            report.left += new != old
            continue
        tally.add(effects.values() if plain is old else _changes(old, new, effects))
        if new != old:
            changed.append(Version.of(number, accepted, new))
    if request.apply:
        accept_all(session, corpus, changed, IMPORTED, request.annotator)
    report.sentences = len(changed)
    report.rules.extend(outcomes(tally))
    report.notes.extend(notes_on(report.rules))
    return report


def _sentences(corpus: str) -> Any:
    """Each with whether it has been handed out or worked on."""
    other = aliased(RevisionRow)
    saved = exists().where(
        other.corpus == SentenceRow.corpus,
        other.sentence == SentenceRow.number,
        other.kind.not_in((IMPORTED, TRANSCRIPTION)),
    )
    begun = SentenceRow.status.not_in((UNANNOTATED, RESERVED)) | exists().where(IS_DRAWN) | saved
    return (
        select(SentenceRow.number, SentenceRow.accepted, RevisionRow.conllu, begun)
        .join(RevisionRow, IS_ACCEPTED)
        .where(SentenceRow.corpus == corpus, SentenceRow.status.not_in(GONE))
        .execution_options(yield_per=2000)
    )


def _changes(old: Sentence, new: Sentence, effects: dict[int, Effect]) -> Iterator[Effect]:
    """Without what a rule had done already."""
    for place, (was, word) in enumerate(zip(old.words, new.words, strict=True)):
        effect = effects.get(place)
        if was != word and not replaced(word):
            yield UNDONE, word.form, word.lemma
        if effect and (was != word or effect[0] == DOUBTFUL):
            yield effect


def keeping_rules(
    session: Session, corpus: str, annotated: Iterable[Sentence]
) -> Iterator[Sentence]:
    """A pre-annotation that replaced what was imported leaves what the rules set."""
    for sentence in annotated:
        prepared = any(map(replaced, sentence.words))
        row = find_sentence(session, corpus, sentence.sent_id or "") if prepared else None
        yield reinstated(sentence, accepted_sentence(session, row)) if row else sentence


def outcomes(tally: Tally) -> list[pb.RuleOutcome]:
    return [
        pb.RuleOutcome(
            rule=rule,
            words=counts.total(),
            forms=[
                pb.PreparedForm(form=form, lemma=lemma, words=words)
                for (form, lemma), words in counts.most_common(_LISTED)
            ],
        )
        for rule in _HEADINGS
        if (counts := tally.by_rule.get(rule))
    ]


def notes_on(rules: Iterable[pb.RuleOutcome]) -> list[str]:
    notes = []
    for rule in rules:
        shown = rule.forms if rule.rule == DOUBTFUL else rule.forms[:_NOTED]
        arrow = rule.rule in (NUMERALS, LEMMAS)
        listed = [f"{each.form}{f' → {each.lemma}' * arrow} ({each.words:,})" for each in shown]
        if rest := rule.words - sum(each.words for each in shown):
            listed.append(f"and {rest:,} more")
        notes.append(f"{_HEADINGS[rule.rule]}: {', '.join(listed)}.")
    return notes
