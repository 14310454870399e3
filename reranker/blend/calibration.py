"""What the blend must know of an encoder, measured on invented sentences so that it needs no index."""

import hashlib
import json
from dataclasses import dataclass, fields
from importlib.resources import files
from itertools import combinations
from typing import Self

import numpy as np
from safetensors import numpy as safetensors

from embedder.encoder import Encoder
from embedder.probes import probe_sentences
from embedder.vectors import Floats, unit
from reranker.base import Context
from wirecore.files import cache_folder, write_atomically

_TEXTS = files("reranker.blend") / "calibration.json"
_LANGUAGES = {lang: row for row, lang in enumerate(probe_sentences())}
_NEAREST_TOPICS = 3
# From this share of a translation's similarity, and over this range, a sentence turns from news into a notice.
_NEWS, _FADE = 0.55, 0.2


@dataclass(frozen=True, eq=False)
class Calibration:
    means: Floats
    """A row for each probed language, and a last one for any other."""
    topics: Floats
    notices: Floats
    look_alikes: Floats
    """News about cookies, paywalls and the like."""
    levels: Floats
    """The cosine of unrelated sentences, of translations, of those once centred, and of a suspected notice."""

    @classmethod
    def measure(cls, encoder: Encoder) -> Self:
        texts, probes = json.loads(_TEXTS.read_bytes()), probe_sentences()
        parallel = np.array([encoder.encode(sentences) for sentences in probes.values()])
        topics = encoder.encode(texts["topics"])
        # The probes say the same in each language, so their means differ by the language alone.
        offsets = parallel.mean(axis=1) - parallel[_LANGUAGES["en"]].mean(axis=0)
        means = topics.mean(axis=0) + np.vstack([offsets, offsets.mean(axis=0)])
        centred = unit(parallel - means[:-1, None])
        across = list(combinations(range(len(parallel)), 2))
        unrelated = np.mean([parallel[a] * np.roll(parallel[b], 1, axis=0) for a, b in across], axis=(0, 1)).sum()
        alike = [np.mean([each[a] * each[b] for a, b in across], axis=(0, 1)).sum() for each in (parallel, centred)]
        # An encoder that does not align languages would otherwise get a scale near zero.
        levels = [unrelated, max(alike[0], (1 + unrelated) / 2), max(alike[1], 0.5)]
        notices = unit(encoder.encode(texts["notices"]) - means[-1])
        topics, look_alikes = (
            unit(each - means[_LANGUAGES["en"]]) for each in (topics, encoder.encode(texts["look_alikes"]))
        )
        # To a coarse encoder, plain news looks like a notice too.
        suspect = max(_NEWS * levels[2], (topics @ notices.T).max())
        return cls(means, topics, notices, look_alikes, np.array([*levels, suspect], np.float32))

    @classmethod
    def of(cls, context: Context) -> Self:
        if context.statistics:
            return cls.from_bytes(context.statistics)
        digest = hashlib.sha256(_TEXTS.read_bytes()).hexdigest()[:8]
        path = cache_folder() / "calibrations" / f"{context.model.fingerprint}-{digest}.safetensors"
        if not path.exists():
            write_atomically(path, cls.measure(context.encoder).to_bytes())
        return cls.from_bytes(path.read_bytes())

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        return cls(**{name: each.astype(np.float32) for name, each in safetensors.load(blob).items()})

    def to_bytes(self) -> bytes:
        return safetensors.save({each.name: getattr(self, each.name).astype(np.float16) for each in fields(self)})

    @property
    def translation_level(self) -> float:
        """The cosine of translations once they are centred: the unit of the blend's signals."""
        return float(self.levels[2])

    def language_row(self, lang: str) -> int:
        return _LANGUAGES.get(lang, -1)

    def scaled(self, cosines: Floats) -> Floats:
        """Raw cosines on a scale where unrelated sentences are 0 and translations 1."""
        unrelated, translated, *_ = self.levels
        scaled: Floats = (cosines - unrelated) / (translated - unrelated)
        return scaled

    def hubness(self, centred: Floats) -> Floats:
        """How near each vector is to common kinds of news, and so to many queries."""
        nearest = np.partition(centred @ self.topics.T, -_NEAREST_TOPICS, axis=1)[:, -_NEAREST_TOPICS:]
        hubness: Floats = nearest.mean(axis=1) / self.translation_level
        return hubness

    def news_share(self, centred: Floats) -> Floats:
        """One for a sentence of news, and zero for a cookie notice or a paywall's."""
        likeness = (centred @ self.notices.T).max(axis=1)
        *_, suspected = self.levels
        share: Floats = (1 - (likeness - suspected) / (_FADE * self.translation_level)).clip(0, 1)
        suspects = np.flatnonzero(share < 1)
        share[suspects[(centred[suspects] @ self.look_alikes.T).max(axis=1) > likeness[suspects]]] = 1
        return share
