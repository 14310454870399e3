"""What a reader yields."""

from collections.abc import Mapping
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
    """Skipped input is in order but holds no news text. Rejected input is faulty."""

    position: str
    reason: str
    outcome: Literal["skipped", "rejected"] = "rejected"
    file: str = ""

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.file, self.position)))}: {self.outcome}: {self.reason}"
