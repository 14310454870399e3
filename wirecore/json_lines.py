"""JSON Lines that every reader splits alike."""

import json
import re
from collections.abc import Mapping
from typing import Any

_ENDS_LINE_FOR_SOME = re.compile("[\x85\u2028\u2029]")


def json_line(value: Mapping[str, Any]) -> bytes:
    line = _ENDS_LINE_FOR_SOME.sub(lambda end: json.dumps(end[0])[1:-1], json.dumps(value, ensure_ascii=False))
    return line.encode(errors="replace") + b"\n"
