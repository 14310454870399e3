"""How likely it is that a word of the archive is the name that was typed."""

from dataclasses import dataclass

from embedder.words.equivalents.name_forms import bare_forms, rarity_of
from embedder.words.equivalents.pronunciation import script_of
from embedder.words.equivalents.sound_alike import odds_of_one_name
from embedder.words.equivalents.spelling_variants import variant_strength
from embedder.words.folding import folded
from embedder.words.rarity import MAX_RARITY

# What looks like a case ending may belong to the name.
_BARE_FORM = 0.85
_WITH_CASE_ENDING = 0.7
# Factors on the odds. A name is about as well known in one language as in the next, and a chance likeness is not.
_EQUALLY_KNOWN = 1.4
_PER_STEP_OF_RARITY = 0.35
_MAY_BE_A_PLAIN_WORD = 0.25
_USUAL_GAP_IN_RARITY = 0.7


@dataclass(frozen=True, slots=True)
class Form:
    written: str
    said: str
    """The same, or what is left without a case ending."""
    lang: str

    @property
    def is_bare(self) -> bool:
        return self.said != self.written

    @property
    def rarity(self) -> float:
        return min(rarity_of(self.written, self.lang), rarity_of(self.said, self.lang))

    @property
    def may_be_plain_word(self) -> bool:
        """Its language has it, and no capital or katakana marks it as a name."""
        is_unmarked = self.written.islower() or script_of(self.written) == "Arabic"
        return is_unmarked and self.rarity < MAX_RARITY


def forms_of(name: str, lang: str) -> list[Form]:
    return [Form(name, said, lang) for said in dict.fromkeys([name, *bare_forms(name, lang)])]


def strength(asked: Form, filed: Form) -> float:
    """From 0 to 1."""
    scripts = {script_of(asked.said), script_of(filed.said)}
    if " " in asked.said or " " in filed.said:
        first_words = (form.said.partition(" ")[0] for form in (asked, filed))
        # Where the first word alone has all the consonants, the second was only taken to be silent.
        if scripts != {"Latin", "Katakana"} or odds_of_one_name(*first_words):
            return 0.0
    as_said = _across_scripts(asked, filed) if len(scripts) == 2 else _within_a_script(asked, filed)
    return as_said * _BARE_FORM ** (asked.is_bare + filed.is_bare)


def _across_scripts(asked: Form, filed: Form) -> float:
    odds = odds_of_one_name(asked.said, filed.said)
    if min(asked.rarity, filed.rarity) < MAX_RARITY:
        gap = max(abs(asked.rarity - filed.rarity) - _USUAL_GAP_IN_RARITY, 0)
        odds *= _EQUALLY_KNOWN * _PER_STEP_OF_RARITY**gap
    if asked.may_be_plain_word:
        odds *= _MAY_BE_A_PLAIN_WORD
    return odds / (1 + odds)


def _within_a_script(asked: Form, filed: Form) -> float:
    """What the word index finds by itself counts for nothing."""
    if folded(asked.written) == folded(filed.written):
        return 0.0
    if folded(asked.said) == folded(filed.said):
        return 0.0 if asked.lang == filed.lang or asked.may_be_plain_word else _WITH_CASE_ENDING
    is_listed = asked.rarity < MAX_RARITY
    return variant_strength(asked.said, asked.lang, filed.said, filed.lang, is_lang_known=is_listed)
