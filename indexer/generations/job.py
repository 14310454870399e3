"""The right to reindex, which one process holds at a time, and the switch that ends it."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from indexer.generations.catalog import Catalog, Generation, Job
from indexer.generations.generations import Generations
from wirecore.errors import BabelwireError, ConflictError, first_line
from wirecore.retry import patiently

HEARTBEAT_SECONDS = 1.0
# Taking over too early is safe: the first owner can no longer write the job.
DEAD_SECONDS = 8.0


def is_running(job: Job) -> bool:
    return job.owner is not None and time.time() - job.heartbeat < DEAD_SECONDS


def cancel(generations: Generations) -> bool:
    """False where there was nothing to cancel. The owner stops at its next step."""
    if had_job := generations.catalog().job is not None:
        generations.update(lambda catalog: _abandoned(catalog, "cancelled"))
    generations.finish_dropping()
    return had_job


def report_problem(generations: Generations, generation: str, problem: str) -> None:
    """How a worker tells the owner."""

    def noted(catalog: Catalog) -> Catalog:
        job = catalog.job
        return replace(catalog, job=replace(job, problem=problem)) if job and job.generation == generation else catalog

    generations.update(noted)


def stop_mirroring(generations: Generations, generation: str) -> Catalog:
    """For a live write that has not reached the mirror. The owner must compare with the log again."""
    return generations.update(lambda old: replace(old, mirror=None) if old.mirror == generation else old)


def report_failure_to_start(generations: Generations, problem: str) -> None:
    generations.update(lambda catalog: replace(catalog, last_outcome=f"failed: {problem}"))


def _abandoned(catalog: Catalog, outcome: str) -> Catalog:
    if not (job := catalog.job):
        return catalog
    return replace(catalog.without([job.generation] * job.is_new), job=None, mirror=None, last_outcome=outcome)


class Lease:
    """A context manager. Leaving it before `switch` or `abandon` keeps the job, to be resumed."""

    def __init__(self, generations: Generations, target: Generation, patience: float, force: bool) -> None:
        self._generations, self._patience, self._owner = generations, patience, secrets.token_hex(8)
        self._progress: dict[str, Any] = {}
        self._silent_since: float | None = None
        self._left = threading.Event()
        self._heart = threading.Thread(target=self._keep_beating, daemon=True)
        self._force, self.target = force, target

    def __enter__(self) -> Self:
        self._wait_for_silence()
        self.is_resumed = self._generations.catalog().job is not None
        claimed = self._generations.update(self._claimed)
        self.job = self._own_job(claimed)
        self.target = claimed.generations[self.job.generation]
        self._heart.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._left.set()
        self._heart.join()
        with suppress(BabelwireError):
            problem = first_line(error) if isinstance(error, Exception) else None
            released = self._changing(owner=None, problem=problem)
            self._generations.update(lambda catalog: replace(released(catalog), mirror=None))

    def note(self, **progress: Any) -> None:
        """Written with the next heartbeat. Raises ConflictError once the job has been cancelled."""
        self._progress = self._progress | progress
        self.job = self._own_job(patiently(self._generations.catalog, self._patience))

    def start_mirroring(self) -> None:
        self._update(lambda catalog: replace(catalog, mirror=self.target.name))

    def switch(self) -> bool:
        """False where a live write has missed the mirror since `start_mirroring`."""
        name = self.target.name
        outcome = f"switched to {name}, {self.target.model.name}"

        def switched(old: Catalog) -> Catalog:
            if old.mirror != name:
                return old
            return replace(old, active=name, previous=old.active, mirror=None, job=None, last_outcome=outcome)

        try:
            return self._update(switched).active == name
        except ConflictError:
            # A write whose answer was lost has still switched.
            if self._generations.catalog().active != name:
                raise
            return True

    def abandon(self, outcome: str) -> None:
        self._update(lambda catalog: _abandoned(catalog, outcome))
        self._generations.finish_dropping()

    def _wait_for_silence(self) -> None:
        """A killed owner looks alive until its heartbeat fails to come."""
        first, deadline = self._generations.catalog().job, time.monotonic() + DEAD_SECONDS
        while first and (job := self._generations.catalog().job) and is_running(job):
            if job.heartbeat != first.heartbeat:
                raise _already_running()
            if time.monotonic() > deadline:
                break
            time.sleep(HEARTBEAT_SECONDS / 5)
        self._silent_since = first.heartbeat if first else None

    def _claimed(self, catalog: Catalog) -> Catalog:
        job, target = catalog.job, self.target
        if job and job.owner and job.heartbeat != self._silent_since:
            raise _already_running()
        unfinished = catalog.generations[job.generation] if job else target
        if (unfinished.model.fingerprint, unfinished.preparation) != (target.model.fingerprint, target.preparation):
            raise ConflictError(
                f"the change to {unfinished.model.name} is unfinished; run it again, or: babelwire reindex --cancel"
            )
        if not job:
            if target.name == catalog.active or target.name in catalog.dropping:
                raise ConflictError("the generations have just changed; look at them, and try again")
            job = Job(target.name, is_new=target.name not in catalog.generations)
            catalog = replace(catalog, generations=catalog.generations | {target.name: target})
        # An article that only raised gets another chance, since its cause may have been mended.
        fatal = {id: setback for id, setback in job.setbacks.items() if setback.deaths}
        job = replace(job, owner=self._owner, heartbeat=time.time(), problem=None, setbacks=fatal)
        return replace(catalog, mirror=None, job=replace(job, is_forced=job.is_forced or self._force))

    def _own_job(self, catalog: Catalog) -> Job:
        if not catalog.job or catalog.job.owner != self._owner:
            raise ConflictError("this run was cancelled, or another has taken it over")
        return catalog.job

    def _changing(self, **changes: Any) -> Callable[[Catalog], Catalog]:
        return lambda catalog: replace(catalog, job=replace(self._own_job(catalog), **self._progress | changes))

    def _update(self, change: Callable[[Catalog], Catalog]) -> Catalog:
        def if_still_owner(catalog: Catalog) -> Catalog:
            self._own_job(catalog)
            return change(catalog)

        return patiently(lambda: self._generations.update(if_still_owner), self._patience)

    def _keep_beating(self) -> None:
        while not self._left.wait(HEARTBEAT_SECONDS):
            with suppress(BabelwireError):
                self._generations.update(self._changing(heartbeat=time.time()))


def _already_running() -> ConflictError:
    return ConflictError("a reindex or rollback is running; wait for it, or run: babelwire reindex --cancel")
