"""From a title and a body to the texts that are encoded."""

from dataclasses import dataclass

from embedder.text.cleaning import clean_paragraphs, clean_title, for_encoding
from embedder.text.language import identify
from embedder.text.sentences import split_sentences
from wirecore.article import Article

# Part of every encoder's fingerprint. Raise it when the same article would give other texts.
PREPARATION_VERSION = 1

_OPENING_CHARACTERS = 4000
_MAX_SENTENCES = 5000


@dataclass(frozen=True)
class Prepared:
    """Sentences in their source spelling. The headline, if there is one, comes first."""

    lang: str
    sentences: tuple[str, ...]
    has_title: bool

    @property
    def opening(self) -> str:
        """The text behind the article's own vector."""
        return "\n".join(map(for_encoding, self.sentences[:100]))[:_OPENING_CHARACTERS]


def news_sample(title: str, body: str) -> str:
    """The cleaned text, from its first letter or digit. Empty where there is nothing to encode."""
    text = "\n".join([clean_title(title), *clean_paragraphs(body)])
    return text[next((at for at, character in enumerate(text) if character.isalnum()), len(text)) :]


def prepare(title: str, body: str, lang: str | None = None) -> Prepared:
    """`lang` is trusted as it is. Without it the language is identified."""
    lang = lang or identify(news_sample(title, body))
    title, paragraphs = clean_title(title), clean_paragraphs(body)
    headline = [title] if any(map(str.isalnum, title)) else []
    sentences = [sentence for paragraph in paragraphs for sentence in split_sentences(paragraph, lang)]
    # Beyond this it is a list of fragments, and neighbours share a vector.
    if (group := -(-len(sentences) // _MAX_SENTENCES)) > 1:
        sentences = [" ".join(sentences[at : at + group]) for at in range(0, len(sentences), group)]
    return Prepared(lang, (*headline, *sentences), bool(headline))


def prepare_article(article: Article) -> Prepared:
    """For one that has not been through intake, so that its language tag is only a claim."""
    return prepare(article.title, article.body, identify(news_sample(article.title, article.body), article.lang))
