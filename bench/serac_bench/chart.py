"""Results as a chart: totals above, single queries below."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from serac_bench.results import EngineResult, QueryResult

_COLORS = {
    "stock": "#9aa0a6",
    "comet": "#f2c078",
    "comet-tuned": "#e08214",
    "serac": "#1465b0",
    "serac-fileio": "#7fb5e3",
    "duckdb": "#3f9b6b",
}
_VARIANT_COLORS = ("#7b5ea7", "#c2528b", "#17a2b8", "#8c6d31", "#b5bd3a", "#444444")


def draw(title: str, engines: Sequence[EngineResult], files: Sequence[Path]) -> None:
    """Saves the chart to each file, in the format that its suffix names."""
    colors = [
        _COLORS.get(engine.name, _VARIANT_COLORS[index % len(_VARIANT_COLORS)])
        for index, engine in enumerate(engines)
    ]
    totals_height = 0.8 + 0.3 * len(engines)
    figure = Figure(figsize=(11, totals_height + 4), layout="constrained")
    totals, queries = figure.subplots(2, height_ratios=[totals_height, 4])
    figure.suptitle(f"{title}: median of the warm rounds, lower is better")
    _draw_totals(totals, engines, colors)
    _draw_queries(queries, engines, colors)
    for axes in (totals, queries):
        axes.spines[["top", "right"]].set_visible(False)
    for file in files:
        figure.savefig(file, dpi=130)


def _seconds(result: QueryResult) -> float:
    return math.nan if result.problem else result.median


def _draw_totals(axes: Axes, engines: Sequence[EngineResult], colors: Sequence[str]) -> None:
    totals = [engine.total for engine in engines]
    widths = [0 if total.problem else total.median for total in totals]
    bars = axes.barh([engine.name for engine in engines], widths, color=colors)
    labels = [total.problem or f"{total.median:.1f}" for total in totals]
    axes.bar_label(bars, labels, padding=3)
    axes.invert_yaxis()
    axes.set_xlabel("Seconds, all queries")


def _draw_queries(axes: Axes, engines: Sequence[EngineResult], colors: Sequence[str]) -> None:
    names = list(engines[0].queries)
    width = 0.8 / len(engines)
    for index, engine in enumerate(engines):
        positions = [slot - 0.4 + (index + 0.5) * width for slot in range(len(names))]
        heights = [_seconds(result) for result in engine.queries.values()]
        axes.bar(positions, heights, width, color=colors[index])
    axes.set_xticks(range(len(names)), names)
    axes.set_xlim(-0.6, len(names) - 0.4)
    axes.set_ylabel("Seconds")
