"""XHTML, NITF and HTML to plain paragraphs."""

import html
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree
from lxml.html import defs

Element = Any

_BLOCKS = {"p", "div", "section", "article", "blockquote", "pre", "li", "dt", "dd", "tr", "table", "caption", "hr"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "hl1", "hl2", "block", "bq", "body.content"}
_NOT_THE_STORY = {"head", "header", "script", "style", "noscript", "figure", "media", "body.head", "body.end", "ed-msg"}
_TAG = re.compile(r"<(?=/?([A-Za-z][^\s/<>]{0,30})(?:[\s/][^<>]{0,2000})?>)")
_CLOSING_TAG = re.compile(r"</(?:p|div|a|b|i|span|html|h\d)>|<(?:br ?/?|p)>", re.IGNORECASE)
_WIDE = "[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]"
_BREAK_IN_WIDE_TEXT = re.compile(rf"(?<={_WIDE}) ?\n ?(?={_WIDE})")
# Stand-ins that XML text cannot hold.
_PARAGRAPH, _LINE = "\0", "\1"


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(element.tag, str) else ""


def one_line(text: str) -> str:
    """Keeps the ideographic space, which Japanese headlines use as punctuation."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip()


def paragraphs(element: Element) -> str:
    """A blank line between paragraphs."""
    blocks = map(_laid_out, "".join(_pieces(element, False)).split(_PARAGRAPH))
    return "\n\n".join(filter(str.strip, blocks)).strip()


def html_text(source: str) -> str:
    """<KAKU.T> is an instrument code, not a tag, and stays."""
    source = _TAG.sub(lambda tag: "&lt;" if _is_code(tag[1]) else "<", source)
    root = etree.HTML(source.encode(errors="replace") or b" ", etree.HTMLParser(encoding="utf-8", no_network=True))
    return "" if root is None else paragraphs(root)


def plain_or_html(text: str) -> str:
    """For fields that some agencies fill with HTML, whatever they declare."""
    return html_text(text) if _CLOSING_TAG.search(text) else text.strip()


def _is_code(name: str) -> bool:
    return name.isupper() and name.lower() not in defs.tags


def _pieces(element: Element, is_preformatted: bool) -> Iterator[str]:
    name = name_of(element).lower()
    if element.tag is etree.Entity:
        yield _entity_text(element)
    if not name or name in _NOT_THE_STORY:
        return
    is_preformatted = is_preformatted or name == "pre"
    edge = _PARAGRAPH if name in _BLOCKS else " " if name in ("td", "th") else ""
    line_end = _LINE if is_preformatted else "\n"
    yield _LINE if name == "br" else edge
    yield (element.text or "").replace("\n", line_end)
    for child in element:
        yield from _pieces(child, is_preformatted)
        yield (child.tail or "").replace("\n", line_end)
    yield edge


def _entity_text(reference: Element) -> str:
    """What the file itself declares, or else what HTML means by it. An external one stays a reference."""
    declarations = reference.getroottree().docinfo.internalDTD
    own = (
        (each.content for each in declarations.iterentities() if each.name == reference.name)
        if declarations
        else iter(())
    )
    return html.unescape(next(own, None) or reference.text)


def _laid_out(block: str) -> str:
    """Line ends in the source mean nothing, except in wire text, whose paragraphs are marked by indents alone."""
    later_lines = [line for line in block.strip().split("\n")[1:] if line.strip()]
    indented = sum(line[0] in " \t" for line in later_lines)
    if 0 < indented < len(later_lines) and _LINE not in block:
        return block.strip()
    joined = (_BREAK_IN_WIDE_TEXT.sub("", re.sub(r"[ \t]+", " ", line)) for line in block.split(_LINE))
    return "\n".join(re.sub(r"[ \r\n]+", " ", line).rstrip() for line in joined).strip()
