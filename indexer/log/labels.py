"""An article's codes and own fields as plain strings, so that no field of a user's becomes one of a store's."""

from hashlib import sha256

from wirecore.article import Article
from wirecore.own_fields import Value, key_of, text_of, values_of

# It counts as white space, so no name or value holds it.
_JOINT = "\x1f"
_LONGEST_KEY = 100

CODE_LABELS = f"code{_JOINT}"
NAME_LABELS = f"name{_JOINT}"


def field_key(name: str, value: Value) -> str:
    key = key_of(value)
    # Folding can lengthen a value past what a store takes as one term.
    return _JOINT.join(["", key_of(name), key if len(key) <= _LONGEST_KEY else sha256(key.encode()).hexdigest()])


def name_in(field_key: str) -> str:
    return field_key.split(_JOINT)[1]


def filter_keys(article: Article) -> list[str]:
    """Codes and own fields share one list, so a generation from before own fields needs no new column."""
    own = (field_key(name, each) for name, value in article.fields.items() for each in values_of(value))
    return [*article.codes, *dict.fromkeys(own)]


def field_labels(name: str) -> str:
    """How the labels of that field's values start."""
    return f"field{_JOINT}{key_of(name)}{_JOINT}"


def labels_of(article: Article) -> list[str]:
    """What it is counted under, as spelt. Each kind of label that it has is there bare too, to count those without."""
    spelt: list[tuple[str, Value]] = [(CODE_LABELS, code) for code in article.codes]
    for name, value in article.fields.items():
        spelt += [(NAME_LABELS, name), *((field_labels(name), each) for each in values_of(value))]
    distinct = {(start, key_of(value)): start + text_of(value) for start, value in reversed(spelt)}
    return sorted({*distinct.values(), *(start for start, _ in distinct)})
