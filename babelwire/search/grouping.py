"""The fifth stage, with `collapse`: one hit a story."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from babelwire.search.checking import Found
from babelwire.search.collapse import EncodedArticle, Stories
from babelwire.search.ranking import Candidate, Round
from reranker.blend.scorer import Blend
from wirecore.stopwatch import Stopwatch


def leaders(
    rounds: Iterable[Round], check: Callable[[Sequence[Candidate]], list[Found]], blend: Blend, watch: Stopwatch
) -> Iterator[Found]:
    """Each story's best hit, with the rest in `others`. A later round may add to those."""
    known: dict[Found, EncodedArticle] = {}
    for each in rounds:
        taken = {id for leader in known for id in leader.ids}
        found = check([candidate for candidate in each.settled + each.waiting if candidate.id not in taken])
        settled = {candidate.id for candidate in each.settled}
        versions = [EncodedArticle(one.record.article, one.document) for one in found]
        stories = Stories(blend, versions)
        with watch.stage("collapse"):
            for leader, version in known.items():
                leader.others += [found[at] for at in stories.claim(version)]
        while stories.unclaimed:
            best = min(stories.unclaimed)
            leader = found[best]
            if leader.record.id not in settled:
                break
            known[leader] = versions[best]
            with watch.stage("collapse"):
                leader.others += [found[at] for at in stories.claim(versions[best])]
            yield leader
