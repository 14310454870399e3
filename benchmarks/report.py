"""Prints results as Markdown, ready for docs/benchmarks.md."""

import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from wirecore.settings import usable_cores


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row appears as soon as it is computed."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    features = [flag for flag in ("avx2", "avx512f", "avx512_vnni", "amx_int8") if f" {flag} " in text]
    return f"{name[1] if name else platform.processor()} ({', '.join(features)}), {usable_cores()} cores"
