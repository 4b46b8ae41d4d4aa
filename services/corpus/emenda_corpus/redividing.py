"""Splits and merges sentences. The old ones retire, and their successors inherit from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict
from emenda_common.stubs import workbench_pb2 as pb
from emenda_corpus import claims
from emenda_corpus.opening import pinned_cells
from emenda_corpus.placing import free_id, neighbours, put_beside
from emenda_corpus.revisions import (
    HandedOut,
    accepted_sentence,
    add_revision,
    handed_out,
    is_blind,
    reopened,
    require_sentence,
)
from emenda_corpus.saving import require_changeable
from emenda_corpus.standings import standings
from emenda_corpus.tables import (
    DRAFT,
    IN_GOLD,
    PREDICTED,
    RESERVED,
    RETIRED,
    REVIEW,
    UNANNOTATED,
    ClaimRow,
    DrawnRow,
    FlagRow,
    NoteRow,
    SentenceRow,
)
from emenda_treebank.sentence import COLUMNS, MISSING, Sentence
from emenda_treebank.tokenisation import merge_sentences, split_like, split_sentence


@dataclass(frozen=True)
class _Versions:
    latest: Sentence
    accepted: Sentence
    shown: Sentence
    """What the correction rate is measured from."""


def redivide(session: Session, row: SentenceRow, request: pb.RedivideSentenceRequest) -> list[str]:
    old = [row] if request.word else [row, *neighbours(session, row, 1)]
    if row.status == RETIRED:
        return _repeated(session, row, request)
    if not request.word and len(old) == 1:
        raise Conflict("The sentence is the last of its file.")
    histories = [handed_out(session, each) for each in old]
    _check(session, old, histories, request)
    versions = [_versions(session, *each) for each in zip(old, histories, strict=True)]
    if request.word:
        new, names = _halves(versions[0], request.word), [row.sent_id + half for half in "ab"]
    else:
        new, names = [_joined(*versions)], ["+".join(each.sent_id for each in old)]

    statuses = {reopened(each.status) for each in old}
    status = next(each for each in (RESERVED, REVIEW, UNANNOTATED) if each in statuses)
    batch = max((each.drawn.batch for each in histories if each.drawn), default=None)
    chosen = any(each.drawn and each.drawn.chosen for each in histories)
    begun = batch or any(each.saves for each in histories)
    helped = next((r for each in histories for r in each.line if r.kind == PREDICTED), None)
    pins = _pins(histories)
    successors: list[SentenceRow] = []
    for version, name in zip(new, names, strict=True):
        sent_id = free_id(session, row.corpus, name)
        latest, accepted, shown = (
            each.with_attribute("sent_id", sent_id)
            for each in (version.latest, version.accepted, version.shown)
        )
        made = put_beside(session, (successors or old)[-1], accepted, status, request.annotator)
        successors.append(made)
        own, pins = pins[: len(latest.words)], pins[len(latest.words) :]
        if helped:
            add_revision(session, made, latest, PREDICTED, helped.annotator, None)
        if begun:
            cells = " ".join(
                f"{word.id}:{column}"
                for word, columns in zip(latest.words, own, strict=True)
                for column in columns
                if column not in ("head", "deprel") or word.head != MISSING
            )
            add_revision(session, made, latest, DRAFT, request.annotator, None, pinned=cells)
            claims.hold(session, made, request.annotator).pending = DRAFT
        if batch:
            key = {"corpus": made.corpus, "sentence": made.number}
            session.add(DrawnRow(**key, batch=batch, shown=shown.to_conllu(), chosen=chosen))
    for each in old:
        _retire(session, each, successors)
    return [each.sent_id for each in successors]


def _repeated(session: Session, row: SentenceRow, request: pb.RedivideSentenceRequest) -> list[str]:
    successors = (row.successors or "").splitlines()
    maker = (
        handed_out(session, require_sentence(session, row.corpus, successors[0])).line[0].annotator
    )
    if (maker, len(successors)) != (request.annotator, 2 if request.word else 1):
        raise Conflict(f"{maker} has split or merged the sentence {row.sent_id} meanwhile.")
    return successors


def _check(
    session: Session,
    old: Sequence[SentenceRow],
    histories: Sequence[HandedOut],
    request: pb.RedivideSentenceRequest,
) -> None:
    for row, history in zip(old, histories, strict=True):
        require_changeable(session, row)
        if history.drawn and is_blind(row.status, history.drawn.twice):
            raise Conflict(
                f"The sentence {row.sent_id} is annotated twice. Leave a note, and split or merge "
                "it once it is adjudicated."
            )
    if histories[0].last_revision.number != request.based_on:
        raise Conflict("Someone has saved this sentence meanwhile. Open it again.")
    for each in standings(session, old, request.annotator):
        if holders := each.view.holders:
            raise Conflict(f"{holders[0]} is working on the sentence {each.row.sent_id}.")
    trainable = any(
        row.status not in IN_GOLD and (history.drawn or row.status != UNANNOTATED)
        for row, history in zip(old, histories, strict=True)
    )
    if trainable and any(row.status in IN_GOLD for row in old):
        raise Conflict("One sentence is gold and the other is for training: they cannot be one.")


def _versions(session: Session, row: SentenceRow, history: HandedOut) -> _Versions:
    shown = history.shown[0] if history.shown else history.imported
    return _Versions(history.latest, accepted_sentence(session, row), shown)


def _halves(whole: _Versions, word: int) -> list[_Versions]:
    latest = split_sentence(whole.latest, word)
    accepted = split_like(whole.accepted, whole.latest, word)
    if accepted[0] == whole.accepted:
        accepted = latest
    shown = split_like(whole.shown, whole.latest, word)
    return [_Versions(*half) for half in zip(latest, accepted, shown, strict=True)]


def _joined(first: _Versions, second: _Versions) -> _Versions:
    return _Versions(
        merge_sentences(first.latest, second.latest),
        merge_sentences(first.accepted, second.accepted),
        merge_sentences(first.shown, second.shown),
    )


def _pins(histories: Sequence[HandedOut]) -> list[list[str]]:
    """The pinned columns of each word, through all the sentences."""
    pins = []
    for history in histories:
        cells = set(pinned_cells(history))
        pins += [[c for c in COLUMNS if f"{w.id}:{c}" in cells] for w in history.latest.words]
    return pins


def _retire(session: Session, row: SentenceRow, successors: Sequence[SentenceRow]) -> None:
    key = {"corpus": row.corpus, "sentence": row.number}
    row.former_status, row.status = row.status, RETIRED
    row.successors = "\n".join(each.sent_id for each in successors)
    session.execute(update(ClaimRow).filter_by(**key, pending=DRAFT).values(pending=None))
    notes, flagged = (
        session.scalars(select(NoteRow).filter_by(**key)).all(),
        session.get(FlagRow, key),
    )
    for successor in successors:
        heir = {"corpus": row.corpus, "sentence": successor.number}
        for note in notes:
            facts = {name: getattr(note, name) for name in ("key", "author", "text", "created_at")}
            session.merge(NoteRow(**heir, **facts))
        if flagged:
            session.merge(FlagRow(**heir))
