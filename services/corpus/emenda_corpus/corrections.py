"""Takes corrected sentences back from a file."""

from functools import partial

from sqlalchemy.orm import Session

from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus.arrivals import check_annotation
from emenda_corpus.drawings import Originals
from emenda_corpus.mending import with_deps_following, with_dropped_parts
from emenda_corpus.readings import save, why_closed
from emenda_corpus.returns import Returned
from emenda_corpus.revisions import HandedOut, add_revision, find_sentence, handed_out
from emenda_corpus.staleness import is_stale
from emenda_corpus.tables import CONFLICT, DONE, DRAFT, GOLD, IN_GOLD, UNANNOTATED, SentenceRow
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.marks import PREDICTED, marked
from emenda_treebank.sentence import Sentence
from emenda_treebank.structure import tree_fault


class Submission:
    """One submission, of any number of files, inside the caller's transaction."""

    def __init__(
        self, session: Session, request: pb.SubmitCorrectionsRequest, notes: Notes
    ) -> None:
        self._session = session
        self._request = request
        self._notes = notes
        self._seen: dict[int, tuple[Sentence, str]] = {}
        self._originals = Originals(
            session, request.corpus, request.annotator, notes, anywhere=request.outside_batches
        )
        self.report = pb.SubmitCorrectionsResponse()

    def add(self, returned: Returned) -> list[Sentence]:
        """Save a file's sentences, and return those that are done, as they were saved."""
        sentences = returned.sentences or self._originals.resolve(returned.drawings)
        return [done for each in sentences if (done := self._save(each, returned.source))]

    def _save(self, sentence: Sentence, source: str) -> Sentence | None:
        row, history = self._identify(sentence, source)
        if (
            tree_fault(sentence) and sentence == history.latest
        ):  # a draft from the editor, untouched
            self.report.unchanged += 1
            return None
        check_annotation(sentence, source)
        if row.number in self._seen:
            twin, place = self._seen[row.number]
            if twin != sentence:
                cause = f"sentence {row.sent_id} is also at {place}, with other annotation."
                raise InputError.at(source, sentence.line, cause)
            return None
        self._seen[row.number] = sentence, f"{source}:{sentence.line}"

        note = partial(self._notes.add, source, sentence.line)
        last, annotator = history.last_revision, self._request.annotator
        if reason := why_closed(row, history):
            if sentence not in history.versions:
                add_revision(self._session, row, sentence, CONFLICT, annotator, last, aside=True)
                self.report.conflicts.append(row.sent_id)
            note(f"the sentence {reason}: nothing was changed, and its history keeps any edits")
            return None
        if not self._request.overwrite:
            sentence = with_dropped_parts(sentence, history, note)
        sentence = with_deps_following(sentence, history, note)
        # Accepting a whole pre-annotation or draft as it is counts as a correction.
        settled = last.kind == DONE or not sentence.has_tree
        if settled and sentence == history.latest:
            self.report.unchanged += 1
            return None
        by_another = bool(history.saves) and last.annotator != annotator
        if not self._request.overwrite and is_stale(sentence, history, by_another=by_another):
            self.report.conflicts.append(row.sent_id)
            return None
        if by_another and last.annotator:
            note(f"took the place of a version by {last.annotator}, which the history keeps")
        # A correction that was imported without a tree can be mended without one.
        treeless = last.kind == DONE and not history.latest.has_tree
        kind = DONE if sentence.has_tree or treeless else DRAFT
        save(self._session, row, history, sentence, kind, annotator)
        if kind == DRAFT:
            self.report.drafts += 1
            note("a head or relation is missing: saved as a draft, which is not trained on")
            return None
        self.report.saved += 1
        return sentence

    def _identify(self, sentence: Sentence, source: str) -> tuple[SentenceRow, HandedOut]:
        corpus, annotator, sent_id = self._request.corpus, self._request.annotator, sentence.sent_id
        if sent_id is None:
            cause = "the sentence has no sent_id, by which it would be found. Keep the comments."
        elif (row := find_sentence(self._session, corpus, sent_id)) is None:
            cause = f"the corpus {corpus} has no sentence {sent_id}."
        elif not (history := handed_out(self._session, row, annotator)).has_had(sentence):
            cause = (
                f"sentence {sent_id} has another text in the corpus. "
                "Words may be split or merged, but their letters must stay."
            )
        elif marked(sentence, PREDICTED):
            return row, history  # which `check_annotation` refuses
        elif row.status not in IN_GOLD and marked(sentence, GOLD):
            cause = f"sentence {sent_id} is marked as gold, which must not be trained on."
        elif history.shown:
            return row, history
        elif row.status == UNANNOTATED:
            cause = f"sentence {sent_id} is in no batch. Import it as corrected instead."
        elif not self._request.outside_batches:
            cause = f"sentence {sent_id} is {row.status} and in no batch. Use `corpus correct`."
        else:
            return row, history
        raise InputError.at(source, sentence.line, cause)
