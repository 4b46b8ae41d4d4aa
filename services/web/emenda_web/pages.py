"""The pages. They read through the API's functions, and their forms write through the API."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from emenda_common.corpus_settings import CorpusSettings
from emenda_common.errors import NotFound
from emenda_treebank.analysis.result import Series, lines
from emenda_web import (
    account_api,
    accounts,
    auxiliary_api,
    corpus_api,
    editor_api,
    model_api,
    round_api,
    team_api,
)
from emenda_web.backend import Back, Backend, Corpus, Me
from emenda_web.rendering import page
from emenda_web.setting_fields import groups_of

router = APIRouter(include_in_schema=False)
METRICS = ("UPOS", "Lemmas", "UAS", "LAS", "MLAS")
_Offset = Annotated[int, Query(ge=0, lt=2**31)]


@router.get("/")
def overview(request: Request, back: Back, me: Me) -> Response:
    corpora = corpus_api.list_corpora(back, me)["corpora"]
    for corpus in corpora:
        corpus["rounds"] = round_api.list_rounds(back, corpus["name"])["rounds"]
    return page(request, "overview", corpora=corpora)


@router.get("/corpora/{corpus}")
def corpus_page(request: Request, back: Back, me: Me, corpus: Corpus) -> Response:
    rounds = round_api.list_rounds(back, corpus)["rounds"]
    scored = [each for each in rounds if each["scores"]]
    scores = (
        Series(metric, [r["words"] for r in scored], [r["scores"][metric]["f1"] for r in scored])
        for metric in ("UPOS", "LAS", "MLAS")
    )
    rated = [each for each in rounds if each["correction_rate"] is not None]
    rates = Series("", [r["words"] for r in rated], [r["correction_rate"] for r in rated])
    plots = [
        lines("Learning curve", "Corrected words", "F1 on gold (%)", scores),
        lines(
            "Correction rate", "Corrected words", "Head or relation (%)", [rates], from_zero=True
        ),
    ]
    return page(
        request,
        "corpus",
        corpus=corpus_api.get_corpus(back, corpus),
        rounds=rounds,
        metrics=METRICS if scored else (),
        progress=editor_api.get_progress(back, me, corpus),
        plots=[each for each in plots if each["series"]],
    )


@router.get("/corpora/{corpus}/edit")
def editor_page(request: Request, back: Back, corpus: Corpus) -> Response:
    return page(request, "editor", corpus=corpus_api.get_corpus(back, corpus))


@router.get("/corpora/{corpus}/data")
def data_page(request: Request, back: Back, corpus: Corpus) -> Response:
    return page(request, "data", corpus=corpus_api.get_corpus(back, corpus))


@router.get("/corpora/{corpus}/models")
def models_page(request: Request, back: Back, me: Me, corpus: Corpus) -> Response:
    models = model_api.list_models(back, me)["models"]
    shared = [each for each in team_api.list_shared(back)["shared"] if each["kind"] == "model"]
    return page(
        request,
        "models",
        corpus=corpus_api.get_corpus(back, corpus),
        models=[each for each in models if each["corpus"] == corpus],
        offered=[each["name"] for each in (*shared, *models)],
        metrics=METRICS,
        **auxiliary_api.list_auxiliaries(back, corpus),
        run=if_any(model_api.get_run, back, corpus, "latest"),
        annotation=if_any(model_api.get_annotation, back, corpus),
    )


@router.get("/corpora/{corpus}/auxiliary/{treebank}")
def auxiliary_page(request: Request, back: Back, corpus: Corpus, treebank: str) -> Response:
    view = corpus_api.get_corpus(back, corpus)
    listed = auxiliary_api.list_auxiliaries(back, corpus)["auxiliaries"]
    auxiliary = next((each for each in listed if each["name"] == treebank), None)
    comparable = view["corrected"]["sentences"] or not auxiliary
    report = auxiliary_api.compare_auxiliary(back, corpus, treebank) if comparable else None
    return page(request, "auxiliary", corpus=view, auxiliary=auxiliary, report=report)


@router.get("/corpora/{corpus}/settings")
def settings_page(request: Request, back: Back, corpus: Corpus) -> Response:
    view = corpus_api.get_corpus(back, corpus)
    return page(
        request, "settings", corpus=view, groups=groups_of(CorpusSettings, view["settings"])
    )


@router.get("/corpora/{corpus}/team")
def team_page(request: Request, back: Back, corpus: Corpus, offset: _Offset = 0) -> Response:
    return page(
        request,
        "team",
        corpus=corpus_api.get_corpus(back, corpus),
        provider=back.provider is not None,
        offset=offset,
        **team_api.list_members(back, corpus),
        **team_api.list_corpus_audit(back, corpus, offset),
    )


@router.get("/account")
def account_page(request: Request, back: Back, me: Me) -> Response:
    with back.database.read() as session:
        user = accounts.lookup(session, me.name)
    return page(
        request, "account", user=user and accounts.view(user), **account_api.list_tokens(back, me)
    )


@router.get("/admin")
def admin_page(request: Request, back: Back, me: Me, offset: _Offset = 0) -> Response:
    return page(
        request,
        "admin",
        usage=team_api.get_usage(back)["corpora"],
        offset=offset,
        **account_api.list_users(back),
        **account_api.list_audit(back, offset),
        **team_api.list_shared(back),
        **model_api.list_models(back, me),
    )


def if_any(route: Any, back: Backend, *arguments: str) -> Any:
    try:
        return route(back, *arguments)
    except NotFound:
        return None
