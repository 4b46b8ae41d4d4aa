"""Puts back what an editor dropped from a sentence, and lets DEPS follow its tree."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from emenda_corpus.revisions import HandedOut
from emenda_treebank.marks import MARK
from emenda_treebank.preparation.records import without_record
from emenda_treebank.sentence import MISSING, Row, Sentence, key_of

Note = Callable[[str], None]


def with_dropped_parts(sentence: Sentence, history: HandedOut, note: Note) -> Sentence:
    """Restore imported comments that are gone, and MISC or an enhanced graph if all of it is."""
    stored = history.latest
    if (comments := _with_lost_comments(sentence.comments, history)) != sentence.comments:
        note("comments are missing: kept the stored ones")
        sentence = replace(sentence, comments=comments)
    if stored.has_enhanced_graph and all(row.deps == MISSING for row in sentence.rows):
        if _spelling(stored.tokens(), stored.words) == _spelling(sentence.tokens(), sentence.words):
            note("DEPS is missing: kept the stored enhanced graph")
            new = {row.id: row for row in sentence.rows}
            rows = [new.get(row.id, row)._replace(deps=row.deps) for row in stored.rows]
            sentence = replace(sentence, rows=rows)
        else:
            note("the words have changed, and the enhanced graph is gone: the history keeps it")
    misc = {row[:2]: row.misc for row in stored.rows}
    noted = _is_noted(stored.words) and not _is_noted(sentence.words)
    if noted and all(row[:2] in misc for row in sentence.rows):
        note("MISC is missing: kept the stored one")
        sentence = replace(sentence, rows=[r._replace(misc=misc[r[:2]]) for r in sentence.rows])
    return sentence


def _with_lost_comments(returned: Sequence[str], history: HandedOut) -> list[str]:
    stored = history.latest.comments
    imported = Counter(
        key_of(each) for each in history.imported.comments if not each.startswith(MARK)
    )
    lost = (imported & Counter(map(key_of, stored))) - Counter(map(key_of, returned))
    absent = Counter(stored) - Counter(returned)
    comments, place = list(returned), 0
    for comment in stored:  # each goes back behind the one that it followed
        if lost[key := key_of(comment)] and absent[comment]:
            comments.insert(place, comment)
            lost[key] -= 1
            absent[comment] -= 1
        if key in (keys := [key_of(each) for each in comments[place:]]):
            place += keys.index(key) + 1
    return comments


def _spelling(*parts: Iterable[Row]) -> list[tuple[str, str]]:
    return [row[:2] for part in parts for row in part]


def _is_noted(rows: Sequence[Row]) -> bool:
    return any(without_record(row).misc not in (MISSING, "SpaceAfter=No") for row in rows)


def with_deps_following(sentence: Sentence, history: HandedOut, note: Note) -> Sentence:
    """An annotator changes HEAD and DEPREL, and leaves DEPS as it was handed out."""
    known = {MISSING} | {word.deps for each in history.versions for word in each.words}
    if not all(word.deps == word.edge or word.deps in known for word in sentence.words):
        return sentence
    if history.latest.has_enhanced_graph:
        if [word.edge for word in sentence.words] != [w.edge for w in history.imported.words]:
            note("the tree has changed, but not the enhanced graph in DEPS: check it")
    elif any(word.deps != MISSING for word in (*history.imported.words, *history.latest.words)):
        return sentence.with_words(word._replace(deps=word.edge) for word in sentence.words)
    return sentence
