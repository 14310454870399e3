"""Uses each reranker once, so that no request waits for an import, a word list or a model."""

import logging
from collections.abc import Iterable, Iterator
from itertools import permutations

from embedder.document import Document, encode_documents
from embedder.encoder import Encoder
from embedder.probes import probe_sentences
from embedder.text.preparation import Prepared
from embedder.translation.translators import translator_for
from reranker.lstm.history import RERANKERS as TRAINED_RERANKERS
from reranker.lstm.history import manifest_paths
from reranker.registry import DEFAULT_RERANKER, Rerankers, reranker_names
from wirecore.errors import first_line
from wirecore.settings import Settings

_TRANSLATING = ("smd-translated", "wmd-translated", "siamese")

log = logging.getLogger("babelwire")


def warm_rerankers(rerankers: Rerankers, encoder: Encoder, settings: Settings) -> None:
    """Raises only where the default reranker fails. Another's fault must not keep the rest from being served."""
    for name in filter(lambda name: _is_set_up(name, settings), reranker_names()):
        try:
            if name in _TRANSLATING:
                translator_for(settings).load()
            for languages in _language_pairs(name, settings):
                query, candidate = _probes(encoder, languages)
                rerankers.score(name, encoder.model, query, [candidate])
                rerankers.explain(name, encoder.model, query, [candidate])
        except Exception as error:  # Another package's reranker may raise anything.
            if name == DEFAULT_RERANKER:
                raise
            log.warning("The reranker %s cannot be served: %s", name, first_line(error))


def _is_set_up(name: str, settings: Settings) -> bool:
    """Nothing is downloaded or imported for a reranker that lacks its translator or its training."""
    if name in _TRANSLATING and not settings.translator.strip():
        return False
    return name not in TRAINED_RERANKERS or bool(manifest_paths(settings.models_folder, name))


def _language_pairs(name: str, settings: Settings) -> Iterator[Iterable[str]]:
    if name in _TRANSLATING:
        yield [translator_for(settings).pivot] * 2
    elif name == "bilstm":
        for path in manifest_paths(settings.models_folder, name):
            yield from permutations(path.stem.split("-"))
    else:
        yield "en", "ja"


def _probes(encoder: Encoder, languages: Iterable[str]) -> list[Document]:
    """English stands in where a language has no probe: the scores do not matter."""
    sentences = probe_sentences()
    texts = [Prepared(lang, tuple(sentences.get(lang, sentences["en"])[:2]), False) for lang in languages]
    return encode_documents(encoder, texts)
