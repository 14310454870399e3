"""Writes the fixtures of tests/promises. pin_release.sh runs it inside ba29816, whose modules these imports name."""

import json
import os
import shutil
import tarfile
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from elasticsearch import Elasticsearch
from elasticsearch.client import IndicesClient
from safetensors.numpy import load_file, save_file
from tests.command import babelwire
from tests.servers import ElasticsearchServer, Service, drop_indices
from tests.tiny_encoder import build_tiny_encoder

from babelwire import NewsIndex, Settings
from reranker.lstm.history import manifest_path
from reranker.lstm.model import Model
from tests.promises import release
from tests.promises.sessions import whole_surface

# Each asks for all that passes its filters, so that near ties cannot change which articles are hits.
SEARCHES = [
    ("search", "dock workers walk out over pay", {"reranker": "none"}),
    ("search", "フェリー運賃の値上げ", {"reranker": "none", "lang": "ja"}),
    ("search", "vans recalled", {"reranker": "none", "code": "7299.T"}),
    ("search", "furnace", {"reranker": "none", "source": "SMPL"}),
    ("search", "bank rate", {"reranker": "none", "since": "2024-03-03", "until": "2024-03-05"}),
    ("similar", "ferry-en", {"reranker": "none"}),
    ("search", "ferry fares rise at the harbour", {"reranker": "bilstm", "lang": "ja"}),
]
COMPARED = [("ferry-en", "ferry-ja"), ("motors-en", "motors-ja"), ("strike-en", "rates-ja")]
STATUS_FIELDS = ("articles", "languages", "embargoed", "withdrawn", "backlog", "quarantined", "reindex")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="released-") as name, ExitStack() as servers:
        folder = Path(name).resolve()
        url = os.environ.get("BABELWIRE_TEST_ELASTICSEARCH_URL") or servers.enter_context(ElasticsearchServer()).url
        write_stored(folder, url)
        write_surface(folder / "surface")


def write_surface(folder: Path) -> None:
    settings = Settings(home=folder / "home", model=str(build_tiny_encoder(folder / "tiny")), threads=1)
    other_model = build_tiny_encoder(folder / "other", dimensions=64, seed=1)
    write_json(release.SURFACE, whole_surface(settings, other_model, folder, Service))


def write_stored(folder: Path, url: str) -> None:
    first = small_encoder(folder / "encoders" / "first", dimensions=24, seed=0)
    second = small_encoder(folder / "encoders" / "second", dimensions=32, seed=1)
    embedded = Settings(home=folder / "home", model=str(first), threads=1)
    elastic = replace(embedded, elasticsearch_url=url, index_prefix=f"test-{uuid.uuid4().hex[:12]}")

    fill(embedded, second)
    train(embedded, folder)
    shutil.copy(embedded.home / "index.db", folder)
    shutil.copytree(embedded.models_folder, folder / "models", ignore=shutil.ignore_patterns("*.lock"))
    (folder / "backup.jsonl").write_text(babelwire(embedded, "export", "--all").stdout)
    answers = {"embedded": answers_of(embedded, folder)}
    try:
        with noting_requests() as indices:
            fill(elastic, second)
        write_json(folder / "elasticsearch.json", indices)
        answers["elasticsearch"] = answers_of(elastic, folder)
    finally:
        drop_indices(elastic)

    write_json(release.ANSWERS, answers)
    with tarfile.open(release.ARCHIVE, "w:xz") as archive:
        for name in ("encoders", "models", "index.db", "elasticsearch.json", "backup.jsonl"):
            archive.add(
                folder / name, name, filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False)
            )


def small_encoder(folder: Path, dimensions: int, seed: int) -> Path:
    """Shipped, since other library versions would build other bytes. Its rows repeat so that it compresses."""
    path = build_tiny_encoder(folder, dimensions, seed) / "model.safetensors"
    weights, name = load_file(path), "embeddings.word_embeddings.weight"
    words = np.resize(np.sign(weights[name][4:2043]), weights[name].shape)
    words[:4] = 0
    save_file(weights | {name: words}, path, metadata={"format": "pt"})
    return folder


