"""Schemathesis against both services."""

import subprocess
import sys

import pytest

from babelwire import NewsIndex
from tests.support.servers import Service
from tests.support.stories import STORIES


@pytest.mark.parametrize("name", ["serve", "reranker"])
def test_no_request_gets_a_server_error(settings, name, tmp_path):
    NewsIndex(settings).ingest(STORIES)
    checks = "not_a_server_error,response_schema_conformance"
    options = f"--checks {checks} --max-examples 25 --seed 1 --request-timeout 120 --no-color"
    with Service(settings, name) as service:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", *options.split()]
        result = subprocess.run(
            [*command, "--phases", "examples,coverage,fuzzing"], cwd=tmp_path, capture_output=True, text=True
        )
        assert result.returncode == 0 and " passed" in result.stdout, result.stdout[-4000:] + result.stderr[-2000:]
        assert "Traceback" not in service.output, service.output[-4000:]
