"""The HTTP API for the lexicon and the reference word lists."""

from fastapi import APIRouter

router = APIRouter(prefix="/corpora/{corpus}", tags=["lexicon"])
