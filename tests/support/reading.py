"""Reads bytes as `ingest --dry-run` does, and writes small feeds of invented news."""

import io

from indexer.feeds.containers import read_stream
from indexer.feeds.items import Problem
from indexer.feeds.options import ReadOptions
from indexer.ingest.intake import admitted


def read(content, name="feed", **options):
    content = content.encode() if isinstance(content, str) else content
    return list(admitted(read_stream(io.BytesIO(content), name, ReadOptions.from_keywords(**options))))


def reasons(content, name="feed", **options):
    return " | ".join(item.reason for item in read(content, name, **options) if isinstance(item, Problem))


def rss(*items, encoding="utf-8", site="https://wire.example"):
    entries = "".join(f"<item>{item}</item>" for item in items)
    channel = f"<channel><title>Wire</title><link>{site}</link>{entries}</channel>"
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<rss version="2.0">{channel}</rss>'.encode(encoding)


def g2(version=1, title="Bridge shut after crack found", body="It is closed.", status="usable", more="", kind="text"):
    return f"""<newsItem xmlns="http://iptc.org/std/nar/2006-10-01/" guid="bridge" version="{version}" xml:lang="en">
      <itemMeta><itemClass qcode="ninat:{kind}"/><versionCreated>2024-03-0{version}T09:00:00Z</versionCreated>
        <pubStatus qcode="stat:{status}"/>{more}</itemMeta>
      <contentMeta><headline>{title}</headline></contentMeta>
      <contentSet><inlineXML><html xmlns="http://www.w3.org/1999/xhtml"><body><p>{body}</p></body></html></inlineXML>
      </contentSet></newsItem>"""
