"""The HTTP API that the editor uses."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request
from pydantic import BaseModel, Field

from emenda_common.messages import enum_number, to_plain
from emenda_common.stubs import workbench_pb2 as pb
from emenda_common.stubs.controller_pb2 import GetAdviceRequest
from emenda_treebank import findings
from emenda_treebank.reader import read_one_sentence
from emenda_treebank.tokenisation import Retokenising
from emenda_web import audit
from emenda_web.backend import Back, Corpus, Me

router = APIRouter(prefix="/corpora/{corpus}", tags=["editor"])
_Count = Annotated[int, Field(ge=0, lt=2**31)]
_Id = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]
_Conllu = Annotated[str, Body(embed=True)]


class Taking(BaseModel):
    count: _Count = 1
    in_hand: list[_Id] = []
    passed: list[_Id] = []
    morphology: bool = False


class Saving(BaseModel):
    sent_id: _Id
    stint: _Id
    sequence: _Count
    based_on: _Count
    conllu: str = ""
    kind: Literal["draft", "morphology", "done"] = "draft"
    pinned: list[_Id] = []
    seconds: float = 0
    adjudicating: bool = False


class Marking(BaseModel):
    sent_id: _Id
    mark: Literal["hold", "skip", "flag", "unflag", "note", "exclude", "include", "yield"]
    text: str = ""
    key: _Id = ""
    adjudicating: bool = False


class Redividing(BaseModel):
    sent_id: _Id
    based_on: _Count
    word: _Count = Field(0, description="Begins the second half; 0 merges with the next sentence.")


class WordChange(BaseModel):
    conllu: str
    change: Literal["respell", "before", "after", "delete", "split", "merge", "token", "ungroup"]
    word: str
    form: str = ""
    words: list[str] = Field([], description="The parts of a split, or a token's words.")


@router.get("/queues/{queue}")
def list_queue(
    back: Back,
    me: Me,
    corpus: Corpus,
    queue: str,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    sent_ids: Annotated[str, Query(description="For the queue `listed`: an ID a line.")] = "",
) -> dict[str, Any]:
    request = pb.ListQueueRequest(
        corpus=corpus, annotator=me.name, queue=queue, offset=offset, sent_ids=sent_ids.split("\n")
    )
    return to_plain(back.services.workbench.ListQueue(request))


@router.post("/queues/{queue}/takings")
def take_sentences(
    back: Back, me: Me, corpus: Corpus, queue: str, taking: Taking
) -> dict[str, Any]:
    request = pb.TakeSentencesRequest(corpus=corpus, annotator=me.name, queue=queue, **dict(taking))
    return to_plain(back.services.workbench.TakeSentences(request))


@router.get("/sentence")
def open_sentence(
    back: Back, me: Me, corpus: Corpus, sent_id: str, adjudicating: bool = False
) -> dict[str, Any]:
    request = pb.OpenSentenceRequest(
        corpus=corpus, annotator=me.name, sent_id=sent_id, adjudicating=adjudicating
    )
    return to_plain(back.services.workbench.OpenSentence(request))


@router.post("/sentence/saves")
def save_sentence(
    http: Request, back: Back, me: Me, corpus: Corpus, saving: Saving
) -> dict[str, Any]:
    if saving.adjudicating and saving.kind == "done" and saving.conllu:
        audit.remark(http, adjudicated=saving.sent_id)
    request = pb.SaveSentenceRequest(corpus=corpus, annotator=me.name, **dict(saving))
    return to_plain(back.services.workbench.SaveSentence(request).standing)


@router.post("/sentence/marks")
def mark_sentence(
    http: Request, back: Back, me: Me, corpus: Corpus, marking: Marking
) -> dict[str, Any]:
    if marking.mark in ("exclude", "include"):
        audit.remark(http, **{marking.mark: marking.sent_id})
    fields = dict(marking) | {"mark": enum_number(pb.Mark.DESCRIPTOR, marking.mark)}
    request = pb.MarkSentenceRequest(corpus=corpus, annotator=me.name, **fields)
    return to_plain(back.services.workbench.MarkSentence(request).standing)


@router.post("/sentence/redivisions")
def redivide_sentence(
    http: Request, back: Back, me: Me, corpus: Corpus, redividing: Redividing
) -> dict[str, Any]:
    audit.remark(http, sent_id=redividing.sent_id, word=redividing.word)
    request = pb.RedivideSentenceRequest(corpus=corpus, annotator=me.name, **dict(redividing))
    return to_plain(back.services.workbench.RedivideSentence(request))


@router.post("/sentence/words")
def retokenise_sentence(corpus: Corpus, asked: WordChange) -> dict[str, Any]:
    """Gives the sentence with its words changed, and each old word's new ID. Saves nothing."""
    sentence, word = Retokenising(read_one_sentence(asked.conllu)), asked.word
    match asked.change:
        case "respell":
            sentence.respell(word, asked.form)
        case "before" | "after":
            sentence.insert(word, asked.form, before=asked.change == "before")
        case "delete":
            sentence.delete(word)
        case "split":
            sentence.split(word, asked.words)
        case "merge":
            sentence.merge(word)
        case "token":
            sentence.set_token(word, asked.form, asked.words)
        case "ungroup":
            sentence.ungroup(word)
    changed, ids = sentence.result()
    return {"conllu": changed.to_conllu(), "ids": ids}


@router.post("/sentence/checks")
def check_sentence(back: Back, corpus: Corpus, conllu: _Conllu) -> dict[str, Any]:
    """The validator's findings, and each word's precedents."""
    request = pb.GetPrecedentsRequest(corpus=corpus, conllu=conllu)
    precedents = to_plain(back.services.workbench.GetPrecedents(request))["words"]
    found = findings.check(read_one_sentence(conllu))
    return {"findings": [each._asdict() for each in found], "precedents": precedents}


@router.post("/sentence/advice")
def get_advice(
    back: Back, corpus: Corpus, conllu: _Conllu, round: Annotated[int, Body(ge=0, lt=2**31)] = 0
) -> dict[str, Any]:
    """The model's reading of the cells that `conllu` leaves empty, and every cell's runners-up."""
    request = GetAdviceRequest(corpus=corpus, round=round, conllu=conllu)
    return to_plain(back.services.controller.GetAdvice(request).advice)


@router.get("/labels")
def get_labels(back: Back, corpus: Corpus) -> dict[str, Any]:
    return to_plain(back.services.workbench.GetLabels(pb.GetLabelsRequest(corpus=corpus)))


@router.get("/progress")
def get_progress(back: Back, me: Me, corpus: Corpus) -> dict[str, Any]:
    request = pb.GetProgressRequest(corpus=corpus, annotator=me.name)
    return to_plain(back.services.workbench.GetProgress(request))
