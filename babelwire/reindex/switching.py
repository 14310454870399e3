"""Reindexing, rolling back and pruning."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

from babelwire.installation import Installation
from babelwire.pairs.loading import load_pairs, sampled
from babelwire.reindex import gate
from babelwire.reindex.rebuild import Rebuild
from embedder.model_files import identify_model
from indexer.encoding.dispatch import sweep
from indexer.generations.catalog import Catalog, Generation, finish_dropping, require_catalog, update_catalog
from indexer.generations.job import Lease
from wirecore.errors import ConflictError, ModelError, NotFoundError, WorseModelError
from wirecore.progress import Progress
from wirecore.times import now


@dataclass(frozen=True)
class Switch:
    generation: str
    model: str
    previous: str | None
    written: int
    """Articles and tombstones that this run brought up to date."""
    measures: tuple[gate.Measure, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def reindex(
    parts: Installation, model_name: str, pairs_file: str | PathLike[str] | None, force: bool, progress: Progress
) -> Switch:
    catalog = require_catalog(parts.store)
    pairs = sampled(load_pairs(parts.log, pairs_file), gate.MAX_PAIRS) if pairs_file else None
    model = identify_model(model_name)
    if model == catalog.live.model and not force:
        return Switch(catalog.active, model.name, catalog.previous, 0)
    # The live model is only asked for again to be rebuilt, which a kept generation would defeat.
    kept = (each for each in catalog.generations.values() if each.model == model != catalog.live.model)
    target = next(kept, None) or parts.new_generation(model)

    def judge(rebuild: Rebuild, lease: Lease) -> list[gate.Measure]:
        """First, so that a refusal costs minutes and not the whole build."""
        live = require_catalog(parts.store).live
        if pairs:
            lease.note(stage="Measuring")
            measures = gate.measure_on_pairs(parts, live, lease.target, pairs, progress)
        else:
            rebuild.build_sample(sample := gate.sample_of(rebuild.pages("")))
            measures = gate.measure_on_index(parts, live, lease.target, sample)
        if (worse := [str(measure) for measure in measures if measure.is_worse]) and not force:
            refusal = f"{model.name} is worse than {live.model.name}: {'; '.join(worse)}"
            lease.abandon(f"refused: {refusal}")
            raise WorseModelError(f"{refusal}. Nothing has changed; --force switches anyway")
        return measures

    return _switch_to(parts, target, progress, judge)


def rollback(parts: Installation, progress: Progress) -> Switch:
    catalog = require_catalog(parts.store)
    if not catalog.previous:
        raise ConflictError("there is no previous generation to return to; see: babelwire generations")
    return _switch_to(parts, catalog.generations[catalog.previous], progress, lambda *_: [])


def prune(parts: Installation, names: set[str] | None) -> list[str]:
    chosen: list[str] = []

    def pruned(catalog: Catalog) -> Catalog:
        in_use = {catalog.active, catalog.job.generation if catalog.job else ""}
        if unknown := (names or set()) - catalog.generations.keys():
            raise NotFoundError(f"there is no generation {min(unknown)[:60]!r}; see: babelwire generations")
        if barred := in_use & (names or set()):
            raise ConflictError(f"{min(barred)} is live or being built, so it cannot be pruned")
        old = catalog.generations.keys() - in_use - {catalog.previous or ""}
        chosen[:] = sorted(old if names is None else names)
        return catalog.without(chosen)

    update_catalog(parts.store, pruned)
    finish_dropping(parts.store)
    return chosen


def _switch_to(
    parts: Installation, target: Generation, progress: Progress, judge: Callable[[Rebuild, Lease], list[gate.Measure]]
) -> Switch:
    # A model that does not load here would fail every search after the switch.
    parts.encoders.get(target.model)
    parts.dispatcher.check()
    with Lease(parts.store, target, parts.settings.patience_seconds) as lease:
        rebuild = Rebuild(parts.store, parts.dispatcher, lease, parts.settings, progress)
        # The live model's files may be what has changed.
        with suppress(ModelError):
            _finish_live_work(parts)
        measures = judge(rebuild, lease)
        rebuild.build_and_switch()
    _finish_live_work(parts)
    previous = require_catalog(parts.store).previous
    return Switch(lease.target.name, lease.target.model.name, previous, rebuild.written, tuple(measures))


def _finish_live_work(parts: Installation) -> None:
    if parts.dispatcher.is_local:
        sweep(parts.log, parts.dispatcher, now())
