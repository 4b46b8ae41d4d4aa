"""The HTTP API for preparation and releases."""

from fastapi import APIRouter

router = APIRouter(prefix="/corpora/{corpus}", tags=["corpora"])
