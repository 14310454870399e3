"""Invented parallel sentences, for calibrating and checking an encoder."""

import json
from importlib.resources import files


def probe_sentences() -> dict[str, list[str]]:
    """By language, in the same order in each."""
    sentences: dict[str, list[str]] = json.loads(files("embedder").joinpath("probes.json").read_bytes())["sentences"]
    return sentences
