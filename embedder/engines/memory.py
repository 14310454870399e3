"""Keeps an engine going where memory is short."""

import re
from collections.abc import Sequence

import numpy as np

from embedder.engines.base import Engine, Role
from embedder.vectors import Floats
from wirecore.errors import UnavailableError, first_line

# torch on a processor, cuBLAS and ONNX Runtime have no class for it.
_ALLOCATION_FAILED = re.compile(r"out of memory|(can't|failed to) allocate|bad.alloc|alloc_failed", re.IGNORECASE)


class OutOfMemoryError(UnavailableError):
    """The machine's lack, and no text's fault."""

    @classmethod
    def caused_by(cls, error: Exception) -> "OutOfMemoryError":
        return cls(f"out of memory while encoding, even in the smallest batch; free some ({first_line(error)})")


def is_out_of_memory(error: Exception) -> bool:
    kind = type(error)
    # By name, so that torch need not be imported.
    if isinstance(error, MemoryError) or kind.__name__ == "OutOfMemoryError":
        return True
    is_from_engine = isinstance(error, RuntimeError) or kind.__module__.startswith("onnxruntime")
    return is_from_engine and bool(_ALLOCATION_FAILED.search(str(error)))


def run_within_memory(engine: Engine, texts: Sequence[str], role: Role) -> Floats:
    """Halves the texts until they fit."""
    try:
        return engine.run(texts, role)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        if len(texts) <= 1:
            raise OutOfMemoryError.caused_by(error) from error
    # Outside the handler, whose traceback holds on to the failed batch's tensors.
    middle = len(texts) // 2
    return np.concatenate([run_within_memory(engine, half, role) for half in (texts[:middle], texts[middle:])])