def fill(settings: Settings, second_encoder: Path) -> None:
    with NewsIndex(settings) as news:
        assert not news.ingest(release.FEED).problems
        assert news.delete("deleted")
        news.reindex(second_encoder, force=True)
        assert not news.ingest(release.LATER_FEED).problems


def train(settings: Settings, folder: Path) -> None:
    with NewsIndex(settings) as news:
        before = np.array([news.compare(*pair).score for pair in COMPARED])
        assert news.train.blend(release.write_pairs(folder / "graded.jsonl", score=0.7)).saved
        after = np.array([news.compare(*pair).score for pair in COMPARED])
        assert np.abs(after - before).max() > 0.05, f"the shipped head would pass for it: {before}, {after}"
        news.train.bilstm(release.write_pairs(folder / "pairs.jsonl"), epochs=4)
    coarsen(manifest_path(settings.models_folder, "bilstm", "en", "ja"))


def coarsen(path: Path) -> None:
    """Rounds the bi-LSTM's weights and repeats its random sound table, or it would take 5 MB."""
    model, manifest = Model.load(path), json.loads(path.read_text())
    for network in model.networks.values():
        for name, weights in network.state_dict().items():
            if name == "sounds.weight":
                weights.copy_(weights[torch.arange(len(weights)) % 61])
            if weights.numel() > 1000 and (step := weights.std()):
                weights.copy_((weights / step).round() * step)
    model.save(path, seed=manifest["seed"], cpu_seconds=manifest["cpu_seconds"])


@contextmanager
def noting_requests():
    """Each index's definition and each document's last write. Elasticsearch gives back neither vectors nor terms."""
    indices, create, bulk = {}, IndicesClient.create, Elasticsearch.bulk

    def noting_create(client, *, index, aliases, **definition):
        indices.setdefault(index.split(".")[1], {"definition": definition, "writes": {}})
        return create(client, index=index, aliases=aliases, **definition)

    def noting_bulk(client, *, index, operations, **options):
        reply = bulk(client, index=index, operations=operations, **options)
        for action, source, item in zip(operations[::2], operations[1::2], reply["items"], strict=True):
            (target,), (result,) = json.loads(action).values(), item.values()
            if result["status"] < 300:
                unconditional = {name: value for name, value in target.items() if not name.startswith("if_")}
                indices[index.split(".")[1]]["writes"][target["_id"]] = [{"index": unconditional}, json.loads(source)]
        return reply

    with patch.object(IndicesClient, "create", noting_create), patch.object(Elasticsearch, "bulk", noting_bulk):
        yield indices


def answers_of(settings: Settings, folder: Path) -> dict:
    """Ends with a rollback, so copy the store first."""
    with NewsIndex(settings) as news:
        status = news.status()
        answers = {
            "folder": str(folder),
            "status": {name: getattr(status, name) for name in STATUS_FIELDS},
            "generations": [{name: each[name] for name in each.keys() - {"model"}} for each in status.generations],
            "export": [article.to_dict() for article in news.export()],
            "backup": [article.to_dict() for article in news.export(all=True)],
            "searches": searches_in(news),
            "comparisons": comparisons_in(news),
        }
        news.rollback()
        return answers | {"searches_after_rollback": searches_in(news)}


def searches_in(news: NewsIndex) -> list[dict]:
    searches = []
    for method, subject, filters in SEARCHES:
        options = filters | {"top": 50}
        hits = {hit.id: round(hit.score, 4) for hit in getattr(news, method)(subject, **options)}
        assert hits, subject
        searches.append({"method": method, "subject": subject, "options": options, "hits": hits})
    return searches


def comparisons_in(news: NewsIndex) -> list[dict]:
    asked = [(*pair, reranker) for pair in COMPARED for reranker in ("none", "blend", "bilstm")]
    asked += [("ferry-en", "ferry-copy", "blend"), ("strike-en", "nS1", "blend")]
    return [
        {"first": a, "second": b, "reranker": name, "score": round(news.compare(a, b, reranker=name).score, 4)}
        for a, b, name in asked
    ]


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
