"""Words that the API, the client and the command share."""

from typing import Literal

DEFAULT_PORT = 8470
REPLAY = "replay"
"""The annotator of a replay's corrections, who is nobody to credit."""

Status = Literal["unannotated", "corrected", "gold"]
Selection = Literal["unannotated", "corrected", "gold", "reserved", "review", "excluded"]
"""The statuses that can be exported. Only those of `Status` can be imported."""
Role = Literal["viewer", "annotator", "manager"]
Strategy = Literal["active", "uncertainty", "diversity", "stratified"]
Format = Literal["conllu", "brat"]
AnalysisKind = Literal["start", "scores", "errors", "consistency", "review", "coverage", "stop"]
FOLDS = 5
