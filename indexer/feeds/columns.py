"""From a row or a flat object to an article's fields, by the usual names or by the user's map."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from indexer.feeds.items import Item, Problem
from indexer.feeds.options import ALL_COLUMNS, ReadOptions
from wirecore.article import PLAIN_FIELDS, TIME_FIELDS, internals_in, means_usable
from wirecore.errors import InvalidInputError
from wirecore.own_fields import OWN_PREFIX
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
_TIME_OF_DAY = ("time", "時刻")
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
    read = set(map(plain_name, fields))
    for field in dict.fromkeys([*_NAMES, *options.columns]):
        if field in options.columns:
            column = options.columns[field]
            value = _at_path(row, column)
            read |= {plain_name(column), plain_name(column.partition(".")[0])}
            # FIELD= asks for that column to be passed over.
            read.update(() if column else _NAMES.get(field, ()))
        else:
            present = [name for name in _NAMES[field] if name in by_name]
            chosen = next((name for name in present if by_name[name] not in (None, "")), None)
            value = by_name[chosen] if chosen else None
            read.update(present[: present.index(chosen) + 1] if chosen else present)
        if isinstance(value, Mapping) and field == "source":
            value = value.get("name")
        if not (_is_nothing(value) and field not in ("title", "body")):
            fields[field] = value
    day, time = fields.get("published"), next(filter(None, map(by_name.get, _TIME_OF_DAY)), None)
    is_bare_day = ":" not in str(day) or str(day).endswith("00:00:00")
    if day and time and is_bare_day:
        fields["published"] = f"{str(day).removesuffix('00:00:00')} {time}"
    if "published" in known_fields(map(str, row), options):
        read.update(_TIME_OF_DAY)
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
    unread = [str(name) for name in row if str(name).strip() and plain_name(str(name)) not in read]
    return _with_own_fields(Item(position, fields), row, unread, options)


def _with_own_fields(item: Item, row: Mapping[str, Any], unread: list[str], options: ReadOptions) -> Item:
    takes_all = any(name.lower() in (ALL_COLUMNS, "*") for name in options.own_columns)
    own = {name.removeprefix(OWN_PREFIX): row.get(name) for name in unread if takes_all or name.startswith(OWN_PREFIX)}
    if not takes_all:
        own |= {name: _at_path(row, name) for name in options.own_columns}
    exact = {column for name in own for column in (name, OWN_PREFIX + name) if column in row}
    loose = {plain_name(part) for name in own.keys() - exact for part in (name, name.partition(".")[0])}
    item = replace(item, left_out=tuple(name for name in unread if name not in exact and plain_name(name) not in loose))
    if not own:
        return item
    given = item.fields.get("fields")
    own = {name: value for name, value in own.items() if not _is_nothing(value)}
    return replace(item, fields={**item.fields, "fields": {**given, **own} if isinstance(given, Mapping) else own})


def _is_nothing(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() in _NOTHING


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
    if path in row:
        return row[path]
    by_name = {plain_name(str(name)): value for name, value in row.items()}
    outer, _, inner = path.partition(".")
    return by_name[plain_name(path)] if plain_name(path) in by_name else _at_path(by_name.get(plain_name(outer)), inner)
