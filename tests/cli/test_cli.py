import json
import re
import subprocess
import sys
from dataclasses import replace

from rich.cells import cell_len

from tests.support.command import babelwire, lines
from tests.support.servers import environment, free_port
from tests.support.stories import STORIES

JSON_LINES = "".join(json.dumps(story) + "\n" for story in STORIES)


def test_a_session_from_ingest_to_delete(settings):
    assert lines(babelwire(settings, "ingest", "-", "--json", stdin=JSON_LINES))[0]["new"] == 4
    assert lines(babelwire(settings, "search", "harbour", "strike", "--json"))[0]["id"] == "strike"
    assert [hit["id"] for hit in lines(babelwire(settings, "similar", "strike", "--lang", "de", "--json"))] == ["quake"]
    assert lines(babelwire(settings, "compare", "strike", "Harbour strike halts traffic", "--json"))[0]["matches"]
    assert "Forty ships" in babelwire(settings, "get", "strike").stdout
    babelwire(settings, "delete", "strike")
    assert [article["id"] for article in lines(babelwire(settings, "export"))] == ["quake", "rates", "wire/ja/港"]
    assert lines(babelwire(settings, "status", "--json"))[0]["languages"] == {"de": 1, "en": 1, "ja": 1}
    gone = babelwire(settings, "get", "strike", check=False)
    assert (gone.returncode, gone.stderr.count("\n")) == (1, 1)


def test_tables_line_up_in_japanese_and_show_markup_as_text(settings):
    hostile = json.dumps({"id": "x", "title": "[red]Port[/red] \x1b[2J news"})
    babelwire(settings, "ingest", "-", stdin=JSON_LINES + hostile)
    table = babelwire(settings, "search", "port").stdout
    assert "[red]Port[/red]" in table and "\x1b" not in table
    starts = {
        cell_len(line[: title.start()]) for line in table.splitlines() if (title := re.search("港湾|Harb|Erd", line))
    }
    assert len(starts) == 1


def test_faulty_lines_are_reported_and_the_rest_is_ingested(settings, tmp_path):
    feed = tmp_path / "feed.jsonl"
    feed.write_text('{"id": "cut", "title": "Ferry\n{"id": "empty"}\n' + JSON_LINES)
    result = babelwire(settings, "ingest", feed, check=False)
    assert result.returncode == 1 and "4 new" in result.stdout
    assert f"{feed}, line 1: rejected: not valid JSON" in result.stderr and f"{feed}, line 2: rejected" in result.stderr


def test_a_dry_run_touches_no_store(settings):
    assert len(lines(babelwire(settings, "ingest", "-", "--dry-run", "--json", stdin=JSON_LINES))) == 4
    assert not settings.home.exists()


def test_a_server_that_is_down_is_one_line(settings):
    down = replace(settings, elasticsearch_url=f"http://127.0.0.1:{free_port()}")
    for command in (["status"], ["search", "port"], ["ingest", "-"]):
        result = babelwire(down, *command, stdin=JSON_LINES, check=False)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "cannot reach" in result.stderr


def test_light_commands_import_no_heavy_library(settings):
    babelwire(settings, "ingest", "-", stdin=JSON_LINES)
    barred = {"--help": "numpy", "status": "onnxruntime", "get strike": "onnxruntime", "search port": "torch"}
    for command, library in barred.items():
        arguments = [sys.executable, "-X", "importtime", "-m", "babelwire", *command.split()]
        log = subprocess.run(arguments, env=environment(settings), capture_output=True, text=True, check=True).stderr
        imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "click" in imported and not imported & {library, "torch"}


def test_the_demo_leaves_the_users_index_alone(settings):
    unreachable = replace(settings, model="", elasticsearch_url=f"http://127.0.0.1:{free_port()}")
    hits = lines(babelwire(unreachable, "demo", "--json"))
    assert (hits[0]["lang"], hits[0]["story"]) == ("en", "rate-rise")
    assert not settings.home.exists()
