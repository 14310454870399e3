"""The terms that keyword matching indexes and asks for."""

from embedder.text.preparation import Prepared
from embedder.words.tokens import content_words

_MAX_QUERY_TERMS = 32


def index_terms(text: Prepared) -> list[str]:
    """Letters and digits only, so that every store's tokenizer leaves them whole."""
    found = (word for sentence in text.sentences for word in content_words(sentence, text.lang))
    return list(dict.fromkeys(word.replace(".", "").replace(",", "")[:40] for word in found))


def query_terms(text: Prepared) -> list[str]:
    return index_terms(Prepared(text.lang, text.sentences[:3], text.has_title))[:_MAX_QUERY_TERMS]
