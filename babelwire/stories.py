"""Groups the updates, reprints and translations of one story."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from embedder.document import Document
from embedder.vectors import unit
from reranker.blend.scorer import Blend
from wirecore.article import Article

SAME_STORY = 0.8
"""The blend's score from which two articles are one story."""

_WITHIN = timedelta(days=7)
# Below this share of a translation's similarity, the blend is not asked.
_WORTH_ASKING = 0.4
_ASKED_AT_ONCE = 40
# How many of a story's members look for more of them.
_SCOUTS = 3


@dataclass(frozen=True, eq=False)
class Version:
    article: Article
    document: Document


class Stories:
    """Hands out each of its versions once, to the first story that claims it."""

    def __init__(self, blend: Blend, versions: Sequence[Version], threshold: float = SAME_STORY) -> None:
        self._blend, self._versions, self._threshold = blend, versions, threshold
        self._vectors = self._centred(versions)
        self.unclaimed = set(range(len(versions)))

    def claim(self, leader: Version) -> list[int]:
        """The places of the leader's other versions, in order."""
        self.unclaimed -= {at for at in self.unclaimed if self._versions[at] is leader}
        story = leader.article.story
        members = [at for at in sorted(self.unclaimed) if story and self._versions[at].article.story == story]
        self.unclaimed -= set(members)
        scout = leader
        for turn in range(_SCOUTS):
            members += self._found_by(scout)
            if turn >= len(members):
                break
            scout = self._versions[members[turn]]
        return sorted(members)

    def _found_by(self, scout: Version) -> list[int]:
        nearness = self._vectors @ self._centred([scout])[0] / self._blend.calibration.levels[2]
        near = [int(at) for at in np.argsort(-nearness) if nearness[at] >= _WORTH_ASKING and at in self.unclaimed]
        near = [at for at in near if _may_be_one_story(scout.article, self._versions[at].article)]
        found: list[int] = []
        for start in range(0, len(near), _ASKED_AT_ONCE):
            asked = near[start : start + _ASKED_AT_ONCE]
            scores = self._blend.score(scout.document, [self._versions[at].document for at in asked])
            found += [at for at, score in zip(asked, scores, strict=True) if score >= self._threshold]
            if scores.max() < self._threshold:
                break
        self.unclaimed -= set(found)
        return found

    def _centred(self, versions: Sequence[Version]) -> np.ndarray:
        calibration = self._blend.calibration
        means = calibration.means[[calibration.language_row(each.document.lang) for each in versions]]
        return unit(np.array([each.document.vector for each in versions]).reshape(means.shape) - means)


def _may_be_one_story(first: Article, second: Article) -> bool:
    """Market reports and the like repeat their words from week to week."""
    return not (first.published and second.published) or abs(first.published - second.published) <= _WITHIN
