"""What people change by hand, and what the corrections add without undoing that."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict
from emenda_common.stubs import lexicon_pb2 as pb
from emenda_corpus.arrivals import digest
from emenda_corpus.exports import ACCEPTED
from emenda_corpus.lexicon.tables import RemovalRow
from emenda_corpus.lexicon.versions import Versions
from emenda_corpus.tables import CORRECTED, SentenceRow
from emenda_treebank.errors import InputError
from emenda_treebank.labels import plain
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.lexicon_changes import Change, Clash, attested, edited, folded_key
from emenda_treebank.lexicon_files import entry_of, tag_named
from emenda_treebank.sentence import MISSING, Sentence

MAX_CHANGES = 100
MAX_CELL_LENGTH = 1000


def edit(session: Session, versions: Versions, request: pb.EditLexiconRequest) -> pb.LexiconOutcome:
    corpus = request.corpus
    before = versions.latest(session, corpus)
    if not 0 < len(request.changes) <= MAX_CHANGES:
        raise InputError(f"An edit has 1 to {MAX_CHANGES} changes. Import a file for more.")
    changes = [_change(each) for each in request.changes]
    try:
        lexicon = edited(before, changes)
    except Clash as error:
        raise Conflict(f"{error} Nothing was changed.") from None
    for old, new in changes:
        for key in _hashes(old) if old and old.key in before.by_key() else ():
            session.merge(RemovalRow(corpus=corpus, key=key))
        for key in _hashes(new) if new else ():
            session.execute(delete(RemovalRow).filter_by(corpus=corpus, key=key))
    return versions.save(session, corpus, lexicon, request.annotator, "edited")


def from_corrections(session: Session, corpus: str, at_least: int) -> list[Entry]:
    query = ACCEPTED.where(SentenceRow.corpus == corpus, SentenceRow.status == CORRECTED)
    return attested(map(Sentence.from_conllu, session.scalars(query)), at_least=at_least)


def build(
    session: Session, versions: Versions, request: pb.BuildLexiconRequest, found: Sequence[Entry]
) -> pb.LexiconOutcome:
    """The entries that are there stay first, and take a gloss unless theirs was removed."""
    corpus = request.corpus
    current = versions.latest(session, corpus)
    if not found:
        often = f" {request.at_least} times" * (request.at_least > 1)
        raise Conflict(f"The corrected sentences of {corpus} give no word a lemma{often}.")
    kept = [] if request.replace else list(current)
    spelt = {folded_key(entry): entry.form for entry in kept}
    removed = set(session.scalars(select(RemovalRow.key).filter_by(corpus=corpus)))
    wanted = [
        entry._replace(
            form=spelt.get(key, entry.form),
            gloss="" if removed and _hash(entry, entry.gloss) in removed else entry.gloss,
        )
        for entry in found
        if (key := folded_key(entry)) in spelt or not removed or _hash(entry) not in removed
    ]
    lexicon = Lexicon([*kept, *wanted])
    outcome = versions.save(session, corpus, lexicon, request.annotator, "built from corrections")
    if left := len(found) - len(wanted):
        outcome.notes.append(f"Left out {left:,} that someone had removed or changed by hand.")
    return outcome


def _hash(entry: Entry, *gloss: str) -> str:
    return digest("\t".join([*folded_key(entry), *gloss]))


def _hashes(entry: Entry) -> list[str]:
    """Of the entry, and of its gloss, which can be removed by itself."""
    return [_hash(entry), _hash(entry, entry.gloss)] if entry.gloss else [_hash(entry)]


def _change(message: pb.EntryChange) -> Change:
    old = message.old
    change = Change(
        Entry(old.form, old.lemma, old.tag or MISSING, old.gloss)
        if message.HasField("old")
        else None,
        _typed(message.new) if message.HasField("new") else None,
    )
    if not any(change):
        raise InputError("A change needs the old entry, the new one, or both.")
    return change


def _typed(new: pb.LexiconEntry) -> Entry:
    try:
        entry = entry_of([new.form, new.lemma, new.tag, new.gloss])
    except InputError as error:
        raise InputError(f"Nothing was changed: {error}") from None
    if max(map(len, entry)) > MAX_CELL_LENGTH:
        raise InputError(f"A form, lemma or gloss has at most {MAX_CELL_LENGTH:,} characters.")
    return entry._replace(upos=tag_named(new.tag)) if plain(new.tag) else entry
