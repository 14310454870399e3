"""A service that is ready has nothing left to import or load."""

import json
import subprocess
import sys
from dataclasses import replace

from babelwire import NewsIndex
from tests.rerankers.test_lstm import invented, write_pairs
from tests.support.servers import environment
from tests.support.tiny_translator import build_tiny_translator

# In a process of its own, since this one has imported everything. It prints what each first request had to load.
FIRST_REQUESTS = """
import json, sys, threading, time
from fastapi.testclient import TestClient
from babelwire import NewsIndex, Settings

kind, *names = sys.argv[1:]
settings, query, text = Settings.from_environment(), "The port strike is over.", "港湾の争議が終わった。"
if kind == "api":
    from babelwire.api.app import make_app
    client = TestClient(make_app(NewsIndex(settings), "127.0.0.1"), "http://127.0.0.1")
else:
    from reranker.service.app import make_app
    client = TestClient(make_app(settings, "127.0.0.1"), "http://127.0.0.1")

def ask(name):
    other = "Der Hafen ist seit heute wieder offen." if "translated" in name or name == "siamese" else text
    if kind == "api":
        return client.post("/v1/compare", json={"reranker": name, "a": {"body": query}, "b": {"body": other}})
    return client.post("/rerank", json={"model": name, "query": query, "texts": [other]})

while not client.get("/readyz").is_success:
    time.sleep(0.1)

loads = []
def spy(frame, event, _):
    if event == "call" and frame.f_code.co_qualname in ("Model.load", "Seq2Seq.__init__", "load_engine"):
        loads.append(frame.f_code.co_qualname)
threading.setprofile(spy)
packages = lambda: {module.partition(".")[0] for module in sys.modules} - sys.stdlib_module_names
before = packages()
statuses = {name: ask(name).status_code for name in names}
print(json.dumps({"statuses": statuses, "loads": loads + sorted(packages() - before), "torch": "torch" in before}))
"""


def first_requests(settings, kind, names):
    command = [sys.executable, "-c", FIRST_REQUESTS, kind, *names]
    done = subprocess.run(command, env=environment(settings), capture_output=True, text=True, timeout=240)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout) | {"log": done.stderr}


def test_every_reranker_that_is_set_up_is_loaded(settings, tmp_path):
    translator = build_tiny_translator(tmp_path / "translator")
    settings = replace(settings, translator=f"de={translator}", pivot_model=settings.model)
    with NewsIndex(settings) as news:
        news.train.bilstm(write_pairs(tmp_path / "two.jsonl", invented(20, 0)), epochs=1)
        english = [(body, body) for body, _ in invented(20, 0)]
        news.train.siamese(write_pairs(tmp_path / "one.jsonl", english, ("en", "en")), epochs=1)
    names = ["smd", "wmd", "blend", "none", "bilstm", "siamese", "smd-translated", "wmd-translated"]
    found = first_requests(settings, "reranker", names)
    assert (found["statuses"], found["loads"]) == (dict.fromkeys(names, 200), [])


def test_a_broken_reranker_is_logged_and_keeps_no_other_from_being_ready(settings):
    found = first_requests(replace(settings, word_vectors="no-such-file"), "reranker", ["wmd", "smd"])
    assert (found["statuses"], found["loads"]) == ({"wmd": 424, "smd": 200}, [])
    assert "wmd cannot be served" in found["log"]
    assert found["torch"], "a bi-LSTM that is trained later must not wait for it"


def test_the_api_loads_its_own_rerankers_but_not_torch_for_an_untrained_one(settings):
    found = first_requests(settings, "api", ["smd", "wmd", "blend"])
    assert (set(found["statuses"].values()), found["loads"], found["torch"]) == ({200}, [], False)
