"""search, similar and compare."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from babelwire.api.metrics import Metrics
from babelwire.news_index import NewsIndex
from babelwire.search.query import MAX_CANDIDATES, MAX_TOP
from babelwire.search.results import Comparison, Hits
from indexer.generations.generations import Generations
from reranker.explanation import Match
from reranker.registry import checked_name
from wirecore.errors import NotFoundError

Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Options(BaseModel):
    """docs/search.md describes them. A misspelt filter is refused, since ignoring it would widen the search."""

    model_config = ConfigDict(extra="forbid")

    lang: Names = []
    not_lang: Names = []
    source: Names = []
    code: Names = []
    since: str | None = None
    until: str | None = None
    top: int = Field(10, ge=1, le=MAX_TOP)
    reranker: str | None = None
    explain: bool = False
    collapse: bool = False
    min_score: float | None = None
    sort: Literal["score", "newest"] = "score"
    candidates: int | None = Field(None, ge=1, le=MAX_CANDIDATES)
    offset: int = Field(0, ge=0, le=MAX_CANDIDATES)
    cursor: str | None = Field(None, description="The `next` of the page before")


class Search(Options):
    q: str = Field(description="A query, a headline or a whole article")


class Similar(Options):
    id: str


class Compare(BaseModel):
    a: str | dict[str, Any] = Field(description="An id or an article")
    b: str | dict[str, Any]
    reranker: str | None = None


class Hit(BaseModel):
    id: str
    score: float
    lang: str
    title: str
    lead: str
    published: str | None
    source: str | None
    url: str | None
    codes: list[str]
    story: str | None
    matches: list[Match] = []
    others: list["Hit"] = []


class Page(BaseModel):
    hits: list[Hit]
    reranker: str = Field(description="The one applied")
    degraded: bool = Field(description="The hits are in kNN order, because the reranker asked for gave no answer")
    warnings: list[str]
    next: str | None


def router(news: NewsIndex, generations: Generations, metrics: Metrics) -> APIRouter:
    routes = APIRouter()

    def page(find: Callable[..., Hits], subject: str, options: Options) -> Page:
        hits = find(subject, **options.model_dump(exclude={"q", "id"}))
        is_degraded = hits.reranker != checked_name(options.reranker)
        metrics.count_search(hits, is_degraded)
        shown = [Hit(**hit.to_dict()) for hit in hits]
        return Page(hits=shown, reranker=hits.reranker, degraded=is_degraded, warnings=[*hits.warnings], next=hits.next)

    def search_even_if_empty(text: str, **options: Any) -> Hits:
        try:
            return news.search(text, **options)
        except NotFoundError:
            if generations.find_catalog():
                raise
            return Hits([], checked_name(options["reranker"]), ["nothing has been ingested yet"])

    @routes.get("/search")
    def search(request: Annotated[Search, Query()]) -> Page:
        return page(search_even_if_empty, request.q, request)

    @routes.post("/search")
    def search_by_long_text(request: Search) -> Page:
        return page(search_even_if_empty, request.q, request)

    @routes.get("/similar")
    def similar(request: Annotated[Similar, Query()]) -> Page:
        return page(news.similar, request.id, request)

    @routes.get("/compare")
    def compare_stored(a: str, b: str, reranker: str | None = None) -> Comparison:
        return news.compare(a, b, reranker=reranker)

    @routes.post("/compare")
    def compare(request: Compare) -> Comparison:
        return news.compare(request.a, request.b, reranker=request.reranker)

    return routes
