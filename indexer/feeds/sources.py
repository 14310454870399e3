"""Opens what a user names: a file, a folder or standard input."""

import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from indexer.feeds.items import Item, Problem
from indexer.feeds.recognition import read_stream

# What lies beside the news in a folder.
_NOT_NEWS = (".*", "readme*", "license*", "*.md", "*.dtd")


def read_source(source: str | Path) -> Iterator[Item | Problem]:
    if source == "-":
        yield from read_stream(sys.stdin.buffer, "standard input")
        return
    path = Path(source).expanduser()
    if path.is_dir():
        for inner in sorted(path.iterdir()):
            is_loop = inner.is_dir() and inner.is_symlink()
            if not is_loop and not any(fnmatch(inner.name.lower(), pattern) for pattern in _NOT_NEWS):
                yield from read_source(inner)
        return
    try:
        file = path.open("rb")
    except OSError as error:
        yield Problem("", f"cannot open it: {error.strerror}", file=str(path))
        return
    with file:
        yield from read_stream(file, str(path))
