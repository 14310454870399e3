"""Reads candidates without leaving anything unpacked on them.

A document keeps the text and the float vectors that it was asked for: 8 MB for a long one. A search holds all of its
candidates until it ends, so what a reranker unpacks must go with each candidate's turn.
"""

import copy
import hashlib
import json

from embedder.document import Document
from embedder.text.preparation import Prepared


def transient(document: Document) -> Document:
    """Shares the document's arrays, and takes what it unpacks away with it."""
    return copy.copy(document)


def text_key(text: Prepared) -> bytes:
    """Stands for a text in a cache, which would otherwise keep the whole of it."""
    return hashlib.sha256(json.dumps([text.lang, text.has_title, text.sentences]).encode()).digest()
