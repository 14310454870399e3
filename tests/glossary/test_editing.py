"""The glossary from Python, the command line and HTTP."""

from dataclasses import replace

import pytest

from babelwire import GlossaryEntry, InvalidInputError, NewsIndex, NotFoundError
from tests.support.command import babelwire, lines
from tests.support.servers import Service

TABLE = "English;Japanese;Blocked;Notes\nApple;アップル;りんご;the company\nNHK;NHK\nMihon;見本;見本\n"
APPLE = {"term": "Apple", "equivalents": ["アップル"], "blocked": ["りんご"]}


def test_python(any_settings, tmp_path):
    with NewsIndex(any_settings) as news:
        glossary = news.glossary
        assert glossary.list() == []
        with pytest.raises(NotFoundError):
            glossary.remove("Kaku")
        glossary.add("Kaku", "カク")
        assert glossary.add("KAKU", ["賀来"], blocked="核") == GlossaryEntry("Kaku", ("カク", "賀来"), ("核",))
        with pytest.raises(InvalidInputError, match="50 equivalents"):
            glossary.add("Kaku", [f"k{n}" for n in range(49)])
        assert glossary.remove("kaku", []).is_empty and glossary.remove("kaku", "核").blocked == ("核",)

        crowded = "Kaku;" + "|".join(f"k{n}" for n in range(49))
        (tmp_path / "names.csv").write_text(f"{TABLE}{crowded}\nKaku;ｶｸ\n", encoding="utf-8")
        report = glossary.import_file(tmp_path / "names.csv")
        assert report.counts() == {"added": 1, "unchanged": 1, "skipped": 1, "rejected": 2}
        assert [problem.position for problem in report.problems] == ["line 3", "line 4", "line 5"]
        assert glossary.list() == [GlossaryEntry.from_dict(APPLE), GlossaryEntry("Kaku", ("カク", "賀来"))]
        assert [entry.term for entry in glossary.list("ｱｯﾌﾟ")] == ["Apple"]
        with pytest.raises(InvalidInputError, match="cannot read"):
            glossary.import_file(tmp_path / "missing.csv")


def test_the_commands(settings):
    tried = babelwire(settings, "glossary", "import", "-", "--dry-run", "--json", stdin=TABLE, check=False)
    assert lines(tried) == [APPLE] and tried.returncode == 1 and not settings.home.exists()
    done = babelwire(settings, "glossary", "import", "-", "--json", stdin=TABLE, check=False)
    assert lines(done) == [{"added": 1, "unchanged": 0, "skipped": 1, "rejected": 1}] and done.returncode == 1
    assert "line 4: rejected" in done.stderr and "'Notes'" in done.stderr
    assert "[b]Kaku" in babelwire(settings, "glossary", "add", "[b]Kaku", "カク", "--block", "核").stdout
    assert lines(babelwire(settings, "glossary", "remove", "[b]kaku", "--json"))[0]["blocked"] == ["核"]
    assert lines(babelwire(settings, "glossary", "list", "--json")) == [APPLE]


def test_the_routes(settings):
    reader, writer = {"X-API-Key": "r" * 20}, {"X-API-Key": "w" * 20}
    with Service(replace(settings, read_keys="r" * 20, write_keys="w" * 20), "serve") as service:
        api, band = service.client, {"term": "AC/DC", "equivalents": "ACDC", "blocked": ["直流"]}
        assert api.get("/v1/glossary").status_code == 401
        for method, path in [("POST", ""), ("POST", "/import"), ("DELETE", "/Apple")]:
            assert api.request(method, f"/v1/glossary{path}", headers=reader).status_code == 403
        api.headers.update(writer)
        assert api.post("/v1/glossary", json=band).json() == band | {"equivalents": ["ACDC"]}
        report = api.post("/v1/glossary/import", content=TABLE).json()
        assert (report["added"], report["problems"][1]["position"], len(report["warnings"])) == (1, "line 4", 1)
        again = api.post("/v1/glossary/import?header=false", files={"file": ("a.tsv", "Apple\tアップル")})
        assert again.json()["unchanged"] == 1
        refusals = [
            api.post("/v1/glossary", json={"term": "alone"}),
            api.post("/v1/glossary/import", content="Term,Alias\n,orphan"),
            api.delete("/v1/glossary/AC/DC?txet=ACDC"),
        ]
        assert all(reply.status_code in (400, 422) and "error" in reply.json() for reply in refusals)
        assert api.delete("/v1/glossary/AC/DC?text=acdc").json()["blocked"] == []
        assert [api.delete("/v1/glossary/AC/DC").status_code for _ in range(2)] == [200, 404]
        assert api.get("/v1/glossary", headers=reader).json() == {"entries": [APPLE]}
        assert "Traceback" not in service.output
