"""The HTTP API for search, rewrites and documents' metadata."""

from fastapi import APIRouter

router = APIRouter(prefix="/corpora/{corpus}", tags=["search"])
