"""Installations as ba29816 left them. Only the encoders' folder changes, since the catalog names it in full."""

import json
import shutil
import tarfile
import uuid
from contextlib import closing
from dataclasses import replace

import apsw
import pytest
from elasticsearch import Elasticsearch

from babelwire import Settings
from tests.promises.release import ANSWERS, ARCHIVE
from tests.support.servers import drop_indices


@pytest.fixture(scope="session")
def released_files(tmp_path_factory):
    """Shared, so only read it: encoders/, models/, index.db, elasticsearch.json and backup.jsonl."""
    folder = tmp_path_factory.mktemp("released").resolve()
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(params=["embedded", "elasticsearch"])
def released_store(request):
    return request.param


@pytest.fixture
def released_answers(released_store):
    """What ba29816 answered from that store."""
    return json.loads(ANSWERS.read_text())[released_store]


@pytest.fixture
def released_settings(request, released_store, released_files, released_answers, tmp_path):
    """A fresh copy of the released installation, on each store in turn."""
    settings = Settings(home=tmp_path / "released-home", threads=1, patience_seconds=120)
    shutil.copytree(released_files / "models", settings.home / "models")
    old_folder, new_folder = released_answers["folder"], str(released_files)
    if released_store == "embedded":
        copy = shutil.copy(released_files / "index.db", settings.home)
        with closing(apsw.Connection(copy)) as database:
            database.execute("UPDATE state SET value = replace(value, ?, ?)", (old_folder, new_folder))
        return settings
    url = request.getfixturevalue("elasticsearch").url
    settings = replace(settings, elasticsearch_url=url, index_prefix=f"test-{uuid.uuid4().hex[:12]}")
    request.addfinalizer(lambda: drop_indices(settings))
    indices = json.loads((released_files / "elasticsearch.json").read_text().replace(old_folder, new_folder))
    _load(indices, settings)
    return settings


def _load(indices, settings):
    with Elasticsearch(settings.elasticsearch_url, request_timeout=60) as client:
        for name, index in indices.items():
            alias = f"{settings.index_prefix}.{name}"
            client.indices.create(index=f"{alias}.data", aliases={alias: {}}, **index["definition"])
            operations = [line for write in index["writes"].values() for line in write]
            assert not client.bulk(index=alias, operations=operations, refresh=True)["errors"]
