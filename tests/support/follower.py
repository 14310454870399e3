"""A follower that writes down what it gets. As `python -m`, it follows until it is killed, and stalls on STALL."""

import os
import time
from pathlib import Path

from babelwire.installation import Installation
from indexer.log.followers import Followers
from wirecore.settings import Settings


class Notes:
    def __init__(self, name="notes"):
        self.name, self.taken = name, []

    def take(self, records):
        self.taken += [(record.id, record.revision, record.is_visible) for record in records]

    def drain(self):
        taken, self.taken = self.taken, []
        return sorted(taken)


class Stalling(Notes):
    def take(self, records):
        if any("STALL" in record.article.title for record in records):
            Path(os.environ["STALLED"]).touch()
            time.sleep(600)


def followers_of(parts, *followers):
    return Followers(parts.log, parts.store.records, parts.generations.is_current, followers)


if __name__ == "__main__":
    with followers_of(Installation(Settings.from_environment()), Stalling()).in_background():
        time.sleep(600)
