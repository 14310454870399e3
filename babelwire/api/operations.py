"""Status, and starting, watching and cancelling a reindex."""

import threading
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from babelwire.news_index import NewsIndex
from babelwire.status import Status
from indexer.generations.generations import Generations
from indexer.generations.job import report_failure_to_start
from reranker.registry import reranker_names
from wirecore.errors import BabelwireError, ConflictError, NotFoundError, first_line
from wirecore.progress import Progress
from wirecore.settings import Settings

# Longer than it takes to learn that another run is alive. A download may take longer still.
_START_SECONDS = 15


class Reindex(BaseModel):
    model: str = Field(pattern=r"^[^\x00]{1,1000}$")
    force: bool = False


class Watched(BaseModel):
    running: bool
    job: dict[str, Any] | None
    last_outcome: str | None


class _Background:
    """One reindex or rollback at a time, which outlives its request."""

    def __init__(self, generations: Generations) -> None:
        self._generations, self._busy = generations, threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._busy.locked()

    def start(self, work: Callable[[Progress], object]) -> None:
        """Raises what stops it from starting."""
        if not self._busy.acquire(blocking=False):
            raise ConflictError("a reindex or rollback is running; wait for it, or cancel it")
        settled, answered, refusals = threading.Event(), threading.Event(), list[Exception]()
        # So that a failure at the moment of the answer is either in the answer or recorded.
        answering = threading.Lock()

        def run() -> None:
            try:
                work(lambda *_: settled.set())
            except Exception as error:
                # Once it has started, the job records its own end.
                if not settled.is_set():
                    with answering:
                        refusals.append(error)
                        if answered.is_set():
                            report_failure_to_start(self._generations, first_line(error))
                if not isinstance(error, BabelwireError):
                    raise
            finally:
                self._busy.release()
                settled.set()

        threading.Thread(target=run, daemon=True).start()
        settled.wait(_START_SECONDS)
        with answering:
            answered.set()
        if refusals:
            raise refusals[0]


def router(news: NewsIndex, generations: Generations, settings: Settings) -> APIRouter:
    routes, background = APIRouter(), _Background(generations)

    @routes.get("/status")
    def status() -> Status:
        return news.status()

    @routes.get("/rerankers")
    def rerankers() -> list[str]:
        """The default one comes first."""
        return reranker_names()

    @routes.get("/reindex")
    def watch_reindex() -> Watched:
        is_starting, state = background.is_running, news.status()
        is_running = is_starting or bool(state.reindex and state.reindex["running"])
        return Watched(running=is_running, job=state.reindex, last_outcome=state.last_reindex)

    @routes.post("/reindex", status_code=202)
    def start_reindex(request: Reindex) -> Watched:
        is_known = any(each["model"] == request.model for each in news.status().generations)
        if not (is_known or settings.allows_model(request.model)):
            raise HTTPException(403, "that model is not in BABELWIRE_ALLOWED_MODELS")
        background.start(lambda progress: news.reindex(request.model, force=request.force, progress=progress))
        return watch_reindex()

    @routes.delete("/reindex")
    def cancel_reindex() -> Watched:
        if not news.cancel_reindex():
            raise NotFoundError("there is no reindex or rollback to cancel")
        return watch_reindex()

    @routes.post("/rollback", status_code=202)
    def start_rollback() -> Watched:
        background.start(lambda progress: news.rollback(progress=progress))
        return watch_reindex()

    return routes
