"""Gathers what a release is made from: finished sentences, their documents and their history."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus.corpora import find_corpus, settings_of
from emenda_corpus.exports import ACCEPTED
from emenda_corpus.search import rewrites
from emenda_corpus.tables import (
    CORRECTED,
    DONE,
    GOLD,
    MORPHOLOGY,
    PREDICTED,
    RESERVED,
    RETIRED,
    REVIEW,
    DrawnRow,
    RevisionRow,
    SentenceRow,
)
from emenda_treebank.errors import InputError
from emenda_treebank.provenance import begins_document, document_comments
from emenda_treebank.release.contents import Facts
from emenda_treebank.release.parts import BY_HAND, IMPORTED, MODEL, Document, Source
from emenda_treebank.sentence import Sentence

_HAS_A_HEAD = re.compile(r"\n[0-9]+(?:\t[^\t]*){5}\t[0-9]")


def gather(session: Session, request: pb.ExportReleaseRequest) -> tuple[Facts, list[Source]]:
    corpus = request.corpus
    settings, treebank = settings_of(find_corpus(session, corpus)), _identifier(request)
    annotators, origins = _histories(session, corpus, request.nobody)
    query = ACCEPTED.add_columns(
        SentenceRow.number, SentenceRow.place, SentenceRow.file, SentenceRow.status
    ).where(SentenceRow.corpus == corpus, SentenceRow.status != RETIRED)
    sources, documents, unfinished = [], 0, 0
    document, last_file = Document(0, ()), None
    for conllu, _, number, place, file, status in session.execute(query):
        comments = Sentence.from_conllu(conllu).comments if "newdoc" in conllu else ()
        if (begins := begins_document(comments)) or file != last_file:
            document = Document(place, document_comments(comments) if begins else ())
            documents, last_file = documents + 1, file
        unfinished += status in (REVIEW, RESERVED)
        if status in (CORRECTED, GOLD):
            origin, names = origins.get(number, IMPORTED), sorted(annotators.get(number, ()))
            sources.append(Source(conllu, place, document, status == GOLD, origin, names))
    facts = Facts(
        corpus,
        re.split("[-_]", settings["language"])[0].lower(),
        treebank,
        licence=settings["licence"],
        genre=request.genre,
        contact=request.contact,
        documents=documents,
        unfinished=unfinished,
    )
    return facts, sources


def _identifier(request: pb.ExportReleaseRequest) -> str:
    if request.treebank and not re.fullmatch("[A-Za-z]{1,63}", request.treebank):
        raise InputError(
            "A treebank's identifier has up to 63 letters from A to Z, and nothing else."
        )
    name = unicodedata.normalize("NFKD", request.treebank or request.corpus).lower()
    return re.sub("[^a-z]", "", name) or "treebank"


def _histories(
    session: Session, corpus: str, nobody: Sequence[str]
) -> tuple[dict[int, set[str]], dict[int, str]]:
    """Who finished each sentence or a pass over it, and what they began from."""
    annotators: dict[int, set[str]] = defaultdict(set)
    origins: dict[int, str] = {}
    revisions = select(RevisionRow.sentence).filter_by(corpus=corpus)
    finished = revisions.add_columns(RevisionRow.number, RevisionRow.annotator, RevisionRow.stint)
    by_rule = rewrites.revisions_made(session, corpus)
    for sentence, number, annotator, stint in session.execute(
        finished.where(RevisionRow.kind.in_((DONE, MORPHOLOGY))).order_by(RevisionRow.number)
    ):
        if annotator.strip() not in ("", *nobody) and (sentence, number) not in by_rule:
            annotators[sentence].add(annotator)
        origins.setdefault(sentence, BY_HAND if stint else IMPORTED)
    shown = select(DrawnRow.sentence, DrawnRow.shown).filter_by(corpus=corpus)
    predicted = revisions.add_columns(RevisionRow.conllu).where(RevisionRow.kind == PREDICTED)
    # The lexicon alone gives no heads.
    for sentence, conllu in [*session.execute(shown), *session.execute(predicted)]:
        origins[sentence] = MODEL if _HAS_A_HEAD.search(conllu or "") else BY_HAND
    return annotators, origins
