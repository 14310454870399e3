"""A `match` as an expression of the word index's terms, in each language of the articles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, product

from babelwire.search.match_syntax import And, Node, Not, Or, Term
from embedder.text.language import identify
from embedder.words.analysis import words_of
from embedder.words.phrases import Phrase, language_term, phrases_for, prefix_phrase
from embedder.words.query_words import FEW_WORDS
from embedder.words.wording import AS_TYPED, Equivalent, Equivalents, Wording
from indexer.words.expression import NOTHING, Expression, Near, Terms, all_of, any_of, depth_of, size_of
from wirecore.errors import InvalidInputError

MAX_EXPANDED_TERMS = 10_000

# What both stores can parse. A bracket takes up to two levels, and a translated phrase four.
_MAX_LEVELS = 18
_CHOICES_A_WORD = 5
"""Of a phrase that is put together word by word."""


@dataclass(frozen=True)
class Matching:
    expression: Expression
    wanted: tuple[Wording, ...]
    """Of its words and phrases. Each holds only the equivalents that were looked for."""
    excluded: tuple[Wording, ...]


def matching(node: Node, equivalents: Equivalents, languages: Sequence[str]) -> Matching:
    translator = _Translator(equivalents, languages)
    expression = translator.expression(node, is_excluded=False)
    return Matching(within_limits(expression), tuple(translator.wordings[False]), tuple(translator.wordings[True]))


def within_limits(expression: Expression) -> Expression:
    if size_of(expression) > MAX_EXPANDED_TERMS:
        raise InvalidInputError(
            f"match: with its equivalents it has more than {MAX_EXPANDED_TERMS:,} words; "
            "shorten it, choose fewer languages, or make it literal"
        )
    if depth_of(expression) > _MAX_LEVELS:
        raise InvalidInputError("match: AND, OR and NOT are nested too deeply in each other; use fewer brackets")
    return expression


def holding(equivalent: Equivalent, in_title: bool = False) -> Expression:
    def terms(phrase: Phrase) -> Terms:
        return Terms(tuple(phrase.terms(in_title)), phrase.is_prefix)

    return all_of([any_of(map(terms, equivalent.phrases))], without=map(terms, equivalent.unless))


class _Translator:
    def __init__(self, equivalents: Equivalents, languages: Sequence[str]) -> None:
        self._equivalents, self._languages = equivalents, languages
        self.wordings: dict[bool, list[Wording]] = {False: [], True: []}
        """By whether they are excluded."""

    def expression(self, node: Node, is_excluded: bool) -> Expression:
        if isinstance(node, Term):
            return self._term(node, is_excluded)
        if isinstance(node, Or):
            return any_of(self.expression(part, is_excluded) for part in node.parts)
        parts = node.parts if isinstance(node, And) else (node,)
        barred = [self.expression(part.part, not is_excluded) for part in parts if isinstance(part, Not)]
        required: list[Expression] = []
        for are_plain, run in groupby(parts, _is_plain_word):
            if are_plain:
                required += self._neighbours([each for each in run if isinstance(each, Term)], is_excluded)
            else:
                required += (self.expression(each, is_excluded) for each in run if not isinstance(each, Not))
        return all_of(required or [self._in_languages(self._languages)], barred)

    def _neighbours(self, terms: Sequence[Term], is_excluded: bool) -> list[Expression]:
        """Words side by side may be one name, as New York is. Its equivalent then stands for each of them."""
        ways = [[self._term(term, is_excluded)] for term in terms]
        if len(terms) == 1:
            return ways[0]
        wording = self._wording(" ".join(term.text for term in terms))
        letters = [_letters(term.text, wording.lang) for term in terms]
        names = [each for each in wording.equivalents if each.is_sure and each.stop > each.start + 1]
        used = []
        for name in names:
            for at in _places_of(_letters(wording.text_of(name), wording.lang), letters):
                ways[at].append(holding(name))
                used.append(name)
        # "Of" in Bank of England has no counterpart to require.
        small_words = {_letters(word.text, wording.lang) for word in wording.words if not word.weight}
        if self._equivalents.sources:
            other_languages = self._in_languages([lang for lang in self._languages if lang != wording.lang])
            for at in (at for at, each in enumerate(letters) if each in small_words):
                ways[at].append(other_languages)
        self.wordings[is_excluded].append(replace(wording, equivalents=tuple(dict.fromkeys(used))))
        return list(map(any_of, ways))

    def _term(self, term: Term, is_excluded: bool) -> Expression:
        wording = self._wording(term.text)
        sure = [each for each in wording.equivalents if each.is_sure]
        whole = [each for each in sure if each.origin != AS_TYPED and each.stop - each.start == len(wording.words)]
        whole += self._as_typed(term, wording)
        ways = [holding(each, term.in_title) for each in whole]
        pieces: list[Equivalent] = []
        if self._equivalents.sources:
            for lang in (lang for lang in self._languages if lang != wording.lang):
                choices = _word_by_word(wording, lang)
                if len(choices) > 1 and all(choices):
                    ways.append(all_of(_side_by_side(*pair, term.in_title) for pair in pairwise(choices)))
                    pieces += (each for some in choices for each in some)
        self.wordings[is_excluded].append(replace(wording, equivalents=tuple(dict.fromkeys([*whole, *pieces]))))
        return any_of(ways)

    def _as_typed(self, term: Term, wording: Wording) -> Iterator[Equivalent]:
        for lang in self._languages:
            phrases = prefix_phrase(term.text, lang) if term.is_prefix else phrases_for(term.text, lang)
            if phrases:
                yield Equivalent(term.text, lang, 0, len(wording.words), 1.0, AS_TYPED, phrases)

    def _wording(self, text: str) -> Wording:
        return self._equivalents.wording(text, identify(text), self._languages)

    def _in_languages(self, languages: Sequence[str]) -> Expression:
        return any_of(Terms((language_term(lang),)) for lang in languages)


def _is_plain_word(node: Node) -> bool:
    return isinstance(node, Term) and not (node.is_phrase or node.is_prefix or node.in_title)


def _letters(text: str, lang: str) -> str:
    return "".join(token.form for token in words_of(text, lang))


def _places_of(name: str, words: Sequence[str]) -> Iterator[int]:
    """Of the words, two or more in a row, that make up the name."""
    for start in range(len(words)):
        for stop in range(start + 2, min(start + FEW_WORDS + 1, len(words)) + 1):
            if "".join(words[start:stop]) == name:
                yield from range(start, stop)


def _word_by_word(wording: Wording, lang: str) -> list[list[Equivalent]]:
    """For each word that matters, what may stand for it in `lang`. Nothing where none would be translated."""
    places = [at for at, word in enumerate(wording.words) if word.weight]
    choices = [[each for each in wording.covering(at) if each.lang == lang][:_CHOICES_A_WORD] for at in places]
    return choices if any(each.origin != AS_TYPED for some in choices for each in some) else []


def _side_by_side(firsts: Sequence[Equivalent], seconds: Sequence[Equivalent], in_title: bool) -> Expression:
    """Another language may turn two words round, or put small words between them."""

    def pair(first: Equivalent, second: Equivalent) -> Expression:
        if first == second:
            return holding(first, in_title)
        if first.stop > second.start:
            return NOTHING
        ours, theirs = first.phrases[0], second.phrases[0]
        # Stems and forms are indexed apart, so no distance holds between them. That is a last resort.
        if ours.kind != theirs.kind and _has_translated_stem(firsts if ours.kind == "form" else seconds):
            return NOTHING
        if ours.kind != theirs.kind or first.unless or second.unless:
            return all_of([holding(first, in_title), holding(second, in_title)])
        if set(ours.words) & set(theirs.words):
            return NOTHING
        return Near(tuple(ours.terms(in_title)), tuple(theirs.terms(in_title)))

    return any_of(pair(*each) for each in product(firsts, seconds))


def _has_translated_stem(choices: Sequence[Equivalent]) -> bool:
    return any(each.origin != AS_TYPED and each.phrases[0].kind == "stem" for each in choices)
