"""The wheel, the pins and the Compose stack. No Docker engine is needed: the stack's commands run natively."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import pytest
import redis
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.conftest import running
from tests.support.servers import RedisServer, Service, environment, free_port
from wirecore.settings import Settings

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def run(*command, **options):
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)


def babelwire(*arguments, **options):
    return run(sys.executable, "-m", "babelwire", *arguments, **options)


@pytest.fixture(scope="module")
def services():
    """As Compose itself reads them, which also validates the file."""
    for command in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(command[0]) and run(*command, "version").returncode == 0:
            result = run(*command, "config", "--format", "json")
            assert result.returncode == 0, result.stderr
            return json.loads(result.stdout)["services"]
    cure = "Compose is missing: install Docker Compose 2, which needs no engine here"
    (pytest.fail if os.environ.get("CI") else pytest.skip)(cure)


def test_ports_are_published_on_loopback_only(services):
    assert {port.get("host_ip") for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_every_service_has_a_health_check_and_keeps_its_data(services):
    for name, service in services.items():
        assert service["healthcheck"]["test"], name
        assert service["volumes"], name


def test_the_stacks_commands_and_options_exist(services):
    commands = [service["command"] for service in services.values() if "build" in service]
    assert commands
    for command in commands:
        result = babelwire(*command, "--help")
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["docker-compose.yml", "Dockerfile", "docs/deployment.md"])
def test_the_variables_named_are_ones_that_are_read(name):
    known = {f"BABELWIRE_{field.name.upper()}" for field in fields(Settings)} | {"BABELWIRE_CACHE"}
    known |= set(re.findall(r"BABELWIRE_TEST_\w+", (ROOT / "tests" / "conftest.py").read_text()))
    named = set(re.findall(r"BABELWIRE_\w+", (ROOT / name).read_text()))
    assert named
    assert named <= known


def test_the_stacks_redis_persists_and_never_evicts(services):
    class StackRedis(RedisServer):
        def _launch(self, **options):
            own = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.folder]
            return subprocess.Popen([*services["redis"]["command"], *own], **options)

    with running(StackRedis) as server, redis.Redis.from_url(server.url, decode_responses=True) as client:
        config = client.config_get()
    assert (config["appendonly"], config["maxmemory-policy"]) == ("yes", "noeviction")
    assert int(config["maxmemory"]) > 0


def test_the_workers_health_check_passes_only_while_the_servers_answer(services, queue_settings):
    kind, program, *arguments = services["worker"]["healthcheck"]["test"]
    assert (kind, program) == ("CMD", "babelwire")
    healthy = babelwire(*arguments, env=environment(queue_settings))
    assert healthy.returncode == 0, healthy.stderr

    down = replace(queue_settings, elasticsearch_url=f"http://127.0.0.1:{free_port()}")
    assert babelwire(*arguments, env=environment(down)).returncode != 0


@pytest.mark.parametrize("name", ["api", "reranker"])
def test_a_services_health_check_passes_only_while_it_runs(services, settings, name):
    command, *_, port = services[name]["command"]
    _, _, flag, code = services[name]["healthcheck"]["test"]
    with Service(settings, command) as service:
        check = [sys.executable, flag, code.replace(f"http://127.0.0.1:{port}", service.url)]
        assert service.url in check[2]
        assert run(*check).returncode == 0
    assert run(*check).returncode != 0


def test_the_wheel_holds_every_module_and_data_file(tmp_path):
    built = run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}

    assert {"es_mappings/generation.json", "embedder/probes.json", "babelwire/sample.jsonl"} <= shipped
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*.*") if path.suffix != ".pyc")
    assert {path.relative_to(ROOT).as_posix() for path in paths if not path.name.startswith(".")} <= shipped
    assert {name.split("/")[0] for name in shipped} == set(PACKAGES)


def test_the_image_is_built_from_every_package():
    assert {f"!{package}" for package in PACKAGES} <= set((ROOT / ".dockerignore").read_text().splitlines())


def test_every_dependency_is_pinned_within_its_bounds_and_without_an_address():
    text = (ROOT / "constraints.txt").read_text()
    assert "://" not in text
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE))
    project = PYPROJECT["project"]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"{wanted}: run the command at the top of constraints.txt"
