"""Says so where a module of the user's hides one of the packages that babelwire installs beside its own."""

from importlib.util import find_spec
from pathlib import Path

CORE_PACKAGES = ("wirecore", "embedder", "indexer", "reranker")

_HOME = Path(__file__).resolve().parents[1]


def refuse_clashes(*packages: str) -> None:
    """Imports none of them, so the user's module is not run."""
    for name in packages:
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve() != _HOME / name / "__init__.py":
            raise ImportError(
                f"{spec.origin} hides babelwire's own package {name!r}; rename it, or move it away from your script",
                name=name,
                path=spec.origin,
            )
