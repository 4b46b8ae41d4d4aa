"""Fills the pages' templates in."""

from base64 import b64encode
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.templating import Jinja2Templates
from jinja2.filters import do_filesizeformat

from emenda_common.access import ACTOR, Rank
from emenda_treebank.analysis import formats
from emenda_web.charts import to_svg


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _moment(time: datetime | str | None) -> str:
    return str(time or "")[:16].replace("T", " ")


def _embedded(text: str, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(text.encode()).decode()}"


_templates = Jinja2Templates(Path(__file__).parent / "templates")
_templates.env.globals["Rank"] = Rank
_templates.env.filters |= {
    "thousands": "{:,}".format,
    "percent": lambda share: f"{100 * share:.1f}",
    "segment": lambda text: quote(str(text), safe=""),
    "duration": _duration,
    "moment": _moment,
    "size": do_filesizeformat,
    "embedded": _embedded,
    "cell": formats.cell_text,
    "csv": formats.to_csv,
    "latex": formats.to_latex,
    "svg": to_svg,
}


def page(request: Request, template: str, status: int = 200, **facts: Any) -> Response:
    facts |= {"me": ACTOR.get(), "page": template}
    return _templates.TemplateResponse(request, f"{template}.html", facts, status)


def document(template: str, **facts: Any) -> str:
    """A file that stands by itself."""
    return _templates.get_template(f"{template}.html").render(facts)
