"""The report: every analysis in one file that needs no server."""

import hashlib
import io
import zipfile
from base64 import b64encode
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from emenda_common.tables import now
from emenda_treebank.analysis.formats import to_csv, to_latex
from emenda_treebank.preparation.settings import PreparationSettings
from emenda_web.charts import to_svg
from emenda_web.rendering import document

TITLES = {
    "scores": "Scores and significance",
    "stop": "When to stop",
    "errors": "What is still wrong",
    "consistency": "Consistency",
    "review": "Review queue",
    "coverage": "Lexicon coverage",
    "start": "Where to start",
}
_STATIC = Path(__file__).parent / "static"


def to_html(corpus: Mapping[str, Any], sections: Mapping[str, Any]) -> str:
    script = (_STATIC / "cases.js").read_text("utf-8")
    rules = PreparationSettings.model_validate(corpus["settings"]["preparation"])
    return document(
        "report",
        corpus=corpus,
        sections=sections,
        titles=TITLES,
        preparation=rules.model_dump(exclude_defaults=True),
        made=now(),
        version=version("emenda"),
        style="".join(
            (_STATIC / each).read_text("utf-8") for each in ("analysis.css", "report.css")
        ),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def to_zip(page: str, sections: Mapping[str, Any]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("report.html", page)
        for kind, analysis in sections.items():
            for key, table in analysis["tables"].items():
                archive.writestr(f"tables/{kind}-{key}.csv", to_csv(table))
                archive.writestr(f"tables/{kind}-{key}.tex", to_latex(table))
            for key, plot in analysis["plots"].items():
                archive.writestr(f"figures/{kind}-{key}.svg", to_svg(plot))
    return packed.getvalue()
