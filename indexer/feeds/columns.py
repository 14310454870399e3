"""From a row or a flat object to an article's fields, by the usual names or by the user's map."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from indexer.feeds.items import Item, Problem
from indexer.feeds.options import ReadOptions
from wirecore.article import PLAIN_FIELDS, TIME_FIELDS, internals_in, means_usable
from wirecore.errors import InvalidInputError
from wirecore.times import now, parse_time

# After the field's own name, in order of preference.
_USUAL_NAMES = {
    "id": "articleid docid documentid newsid guid uuid uid uri 記事id",
    "title": "headline heading articletitle 見出し タイトル 表題 titel titre título",
    "body": "text content maintext fulltext bodytext articlebody articletext article 本文 記事 内容"
    " description summary",
    "lang": "language languagecode 言語",
    "published": "publishedat publishdate publisheddate publicationdate datepublished pubdate datetime date timestamp"
    " createdat created 公開日時 配信日時 公開日 配信日 掲載日 日時 日付 datum",
    "updated": "updatedat modified lastmodified datemodified 更新日時 更新日",
    "version": "revision",
    "status": "pubstatus",
    "embargo_until": "embargo embargoed embargoeduntil",
    "source": "publisher publication provider outlet agency 媒体 配信元 出典",
    "url": "link permalink weburl",
    "codes": "rics ric tickers ticker",
    "story": "storyid",
}
_NAMES = {field: (field.replace("_", ""), *_USUAL_NAMES.get(field, "").split()) for field in PLAIN_FIELDS}
NOTICE_FIELDS = {"status", "embargo_until"}
_NOTHING = {"null", "none", "nan", "nat", "n/a", "#n/a", "\\n", "-"}


@lru_cache(4096)
def plain_name(name: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name[:200])).casefold()


def known_fields(names: Iterable[str], options: ReadOptions) -> set[str]:
    present = set(map(plain_name, names)) - {""}
    mapped = {field for field, column in options.columns.items() if plain_name(column) in present}
    return mapped | {field for field, usual in _NAMES.items() if field not in options.columns and present & set(usual)}


def mapped_item(row: Mapping[str, Any], position: str, options: ReadOptions) -> Item | Problem:
    by_name = {plain_name(str(name)): value for name, value in reversed(list(row.items()))}
    fields = internals_in(row)
    for field in dict.fromkeys([*_NAMES, *options.columns]):
        if field in options.columns:
            value = _at_path(row, options.columns[field])
        else:
            value = next((by_name[name] for name in _NAMES[field] if by_name.get(name) not in (None, "")), None)
        if isinstance(value, Mapping) and field == "source":
            value = value.get("name")
        if not (isinstance(value, str) and field not in ("title", "body") and value.strip().lower() in _NOTHING):
            fields[field] = value
    day, time = fields.get("published"), by_name.get("time") or by_name.get("時刻")
    is_bare_day = ":" not in str(day) or str(day).endswith("00:00:00")
    if day and time and is_bare_day:
        fields["published"] = f"{str(day).removesuffix('00:00:00')} {time}"
    try:
        for field in TIME_FIELDS:
            if str(fields.get(field) or "").strip():
                fields[field] = parse_time(fields[field], options.zone, options.day_first)
            else:
                fields.pop(field, None)
    except InvalidInputError as error:
        return Problem(position, str(error))
    if not (fields.get("title") or fields.get("body")) and _needs_map(row, fields, options):
        return Problem(
            position, f"there is no title or body among {', '.join(map(str, row))[:200]}; name one with --map"
        )
    return Item(position, fields)


def _needs_map(row: Mapping[str, Any], fields: Mapping[str, Any], options: ReadOptions) -> bool:
    """A row with no text is a notice, or has its text under a name that we do not know. One that hides gets through."""
    known = known_fields(map(str, row), options)
    if known & {"title", "body"}:
        return False
    if not known & NOTICE_FIELDS:
        return True
    is_embargoed = "embargo_until" in fields and fields["embargo_until"] > now()
    hides = is_embargoed or not means_usable(fields.get("status"))
    has_unread = any(value and not known_fields([str(name)], options) for name, value in row.items())
    return has_unread and not hides


def _at_path(row: Any, path: str) -> Any:
    """A column by name, or a nested field by names with dots between."""
    if not (path and isinstance(row, Mapping)):
        return None
    by_name = {plain_name(str(name)): value for name, value in row.items()}
    outer, _, inner = path.partition(".")
    return by_name[plain_name(path)] if plain_name(path) in by_name else _at_path(by_name.get(plain_name(outer)), inner)
