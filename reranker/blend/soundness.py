"""Whether a trained head still does the plain job, on stories whose answers are known.

Held-out pairs cannot show that: where the labels are wrong, so are the held-out ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from embedder.document import Document, encode_documents
from embedder.encoder import Encoder
from embedder.text.preparation import Prepared
from reranker.blend.calibration import Calibration
from reranker.blend.examples import Example, ranking_examples
from reranker.blend.head import Head

# How far each share may fall below the shipped head's. Labels may set a stricter or a looser scale than ours.
_TOP1_SLACK = 0.1
_SCALE_SLACK = 1 / 3


@dataclass(frozen=True)
class Shares:
    first: float
    """Of the partners, those that rank first."""
    accepted: float
    """Of the partners, those that score as the same story."""
    rejected: float
    """Of each query's best rivals, those that score as another story."""


def known_examples(
    stories: Sequence[tuple[Prepared, str]], encoder: Encoder, calibration: Calibration
) -> dict[str, list[Example]]:
    """By kind of question, from articles that have a headline and a body, each with its story.

    Some stay within a language, so that an encoder that does not cross languages is checked too.
    """
    texts, names = zip(*stories, strict=True)
    articles = encode_documents(encoder, texts)
    headline_texts = [Prepared(text.lang, text.sentences[:1], False) for text in texts]
    body_texts = [Prepared(text.lang, text.sentences[1:], False) for text in texts]
    headlines = encode_documents(encoder, headline_texts, "query")
    bodies = encode_documents(encoder, body_texts, earlier=articles)
    across = [(a, b) for a, b in permutations(range(len(names)), 2) if names[a] == names[b]]
    within = [(at, at) for at in range(len(names))]

    def examples(queries: list[Document], answers: list[Document], pairs: list[tuple[int, int]]) -> list[Example]:
        asks = [(queries[a], answers[b], names[a]) for a, b in pairs]
        return list(ranking_examples(asks, list(zip(answers, names, strict=True)), calibration))

    return {
        "articles across languages": examples(articles, articles, across),
        "headlines across languages": examples(headlines, articles, across),
        "headlines within a language": examples(headlines, bodies, within),
        "reprints": examples(articles, bodies, within),
    }


def faults(head: Head, examples: dict[str, list[Example]]) -> Iterator[str]:
    """Against the shipped head on the same encoder. Against the last head, small losses would add up unseen."""
    shipped = Head.shipped()
    for kind, some in examples.items():
        ours, due = shares(head, some), shares(shipped, some)
        for what, got, wanted, slack in (
            ("ranks the right story first", ours.first, due.first, _TOP1_SLACK),
            ("scores the right story 0.5 or more", ours.accepted, due.accepted, _SCALE_SLACK),
            ("keeps every other story under 0.5", ours.rejected, due.rejected, _SCALE_SLACK),
        ):
            if got < wanted - slack:
                yield f"it {what} for {got:.0%} of the {kind}, and the shipped head for {wanted:.0%}"


def shares(head: Head, examples: Sequence[Example]) -> Shares:
    logits = [head.logits(head.table(example.signals)) for example in examples]
    partners, rivals = np.array([each[0] for each in logits]), np.array([each[1:].max() for each in logits])
    # A logit of zero is a score of 0.5.
    return Shares(float(np.mean(partners > rivals)), float(np.mean(partners >= 0)), float(np.mean(rivals < 0)))
