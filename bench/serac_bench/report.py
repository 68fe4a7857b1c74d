"""Writes a run's files: JSON, Markdown and the chart."""

import json
import os
import platform
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from serac_bench import chart, tables
from serac_bench.results import EngineResult, QueryResult, mean_speedup, speedup


def write_report(
    title: str,
    rounds: int,
    engines: Sequence[EngineResult],
    folder: Path,
    reference_query: str | None = None,
) -> None:
    """The first engine is the baseline of the ratios."""
    document = {
        "suite": title,
        "rounds": rounds,
        "machine": {"architecture": platform.machine(), "cores": os.cpu_count()},
        "baseline": engines[0].name,
        "engines": {engine.name: _describe_engine(engine, engines[0]) for engine in engines},
    }
    (folder / "results.json").write_text(json.dumps(document, indent=2) + "\n")
    (folder / "results.md").write_text(tables.full_report(title, rounds, engines, reference_query))
    chart.draw(title, engines, [folder / "chart.svg", folder / "chart.png"])


def _describe_engine(engine: EngineResult, baseline: EngineResult) -> dict[str, object]:
    return {
        "settings": engine.settings,
        "total": _describe_query(engine.total, baseline.total),
        "mean_speedup": mean_speedup(engine, baseline),
        "queries": {
            name: _describe_query(result, baseline.queries[name])
            for name, result in engine.queries.items()
        },
    }


def _describe_query(result: QueryResult, baseline: QueryResult) -> dict[str, object]:
    if result.problem:
        return {"problem": result.problem}
    return asdict(result) | {
        "cold": result.cold,
        "median": result.median,
        "spread": result.spread,
        "speedup": speedup(result, baseline),
    }
