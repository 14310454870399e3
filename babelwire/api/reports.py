"""count and export."""

import json
from itertools import chain
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from babelwire.api.parameters import model_of
from babelwire.reports.counting import Counting
from babelwire.reports.counts import Counts
from babelwire.reports.exporting import Exporting
from babelwire.reports.files import MEDIA_TYPES, ExportFile
from babelwire.search.options import CountOptions, ExportOptions

_TEXT = "A text: what scores 0.5 or more for it counts"
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_FILE: dict[int | str, dict[str, object]] = {200: {"content": dict.fromkeys(MEDIA_TYPES.values(), _BINARY)}}


class Count(model_of(CountOptions)):  # type: ignore[misc]
    q: str | None = Field(None, description=_TEXT)


class Export(model_of(ExportOptions)):  # type: ignore[misc]
    q: str | None = Field(None, description=_TEXT)
    format: Literal["csv", "xlsx", "jsonl"] = "jsonl"


def router(counting: Counting, exporting: Exporting) -> APIRouter:
    routes = APIRouter()

    @routes.post("/count")
    def count_by_long_query(request: Count) -> Counts:
        return counting.count(request.q, **request.model_dump(exclude={"q"}))

    @routes.get("/count")
    def count(request: Annotated[Count, Query()]) -> Counts:
        return count_by_long_query(request)

    @routes.post("/export", response_class=StreamingResponse, responses=_FILE)
    def export_by_long_query(request: Export) -> StreamingResponse:
        listing = exporting.listing(request.q, True, **request.model_dump(exclude={"q", "format"}))
        pieces = iter(ExportFile(listing, request.format))
        # An outage at the start still gets its own status.
        first = next(pieces, b"")
        headers = {"Content-Disposition": f'attachment; filename="export.{request.format}"'}
        if listing.warnings:
            headers["Babelwire-Warnings"] = json.dumps(listing.warnings[:3]).replace("\x7f", "")
        return StreamingResponse(chain([first], pieces), media_type=MEDIA_TYPES[request.format], headers=headers)

    @routes.get("/export", response_class=StreamingResponse, responses=_FILE)
    def export(request: Annotated[Export, Query()]) -> StreamingResponse:
        return export_by_long_query(request)

    return routes
