"""Brings what an older release stored up to date, from the article log and without encoding again."""

from dataclasses import asdict, dataclass
from typing import Any

from indexer.generations.catalog import FORMAT_VERSION
from indexer.generations.generations import Generations
from indexer.log.followers import Followers
from wirecore.progress import Progress


@dataclass(frozen=True)
class Upgrade:
    format_before: int
    format: int
    filled: tuple[str, ...]
    """What lacked the older articles."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def upgrade(generations: Generations, followers: Followers, progress: Progress) -> Upgrade:
    """Safe to stop and run again, and to run while all else goes on."""
    format_before, lacking = generations.catalog().format, followers.lacking_older_articles()
    generations.make_writable()
    followers.catch_up(whole=True, progress=progress)
    return Upgrade(format_before, FORMAT_VERSION, tuple(lacking))
