"""The pages of the analyses."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from emenda_common.vocabulary import AnalysisKind
from emenda_web import analysis_api, corpus_api, model_api, report
from emenda_web.analysis_api import Model, Worth
from emenda_web.backend import Back, Corpus, Me
from emenda_web.pages import if_any
from emenda_web.rendering import page

router = APIRouter(prefix="/corpora/{corpus}/analyses", include_in_schema=False)


@router.get("")
def analyses_page(back: Back, me: Me, corpus: Corpus) -> Response:
    """Goes on to the one that a corpus at this stage needs first."""
    models = model_api.list_models(back, me, corpus)["models"]
    begun = any(each["kind"] != "baseline" for each in models)
    return RedirectResponse(f"analyses/{'scores' if begun else 'start'}", 303)


@router.get("/{kind}")
def analysis_page(
    request: Request,
    back: Back,
    me: Me,
    corpus: Corpus,
    kind: AnalysisKind,
    model: Model = "",
    against: str = "",
    worth: Worth = None,
) -> Response:
    return page(
        request,
        "analyses",
        corpus=corpus_api.get_corpus(back, corpus),
        kind=kind,
        titles=report.TITLES,
        asked={"model": model, "against": against, "worth": worth},
        models=[each["name"] for each in model_api.list_models(back, me, corpus)["models"]],
        validation=if_any(analysis_api.get_validation, back, corpus),
        analysis=analysis_api.analysis_or_lack(
            back, corpus, kind, subject=model, against=against, worth=worth
        ),
    )
