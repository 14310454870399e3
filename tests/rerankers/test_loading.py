"""Encoders and rerankers are loaded once, and what is loaded does not wait for what is loading."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from babelwire import ModelError
from embedder.encoder import Encoders
from embedder.model_files import ModelRef
from reranker.nearest import Nearest
from reranker.registry import Rerankers

QUICK, SLOW, BROKEN, OTHER = (ModelRef(name, None, name) for name in ("quick", "slow", "broken", "other"))


class Loader:
    def __init__(self):
        self.loaded, self.has_begun, self.may_end = [], Event(), Event()

    def load(self, model):
        self.loaded.append(model)
        if model == BROKEN:
            raise ModelError("damaged")
        if model == SLOW:
            self.has_begun.set()
            assert self.may_end.wait(60)


@pytest.fixture
def loader(monkeypatch):
    own = Loader()
    monkeypatch.setattr(Encoders, "load", lambda _, model: own.load(model))
    monkeypatch.setattr(Nearest, "__init__", lambda _, context: own.load(context.model))
    return own


@pytest.fixture(params=["encoders", "rerankers"])
def get(request, settings):
    rerankers = Rerankers(settings, None)
    return Encoders("auto", 1).get if request.param == "encoders" else lambda model: rerankers.get("none", model)


def test_each_is_loaded_once_and_a_loaded_one_is_served_meanwhile(get, loader):
    quick = get(QUICK)
    with ThreadPoolExecutor(4) as threads:
        waiting = [threads.submit(get, SLOW) for _ in range(4)]
        assert loader.has_begun.wait(60)
        assert get(QUICK) is quick and not any(each.done() for each in waiting)
        loader.may_end.set()
    assert len({id(each.result()) for each in waiting}) == 1 and loader.loaded == [QUICK, SLOW]


def test_a_failed_load_is_tried_again(get, loader):
    for _ in range(2):
        with pytest.raises(ModelError):
            get(BROKEN)
    assert loader.loaded == [BROKEN, BROKEN]


def test_the_two_encoders_last_used_are_kept(loader):
    loader.may_end.set()
    encoders = Encoders("auto", 1)
    for model in (QUICK, SLOW, QUICK, OTHER, QUICK, SLOW):
        encoders.get(model)
    assert loader.loaded == [QUICK, SLOW, OTHER, SLOW]
