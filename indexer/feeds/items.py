"""What a reader yields."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Item:
    """An article's fields as read, not yet validated."""

    position: str
    fields: Mapping[str, Any]
    file: str = ""


@dataclass(frozen=True)
class Problem:
    """Skipped input is in order but holds no news text. Rejected input is faulty.

    An unapplied text was read, but the article kept another. It is counted by what else its message did.
    """

    position: str
    reason: str
    outcome: Literal["skipped", "rejected", "unapplied"] = "rejected"
    file: str = ""

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.file, self.position)))}: {self.outcome}: {self.reason}"


def site_of(url: object) -> str:
    """A web feed's source: its host, without www."""
    found = re.match(r"\s*https?://(?:[^/@]*@)?(?:www\d*\.)?([^/:?#\s]+)", str(url))
    return found[1].lower() if found else ""


Found = Iterator[Item | Problem]


def not_text(position: str, kind: str) -> Problem:
    return Problem(position, f"it is not a text item ({kind[:40]})", "skipped")


def wire_item(position: str, **fields: Any) -> Item | Problem:
    """Feeds send empty items in the normal course of things. A kill or an embargo may be empty too, and must get in."""
    status = (fields.get("status") or "usable").lower()
    is_embargo = fields.get("id") and (status == "embargoed" or fields.get("embargo_until"))
    is_notice = fields.get("part") == "notice" or status not in ("usable", "embargoed") or is_embargo
    if not (fields.get("title") or fields.get("body") or is_notice):
        return Problem(position, "the item has no text", "skipped")
    return Item(position, fields | {"published": fields.get("published") or fields.get("updated")})
