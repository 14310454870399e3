"""TOP-N by reranker, and by epoch of training."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from babelwire.evaluation.metrics import Answer, top_share

_TOPS = range(1, 21)


def plot_rerankers(runs: Mapping[str, Sequence[Answer]], path: Path) -> None:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for reranker, answers in runs.items():
        axes.plot(_TOPS, [top_share(answers, top) for top in _TOPS], marker=".", label=reranker)
    _label(axes, "TOP-N by reranker", "N")
    figure.savefig(path, dpi=150)


def plot_epochs(curves: Mapping[str, Sequence[Mapping[str, float]]], path: Path) -> None:
    figure = Figure(figsize=(6, 3.2 * len(curves)), layout="constrained")
    for axes, (name, rows) in zip(figure.subplots(len(curves), squeeze=False)[:, 0], curves.items(), strict=True):
        for top in (1, 5, 10):
            axes.plot([row["epoch"] for row in rows], [row[f"top{top}"] for row in rows], ".-", label=f"TOP-{top}")
        _label(axes, f"{name}, on its validation split", "Epoch")
    figure.savefig(path, dpi=150)


def _label(axes: Any, title: str, across: str) -> None:
    axes.set(title=title, xlabel=across, ylabel="Queries with a partner this high")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
