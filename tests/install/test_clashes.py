"""A user's module with the name of one of our packages."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SERVERS = "elasticsearch_url='http://127.0.0.1:9', redis_url='redis://127.0.0.1:9'"


def run_beside(folder, module, script):
    (folder / f"{module}.py").write_text("print('the module of the user ran')")
    (folder / "script.py").write_text(script)
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.run([sys.executable, folder / "script.py"], env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("module", ["indexer", "reranker", "wirecore", "workers"])
def test_the_error_names_the_file_without_running_it(tmp_path, module):
    script = f"from babelwire import NewsIndex, Settings; NewsIndex(Settings({SERVERS})).ingest([])"
    result = run_beside(tmp_path, module, script)
    assert f"{tmp_path / module}.py hides babelwire's own package" in result.stderr.splitlines()[-1]
    assert not result.stdout


def test_without_a_queue_a_workers_module_does_no_harm(tmp_path):
    result = run_beside(
        tmp_path, "workers", "from babelwire import NewsIndex; print(NewsIndex.open().status().articles)"
    )
    assert result.stdout == "0\n"
