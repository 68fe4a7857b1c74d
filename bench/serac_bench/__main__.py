"""The command line behind `make bench`, `make bench-data` and `make demo`."""

import argparse
import math
import sys
import time
from pathlib import Path

from serac_bench import broadcast, layout, tables, tpch
from serac_bench.datasets import prepare_warehouse
from serac_bench.engines import STOCK, parse_engines
from serac_bench.errors import BenchError
from serac_bench.report import write_report
from serac_bench.session import Session
from serac_bench.suite import Suite


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="serac_bench", description=__doc__)
    add = parser.add_argument
    add("--suite", choices=["tpch", "broadcast"], default="tpch")
    add("--scale", type=float, default=1.0, help="TPC-H's scale factor")
    add("--engines", default="stock,serac", help="ENGINE[:KEY=VALUE...],...")
    add("--queries", default="", help="names, separated by commas (default: all)")
    add("--rounds", type=int, default=3)
    add("--stock-rounds", type=int, help="rounds for stock, if not --rounds")
    add("--comet-rounds", type=int, help="rounds for plain Comet, if not --rounds")
    add("--data", type=Path, default=layout.ROOT / "bench/data", help="where tables are kept")
    add("--results", type=Path, default=layout.ROOT / "bench/results")
    add("--explain", action="store_true", help="print each query's final plan")
    add("--data-only", action="store_true", help="write the tables and stop")
    arguments = parser.parse_args()
    for name in ("scale", "rounds", "stock_rounds", "comet_rounds"):
        value = getattr(arguments, name)
        if value is not None and not 0 < value < math.inf:
            parser.error(f"--{name.replace('_', '-')} must be positive")
    return arguments


def _select_queries(suite: Suite, text: str) -> dict[str, str]:
    names = [name.strip() for name in text.split(",")] if text else list(suite.queries)
    for name in names:
        if name not in suite.queries:
            raise BenchError(f"unknown query '{name}'; choose from {', '.join(suite.queries)}")
    return {name: suite.queries[name] for name in names}


def _run(arguments: argparse.Namespace) -> None:
    suite = tpch.suite(arguments.scale) if arguments.suite == "tpch" else broadcast.suite()
    engines = parse_engines(arguments.engines)
    queries = _select_queries(suite, arguments.queries)
    warehouse = prepare_warehouse(suite, arguments.data)
    if arguments.data_only:
        return

    output = arguments.results / f"{suite.name}-{time.strftime('%Y%m%d-%H%M%S')}"
    output.mkdir(parents=True, exist_ok=True)
    session = Session(warehouse, queries, output, arguments.explain)
    rounds = {STOCK.name: arguments.stock_rounds, "comet": arguments.comet_rounds}
    results = []
    for engine in engines:
        results.append(session.measure(engine, rounds.get(engine.name) or arguments.rounds))
        # After each engine, so that an interrupted run keeps what it measured.
        write_report(suite.title, results, output)

    print(f"\n{suite.title}: best round in seconds\n\n{tables.best_times(results)}\n")
    print(f"The full report and the chart are in {output}")
    if failures := tables.list_failures(results):
        raise BenchError(f"queries failed or gave wrong answers:\n{failures}")
    if len(engines) > 1:
        print(f"Every answer agrees with {engines[0].name}.")


if __name__ == "__main__":
    try:
        _run(_parse_arguments())
    except BenchError as error:
        sys.exit(f"error: {error}")
