"""The part of the surface that shows only in use: what commands print, what routes answer, and the metrics."""

from dataclasses import fields
from unittest.mock import patch

from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from babelwire import NewsIndex
from babelwire.cli.main import cli
from embedder.encoder import Encoder
from tests.promises import surface
from tests.promises.release import FEED, json_lines, write_pairs
from tests.promises.surface import json_fields, part

_API_REQUESTS = [
    ("POST", "/v1/articles?wait=true", [{"id": "posted", "title": "Ferry timetable changes"}, {"id": "empty"}]),
    ("GET", "/v1/articles/ferry-en", None),
    ("DELETE", "/v1/articles/posted", None),
    ("GET", "/v1/articles/missing", None),
    ("GET", "/v1/search?q=ferry+fares&explain=true", None),
    ("GET", "/v1/status", None),
    ("GET", "/v1/rerankers", None),
    ("GET", "/healthz", None),
    ("GET", "/readyz", None),
]
_RERANKER_REQUESTS = [
    ("POST", "/v1/rerank", {"query": "ferry", "documents": ["Ferry fares rise"], "model": "none"}),
    ("POST", "/v2/rerank", {"query": "ferry", "documents": ["Ferry fares rise"], "model": "none"}),
    ("POST", "/rerank", {"query": "ferry", "texts": ["Ferry fares rise"], "return_text": True}),
    ("POST", "/v1/embeddings", {"input": "ferry"}),
    ("POST", "/v1/embeddings", {"input": ""}),
]


def whole_surface(settings, other_model, folder, service_class):
    """`settings` name an empty embedded index, and `service_class` is the tests' Service."""
    printed = dict(_printed_fields(settings, other_model, folder))
    with NewsIndex(settings) as news:
        declared = surface.python_surface(news) | surface.settings_surface() | surface.command_surface()
        attributes = set(dir(news.search("ferry"))) - set(dir(list))
        declared["a Hits"] = part(name for name in attributes if not name.startswith("_"))
    with service_class(settings, "serve") as api, service_class(settings, "reranker") as reranker:
        served = _served("serve", api.client, _API_REQUESTS) | _served("reranker", reranker.client, _RERANKER_REQUESTS)
        served["serve: rerankers"] = part(api.client.get("/v1/rerankers").json())
        served["serve: GET /"] = part([str(api.client.get("/").status_code)])
    return declared | printed | served


def _printed_fields(settings, other_model, folder):
    variables = {f"BABELWIRE_{each.name.upper()}": str(getattr(settings, each.name)) for each in fields(settings)}

    def run(command, *arguments, stdin=None, **more_variables):
        words = [*command.split(), *map(str, arguments), "--json"]
        result = CliRunner().invoke(cli, words, stdin, variables | more_variables, catch_exceptions=False)
        assert result.stdout, f"{command} printed nothing: {result.stderr}"
        facts = [fact for line in json_lines(result.stdout) for fact in json_fields(line)]
        return f"babelwire {command} --json", part([*facts, f"exits with {result.exit_code}"])

    pairs = write_pairs(folder / "pairs.jsonl")
    yield run("ingest --dry-run", FEED)
    yield run("ingest", FEED)
    yield run("search --explain --collapse", "Ferry fares rise in Hokkaido")
    yield run("similar --explain", "ferry-en")
    yield run("compare", "ferry-en", "ferry-copy")
    yield run("get", "ferry-en")
    yield run("delete", "deleted")
    yield run("delete --before", "2000-01-01")
    yield run("export")
    yield run("export --all")
    twin = '{"id": "twin", "lang": "de", "published": "2024-03-04", "title": "Die central bank lifts its rate nicht", '
    twin += '"body": "Die Bank hat die policy rate auf 0.75 percent erhöht, und das wird sich im Frühling zeigen."}'
    run("ingest -", stdin=twin)
    yield run("mine --margin 0")
    yield run("evaluate")
    yield run("evaluate --pairs", pairs)
    yield run("train blend --pairs", pairs)
    yield run("train bilstm --epochs 1 --pairs", pairs)
    yield run("train encoder --pairs", pairs)
    yield run("neighbours --lang en", "ferry")
    yield run("reindex --force --model", other_model)
    yield run("generations")
    yield run("status")
    yield run("rollback")
    yield run("reindex --cancel")
    yield run("prune")
    with patch.object(Encoder, "encode", _refusing("Unencodable")):
        yield run("ingest -", stdin='{"id": "bad", "title": "Unencodable headline"}')
    yield run("quarantine")
    yield run("quarantine --retry")
    yield run("demo", BABELWIRE_CACHE=str(folder / "cache"))


def _refusing(word):
    encode = Encoder.encode

    def refusing_encode(self, texts, *arguments, **options):
        if any(word in text for text in texts):
            raise ValueError("this text cannot be encoded")
        return encode(self, texts, *arguments, **options)

    return refusing_encode


def _served(service, client, requests):
    found = surface.route_surface(service, client.get("/openapi.json").json())
    for method, path, body in requests:
        answer = client.request(method, path, json=body)
        found[f"{service}: {method} {path} answers {answer.status_code}"] = part(json_fields(answer.json()))
    for family in text_string_to_metric_families(client.get("/metrics").text):
        if family.name.startswith("babelwire_"):
            labels = [f"{sample.name} by {label}" for sample in family.samples for label in sample.labels]
            found[f"{service}: metric {family.name}"] = part([family.type, *labels])
    return found
