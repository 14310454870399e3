"""The parts that the settings call for, wired together."""

import logging
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from babelwire.search.reranking import Reranking
from embedder.encoder import Encoders
from embedder.model_files import ModelRef, identify_model
from indexer.encoding.dispatch import Dispatcher, LocalDispatcher
from indexer.encoding.sync import Synchronizer
from indexer.generations.catalog import Generation, read_catalog, require_catalog, start_catalog
from indexer.log.article_log import ArticleLog
from indexer.stores.selection import open_store
from reranker.registry import Rerankers
from wirecore.errors import NotFoundError, UnavailableError
from wirecore.settings import Settings

Result = TypeVar("Result")

log = logging.getLogger("babelwire")


class Installation:
    """Making one contacts no server and loads no model."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = open_store(settings)
        self.log = ArticleLog(self.store)
        self.encoders = Encoders(settings.engine, settings.threads)
        self.rerankers = Rerankers(settings, self.encoders)
        self._has_compared_models = False

    @cached_property
    def reranking(self) -> Reranking:
        if not self.settings.reranker_url:
            return Reranking(self.rerankers, None)
        from reranker.remote import RemoteRerankers

        return Reranking(self.rerankers, RemoteRerankers(self.settings, self.encoders))

    @cached_property
    def dispatcher(self) -> Dispatcher:
        if not self.settings.redis_url:
            return LocalDispatcher(Synchronizer(self.store, self.encoders))
        from workers.dispatcher import QueueDispatcher

        return QueueDispatcher(self.settings)

    def live_generation(self, create: bool = False) -> Generation:
        """Read afresh on every call, so that a switch needs no restart."""
        if create and not read_catalog(self.store):
            start_catalog(self.store, self.new_generation(self._configured_model))
        generation = require_catalog(self.store).live
        self._warn_of_another_model(generation.model)
        return generation

    def with_live_generation(self, read: Callable[[Generation], Result]) -> Result:
        """Starts again where the generation was replaced and pruned while it was being read."""
        generation = self.live_generation()
        try:
            return read(generation)
        except (NotFoundError, UnavailableError):
            if self.live_generation() == generation:
                raise
        return self.with_live_generation(read)

    def live_model(self) -> ModelRef:
        """The index's encoder or, where there is no index, the one that it would get."""
        return self.live_generation().model if read_catalog(self.store) else self._configured_model

    def new_generation(self, model: ModelRef) -> Generation:
        return Generation.new(model, self.encoders.get(model).encode(["dimensions"]).shape[1])

    @cached_property
    def _configured_model(self) -> ModelRef:
        return identify_model(self.settings.model_or_default)

    def _warn_of_another_model(self, model: ModelRef) -> None:
        asked, compared, self._has_compared_models = self.settings.model, self._has_compared_models, True
        if asked and not compared and model.name not in (asked, str(Path(asked).expanduser().resolve())):
            cure = f"babelwire reindex --model {asked}"
            log.warning("This index keeps its model %s, not %s. To change it, run: %s", model.name, asked, cure)
