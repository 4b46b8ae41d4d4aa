"""The rules that a corpus chooses."""

from pydantic import BaseModel, ConfigDict


class PreparationSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
