"""The command line behind `make bench`, `make bench-data` and `make demo`."""

import argparse
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

from serac_bench import (
    broadcast,
    deletes,
    everyday,
    files,
    layout,
    memory,
    pipeline,
    s3,
    small_files,
    tables,
    tpcds,
    tpch,
    writes,
)
from serac_bench.datasets import prepare_warehouse
from serac_bench.engines import Engine, SparkEngine, parse_engines
from serac_bench.errors import BenchError
from serac_bench.report import write_report
from serac_bench.results import MIN_ROUNDS
from serac_bench.session import Session
from serac_bench.suite import Suite
from serac_bench.warehouse import open_warehouse

# Each is given the scale factor.
_SUITES: dict[str, Callable[[float], list[Suite]]] = {
    "tpch": lambda scale: [tpch.suite(scale)],
    "tpch-parquet": lambda scale: [files.tpch_suite(scale)],
    "tpcds": lambda scale: [tpcds.suite(scale, partitioned=False)],
    "tpcds-partitioned": lambda scale: [tpcds.suite(scale, partitioned=True)],
    "everyday": lambda scale: [everyday.suite(scale)],
    "pipeline": lambda scale: [pipeline.suite(scale)],
    "files": files.suites,
    "broadcast": lambda _scale: [broadcast.suite()],
    "deletes": lambda scale: [deletes.suite(scale)],
    "small-files": lambda _scale: [small_files.suite()],
    "s3": lambda scale: [s3.suite(scale)],
    "writes": lambda scale: [writes.suite(scale)],
    "memory": lambda _scale: [memory.suite()],
}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="serac_bench", description=__doc__)
    add = parser.add_argument
    add("--suite", default="tpch", help=f"some of {', '.join(_SUITES)}, separated by commas")
    add("--scale", type=float, default=1.0, help="the scale factor")
    add("--engines", default="stock,serac", help="ENGINE[:KEY=VALUE...],...")
    add("--queries", default="", help="names, separated by commas (default: all)")
    add("--rounds", type=int, default=MIN_ROUNDS, help="for every engine")
    add("--data", type=Path, default=layout.ROOT / "bench/data", help="where tables are kept")
    add("--results", type=Path, default=layout.ROOT / "bench/results")
    add("--explain", action="store_true", help="print each query's final plan")
    add("--data-only", action="store_true", help="write the tables and stop")
    arguments = parser.parse_args()
    if not 0 < arguments.scale < math.inf:
        parser.error("--scale must be positive")
    if arguments.rounds < MIN_ROUNDS:
        parser.error(f"--rounds must be at least {MIN_ROUNDS}: the first is reported apart")
    return arguments


def _select_suites(text: str, scale: float) -> list[Suite]:
    names = dict.fromkeys(name.strip() for name in text.split(","))
    for name in names:
        if name not in _SUITES:
            raise BenchError(f"unknown suite '{name}'; choose from {', '.join(_SUITES)}")
    return [suite for name in names for suite in _SUITES[name](scale)]


def _select_queries(suites: list[Suite], text: str) -> list[dict[str, str]]:
    """For each suite, those of its queries that are asked for."""
    known = dict.fromkeys(name for suite in suites for name in suite.queries)
    names = [name.strip() for name in text.split(",")] if text else list(known)
    for name in names:
        if name not in known:
            raise BenchError(f"unknown query '{name}'; choose from {', '.join(known)}")
    return [{name: each.queries[name] for name in names if name in each.queries} for each in suites]


def _select_engines(suite: Suite, text: str) -> list[Engine]:
    engines = parse_engines(text)
    able = [each for each in engines if suite.suits_duckdb or isinstance(each, SparkEngine)]
    if not able:
        raise BenchError(f"only Spark engines can run {suite.title}")
    return able


def _measure(
    suite: Suite, engines: list[Engine], queries: dict[str, str], arguments: argparse.Namespace
) -> str:
    """Runs and reports one suite, and returns its failures."""
    folder = prepare_warehouse(suite, arguments.data)
    if arguments.data_only:
        return ""

    output = arguments.results / f"{suite.name}-{time.strftime('%Y%m%d-%H%M%S')}"
    output.mkdir(parents=True, exist_ok=True)
    results = []
    with open_warehouse(folder, suite.s3_latency) as warehouse:
        session = Session(
            warehouse,
            queries,
            arguments.rounds,
            output,
            arguments.explain,
            suite.writes,
            suite.checks_plans,
            suite.uses_pyspark,
        )
        for engine in engines:
            results.append(session.measure(engine))
            # After each engine, so that an interrupted run keeps what it measured.
            write_report(suite.title, arguments.rounds, results, output, suite.reference_query)

    print(f"\n{suite.title}\n")
    for section in tables.headlines(arguments.rounds, results):
        print(section.removeprefix("## "), end="\n\n")
    print(f"The full report and the chart are in {output}")
    failures = tables.list_failures(results)
    if len(engines) > 1 and not failures:
        print(f"Every answer agrees with {engines[0].name}.")
    return failures


def _run(arguments: argparse.Namespace) -> None:
    # All choices are checked before the first suite starts.
    suites = _select_suites(arguments.suite, arguments.scale)
    runs = [
        (suite, _select_engines(suite, arguments.engines), queries)
        for suite, queries in zip(suites, _select_queries(suites, arguments.queries), strict=True)
        if queries
    ]
    failures = [
        f"{suite.title}:\n{failed}"
        for suite, engines, queries in runs
        if (failed := _measure(suite, engines, queries, arguments))
    ]
    if failures:
        raise BenchError("\n".join(["queries failed or gave wrong answers", *failures]))


if __name__ == "__main__":
    try:
        _run(_parse_arguments())
    except BenchError as error:
        sys.exit(f"error: {error}")
