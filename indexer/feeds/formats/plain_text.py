"""A text file: one article, whose first line is the headline where it looks like one."""

from typing import TextIO

from indexer.feeds.decoding import undecoded
from indexer.feeds.items import Found, Item, Problem
from wirecore.article import MAX_CHARACTERS

_MAX_HEADLINE = 200


def read_plain_text(text: TextIO) -> Found:
    content = text.read(MAX_CHARACTERS["body"] + 1)
    if len(content) > MAX_CHARACTERS["body"]:
        yield Problem("", f"a text file is one article, of at most {MAX_CHARACTERS['body']:,} characters")
    elif complaint := undecoded(content):
        yield Problem("", complaint)
    else:
        content = content.lstrip("\ufeff").strip()
        first, _, rest = content.partition("\n")
        # A wrapped sentence goes on in lower case.
        is_headline = (
            len(first) <= _MAX_HEADLINE and not first.rstrip().endswith((".", "。")) and not rest[:1].islower()
        )
        yield Item("", {"title": first, "body": rest} if is_headline else {"body": content})
