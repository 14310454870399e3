"""Counts as a chart: a line for each voice over time, and bars for other breakdowns."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from babelwire.reports.breakdowns import unit_of
from babelwire.reports.counts import Counts
from babelwire.reports.periods import UNDATED
from wirecore.errors import InvalidInputError

FORMATS = (".png", ".svg", ".pdf")

_MAX_BARS = 20
_MAX_TICKS = 12
_LONGEST_LABEL = 40
# The default font has no Japanese. This one comes in a package, whose import would change everyone's default.
_JAPANESE_FONT = "matplotlib_fontja/fonts/ipaexg.ttf"

Series = Mapping[str, Mapping[str, int]]


def write_chart(counts: Counts, path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InvalidInputError(f"a chart's name ends in {', '.join(FORMATS)}")
    fonts = ["DejaVu Sans", _japanese_font(), "sans-serif"]
    # A dollar sign in a name starts no formula, and an SVG leaves its text to the viewer's fonts.
    with matplotlib.rc_context({"font.family": fonts, "text.parse_math": False, "svg.fonttype": "none"}):
        try:
            _figure(counts).savefig(path, dpi=150)
        except OSError as error:
            raise InvalidInputError(f"cannot write {path}: {error.strerror}") from error


@cache
def _japanese_font() -> str:
    font_manager.fontManager.addfont(str(distribution("matplotlib-fontja").locate_file(_JAPANESE_FONT)))
    return "IPAexGothic"


def _figure(counts: Counts) -> Figure:
    figure = Figure(figsize=(9, 4 * max(1, len(counts.by))), layout="constrained")
    figure.suptitle(f"{'' if counts.is_exact else 'At least '}{counts.total:,} articles")
    panels = figure.subplots(max(1, len(counts.by)), squeeze=False)[:, 0]
    if not counts.by:
        totals = {name: voice.total for name, voice in counts.voices.items()} or {"Articles": counts.total}
        _bars(panels[0], list(totals), {"": totals})
    for axes, (name, rows) in zip(panels, counts.by.items(), strict=False):
        series = {each: voice.by[name] for each, voice in counts.voices.items()} or {"": rows}
        if unit_of(name):
            undated = f"; {rows[UNDATED]:,} undated" if UNDATED in rows else ""
            axes.set_title(f"By {name} ({counts.timezone}){undated}")
            drawn = _lines(axes, [period for period in rows if period != UNDATED], series)
        else:
            axes.set_title(f"By {name}" + (f", the largest {_MAX_BARS}" if len(rows) > _MAX_BARS else ""))
            drawn = _bars(axes, list(rows)[:_MAX_BARS], series)
        if counts.voices:
            axes.legend(drawn, [each[:_LONGEST_LABEL] for each in series])
    return figure


def _lines(axes: Any, periods: list[str], series: Series) -> list[Any]:
    marker = "." if len(periods) <= 100 else None
    lines = [axes.plot([rows[period] for period in periods], marker=marker)[0] for rows in series.values()]
    ticks = range(0, len(periods), -(-len(periods) // _MAX_TICKS) or 1)
    axes.set_xticks(ticks, [periods[at] for at in ticks], rotation=30, ha="right")
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    return lines


def _bars(axes: Any, names: list[str], series: Series) -> list[Any]:
    height, places = 0.8 / len(series), np.arange(len(names))
    groups = [
        axes.barh(places + at * height, [rows.get(name, 0) for name in names], height)
        for at, rows in enumerate(series.values())
    ]
    for group in groups:
        axes.bar_label(group, padding=2)
    axes.set_yticks(places + 0.4 - height / 2, [name[:_LONGEST_LABEL] for name in names])
    axes.invert_yaxis()
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return groups
