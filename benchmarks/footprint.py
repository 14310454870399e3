"""Memory of a process, on Linux."""

import re
from pathlib import Path


def peak_megabytes(pid: int) -> int:
    """The peaks of it and its children, added up. What they share counts twice."""
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    children = (child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split())
    return (int(peak[1]) // 1024 if peak else 0) + sum(peak_megabytes(int(child)) for child in children)
