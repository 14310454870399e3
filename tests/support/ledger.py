"""Invented articles in bulk, and a check that an index holds exactly what was sent."""

import random

import numpy as np

from embedder.document import encode_documents
from embedder.text.preparation import prepare
from tests.support.servers import wait_for


def article(number, version=1, mark=""):
    """Its headline shares a made-up name with its body, and with no other article."""
    name = "".join(random.Random(number).choices("bcdfgklmnprstvaeiou", k=12))
    body = f"The {name} harbour {name} reopened. Edition {version} follows. {mark}".strip()
    return {"id": f"n{number:04}", "version": version, "lang": "en", "title": f"{name} strike", "body": body}


def settle(news):
    wait_for(lambda: not news.status().backlog, "the backlog to clear")
    news.installation.store.vectors.refresh(news.installation.live.generation().name)


def assert_holds(news, sent):
    """The log, kNN and the stored vectors all equal a fresh build of the articles in `sent`."""
    settle(news)
    parts, wanted = news.installation, {each["id"]: each for each in sent}
    assert {each.id: each.version for each in news.export()} == {id: each["version"] for id, each in wanted.items()}
    live, records = parts.live.generation(), list(parts.log.records())
    entries = parts.store.vectors.read(live.name, [record.id for record in records])
    assert {id for id, entry in entries.items() if entry.document} == set(wanted)
    texts = [prepare(each["title"], each["body"], "en") for each in wanted.values()]
    for id, fresh in zip(wanted, encode_documents(parts.encoders.get(live.model), texts), strict=True):
        assert entries[id].document.sentences == fresh.sentences
        assert np.allclose(entries[id].document.search_vectors(), fresh.search_vectors(), atol=0.02)
    hits = news.search("harbour strike", top=1000, reranker="none")
    assert sorted(hit.id for hit in hits) == sorted(wanted)
