"""What is particular to a language's words, one TOML file each. A language without a file has the defaults."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Literal

from embedder.text.language import LANGUAGES_BY_SCRIPT


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    script: str = "Latin"
    splitter: Literal["spaces", "mecab"] = "spaces"
    """With spaces, each character of a script that has none is a word."""
    stemmer: str = ""
    """A Snowball algorithm. By default the language's own, if there is one; "none" for no stemmer."""
    prefixes: list[str] = field(default_factory=list)
    """Stripped in place of a stemmer: the first that fits."""
    suffixes: list[str] = field(default_factory=list)
    """Likewise, but each in turn."""
    clitics: list[str] = field(default_factory=list)
    """Written onto the front of a word, and too like its own letters to be stripped."""
    conversions: list[str] = field(default_factory=list)
    """OpenCC conversions that bring Han characters to this language's forms."""
    variants: dict[str, str] = field(default_factory=dict)
    """Further characters that are folded into others."""


@cache
def language(code: str) -> Language:
    if code not in described_languages():
        scripts = (script for script, codes in LANGUAGES_BY_SCRIPT.items() if code in codes.split())
        return Language(code, next(scripts, "Latin"))
    return Language(code, **tomllib.loads((files(__name__) / f"{code}.toml").read_text(encoding="utf-8")))


@cache
def described_languages() -> tuple[str, ...]:
    names = (path.name for path in files(__name__).iterdir())
    return tuple(sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml")))
