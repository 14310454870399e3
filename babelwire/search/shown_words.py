"""What the user is told of a query's equivalents: which were looked for, and which a hit has."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from embedder.words.analysis import Token, joined
from embedder.words.folding import folded
from embedder.words.occurrences import occurrences
from embedder.words.phrases import Analysed, Phrase
from embedder.words.positions import Joined, Positions
from embedder.words.wording import AS_TYPED, DICTIONARY, GLOSSARY, READING, Equivalent, Wording
from wirecore.article import Article

_SHOWN_UNFOUND = 3
_SHORT_QUERY = 12


@dataclass(frozen=True)
class WordMatch:
    """Words of the query, and how a hit writes them."""

    asked: str
    found: str
    origin: str
    """as typed, reading, glossary, dictionary, sound or learned."""


def looked_for(
    wordings: Sequence[Wording], articles: Sequence[Article], positions: Sequence[Positions]
) -> dict[str, list[str]]:
    """The equivalents that the hits have or, where they have none, the likeliest.

    What the archive itself taught is shown only where a hit has it, since it may come from withdrawn text.
    """
    shown: dict[str, dict[str, None]] = defaultdict(dict)
    texts = Joined(positions) if positions else None
    for wording in wordings:
        occurring = list(_occurring(wording, articles, texts)) if texts else []
        glossary = [(each, each.text) for each in wording.equivalents if each.origin == GLOSSARY]
        likeliest = [(each, each.text) for each in _likeliest(wording, [each for each, _ in occurring])]
        for equivalent, text in (*occurring, *glossary, *likeliest):
            shown[wording.text_of(equivalent)][text] = None
    others = {asked: [text for text in some if folded(text) != folded(asked)] for asked, some in shown.items()}
    return {asked: some for asked, some in others.items() if some}


def matched_words(wordings: Sequence[Wording], article: Article) -> tuple[WordMatch, ...]:
    text = Analysed.of(article)
    tokens = text.tokens
    spelled = {kind: Phrase.of(tokens, text.lang, kind).words for kind in ("stem", "form")}
    matches: dict[tuple[str, str], WordMatch] = {}
    for wording in wordings:
        for each in (each for each in wording.equivalents if each.is_sure and each.lang == text.lang):
            barred = {at for phrase in each.unless for at in phrase.places_in(spelled[phrase.kind])}
            for phrase in each.phrases:
                for at in sorted(set(phrase.places_in(spelled[phrase.kind])) - barred):
                    asked, found = wording.text_of(each), _written(tokens[at : at + len(phrase.words)])
                    matches.setdefault((asked, folded(found)), WordMatch(asked, found, each.origin))
    return tuple(matches.values())


def _likeliest(wording: Wording, occurring: Sequence[Equivalent]) -> Iterator[Equivalent]:
    """For the words that no hit has, the dictionary's best. A compound's stand for those of its parts."""
    if len(wording.words) > _SHORT_QUERY:
        return
    settled = {at for each in occurring for at in range(each.start, each.stop)}
    by_run = defaultdict(list)
    for each in (each for each in wording.equivalents if each.origin == DICTIONARY and each.is_sure):
        by_run[range(each.start, each.stop)].append(each)
    for run in sorted(by_run, key=len, reverse=True):
        if not settled.issuperset(run):
            settled.update(run)
            yield from by_run[run][:_SHOWN_UNFOUND]


def _occurring(wording: Wording, articles: Sequence[Article], texts: Joined) -> Iterator[tuple[Equivalent, str]]:
    """Each with its spelling. That of a reading must be looked up in a hit, unless another equivalent gives it."""
    found = [each for each in occurrences(wording, texts) if each.equivalent.is_sure]
    spelled = {at for each in found if each.equivalent.origin != READING for at in each.places.tolist()}
    for each in (each for each in found if each.equivalent.origin != AS_TYPED):
        if each.equivalent.origin != READING or each.equivalent.lang != "ja":
            yield each.equivalent, each.equivalent.text
            continue
        places = each.places[[at not in spelled for at in each.places.tolist()]]
        alone = Wording(wording.lang, wording.words, (each.equivalent,))
        for owner in texts.owners(texts.distinct(places)).tolist():
            yield from ((each.equivalent, match.found) for match in matched_words([alone], articles[owner]))


def _written(tokens: Sequence[Token]) -> str:
    return joined(token.text for token in tokens)
