"""Runs the command line as a user does."""

import json
import subprocess
import sys

from tests.support.servers import environment


def babelwire(settings, *arguments, stdin=None, check=True, **variables):
    command = [sys.executable, "-m", "babelwire", *map(str, arguments)]
    result = subprocess.run(command, env=environment(settings) | variables, input=stdin, capture_output=True, text=True)
    assert "Traceback" not in result.stderr, result.stderr
    assert not (check and result.returncode), result.stderr
    return result


def lines(result):
    def refuse(constant):
        raise AssertionError(f"{constant} in JSON")

    return [json.loads(line, parse_constant=refuse) for line in result.stdout.splitlines()]
