"""Results as Markdown tables, padded so that they also read well in a terminal."""

from collections.abc import Callable, Sequence

from serac_bench.results import EngineResult, QueryResult, mean_speedup, speedup


def headlines(rounds: int, engines: Sequence[EngineResult]) -> list[str]:
    """The headings and tables that a run prints, and that its report starts with."""
    return [
        f"## Median of rounds 2 to {rounds} in seconds (times as fast as {engines[0].name})",
        _times(engines),
        *_standing_of_serac(engines),
        *_written_sizes(engines),
    ]


def full_report(
    title: str, rounds: int, engines: Sequence[EngineResult], reference_query: str | None
) -> str:
    """Every table, and what failed."""
    sections = [
        f"# {title}",
        *headlines(rounds, engines),
        *_comparisons(engines, reference_query),
        "## Total: the row's engine is this many times as fast as the column's",
        _total_ratios(engines),
        "## Cold: the first round in seconds",
        _per_query(engines, lambda result: f"{result.cold:.2f}"),
        "## Spread: the slowest later round minus the fastest, in seconds",
        _per_query(engines, lambda result: f"{result.spread:.2f}"),
        "## Shuffled MiB",
        _per_query(engines, _shuffled),
        "## Peak resident MiB so far",
        _per_query(engines, lambda result: str(result.peak_bytes >> 20 or "-")),
    ]
    if failures := list_failures(engines):
        sections += ["## Failures", failures]
    return "\n\n".join(sections) + "\n"


def list_failures(engines: Sequence[EngineResult]) -> str:
    """One line for each query that failed or gave a wrong answer; empty if none did."""
    return "\n".join(
        f"- {engine.name}, {name}: {result.problem.splitlines()[0]}"
        for engine in engines
        for name, result in engine.queries.items()
        if result.problem
    )


def _times(engines: Sequence[EngineResult]) -> str:
    rows = []
    for name, (baseline, *others) in _results_by_query(engines).items():
        cells = ["failed" if baseline.problem else f"{baseline.median:.2f}"]
        rows.append([name, *cells, *(_time_and_speedup(other, baseline) for other in others)])
    means = (_factor(mean_speedup(engine, engines[0])) for engine in engines[1:])
    totals = [engine.total for engine in engines]
    cold = ("failed" if total.problem else f"{total.cold:.2f}" for total in totals)
    return _format(_header(engines), [*rows, ["Geometric mean", "", *means], ["Cold total", *cold]])


def _standing_of_serac(engines: Sequence[EngineResult]) -> list[str]:
    """For each Serac, its speed-ups over the other engines, and the queries that it loses."""
    ours = [engine for engine in engines if engine.name.startswith("serac")]
    rivals = [engine for engine in engines if engine not in ours]
    sections = []
    for serac in ours if rivals else []:
        rows = [
            [rival.name, _ratio(serac.total, rival.total), _factor(mean_speedup(serac, rival))]
            for rival in rivals
        ]
        sections += [
            f"## Speed-up of {serac.name}",
            _format(["Against", "Ratio of totals", "Geometric mean"], rows),
            "\n".join(_losses(serac, rival) for rival in rivals),
        ]
    return sections


def _losses(serac: EngineResult, rival: EngineResult) -> str:
    lost = []
    for name, result in serac.queries.items():
        ratio = speedup(result, rival.queries[name])
        if result.problem:
            lost.append(f"{name} (failed)")
        elif ratio is not None and ratio < 1:
            lost.append(f"{name} ({_factor(ratio)})")
    count = f"- Loses to {rival.name} on {len(lost)} of {len(serac.queries)}"
    return f"{count}: {', '.join(lost)}" if lost else count


def _written_sizes(engines: Sequence[EngineResult]) -> list[str]:
    """A heading and a table of the bytes that each statement wrote; nothing if none wrote."""
    if not any(result.written_bytes for each in engines for result in each.queries.values()):
        return []
    rows = [
        [name, _written(baseline, None), *(_written(other, baseline) for other in others)]
        for name, (baseline, *others) in _results_by_query(engines).items()
    ]
    return [f"## Written MiB (against {engines[0].name})", _format(_header(engines), rows)]


def _comparisons(engines: Sequence[EngineResult], reference_query: str | None) -> list[str]:
    """Headings and tables: each query against each Comet, and against the reference query."""
    sections = []
    for index, engine in enumerate(engines):
        if engine.name.startswith("comet"):
            rows = [
                [name, *(_ratio(result, results[index]) for result in results)]
                for name, results in _results_by_query(engines).items()
            ]
            sections += [f"## Times as fast as {engine.name}", _format(_header(engines), rows)]
    if reference_query is not None and reference_query in engines[0].queries:
        rows = [
            [name, *(_ratio(each.queries[reference_query], each.queries[name]) for each in engines)]
            for name in engines[0].queries
        ]
        heading = f"## Times as long as the same engine takes for {reference_query}"
        sections += [heading, _format(_header(engines), rows)]
    return sections


def _header(engines: Sequence[EngineResult]) -> list[str]:
    return ["Query", *(engine.name for engine in engines)]


def _results_by_query(engines: Sequence[EngineResult]) -> dict[str, list[QueryResult]]:
    results = {name: [engine.queries[name] for engine in engines] for name in engines[0].queries}
    return results | {"Total": [engine.total for engine in engines]}


def _time_and_speedup(result: QueryResult, baseline: QueryResult) -> str:
    return "failed" if result.problem else f"{result.median:.2f} ({_ratio(result, baseline)})"


def _ratio(result: QueryResult, baseline: QueryResult) -> str:
    return _factor(speedup(result, baseline))


def _factor(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}x"


def _shuffled(result: QueryResult) -> str:
    return "-" if result.shuffled_bytes is None else f"{result.shuffled_bytes / 2**20:.2f}"


def _written(result: QueryResult, baseline: QueryResult | None) -> str:
    if result.problem or result.written_bytes is None:
        return "failed"
    size = f"{result.written_bytes / 2**20:.2f}"
    if baseline is None or not baseline.written_bytes:
        return size
    return f"{size} ({result.written_bytes / baseline.written_bytes - 1:+.1%})"


def _total_ratios(engines: Sequence[EngineResult]) -> str:
    rows = [[row.name, *(_ratio(row.total, column.total) for column in engines)] for row in engines]
    return _format(["Engine", *(engine.name for engine in engines)], rows)


def _per_query(engines: Sequence[EngineResult], cell: Callable[[QueryResult], str]) -> str:
    rows = [
        [name, *("failed" if result.problem else cell(result) for result in results)]
        for name, results in _results_by_query(engines).items()
    ]
    return _format(_header(engines), rows)


def _format(header: list[str], rows: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(header, *rows, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in others)]
    return "\n".join(
        "| " + " | ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) + " |"
        for row in [header, rule, *rows]
    )
