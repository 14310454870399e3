"""Text that every store and tokenizer can take."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """Tokenizers stop at a NUL and fail on half a surrogate pair."""
    return _UNSTORABLE.sub(" ", text)
