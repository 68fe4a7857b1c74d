"""Measures how well `serac report` predicts, from stock's event log, what Serac then does."""

import argparse
import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from serac.report.events import read_application
from serac.report.findings import QueryFindings, analyze
from serac_bench import everyday, layout, pipeline
from serac_bench.datasets import prepare_warehouse
from serac_bench.engines import SparkEngine, parse_engines
from serac_bench.session import Session
from serac_bench.suite import Suite
from serac_bench.warehouse import open_warehouse

# The first only warms the JVM up.
_ROUNDS = 2
_ENGINES = "stock,serac:spark.serac.strict=false"
_LOGGING = {
    "spark.eventLog.enabled": "true",
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
}


def _write_logs(suite: Suite, data: Path, output: Path) -> None:
    with open_warehouse(prepare_warehouse(suite, data), None) as warehouse:
        session = Session(warehouse, suite.queries, _ROUNDS, output, False, suite.writes)
        session.uses_pyspark = suite.uses_pyspark
        for engine in parse_engines(_ENGINES):
            assert isinstance(engine, SparkEngine)
            folder = output / engine.name.partition(":")[0]
            folder.mkdir(parents=True)
            settings = engine.settings | _LOGGING | {"spark.eventLog.dir": str(folder)}
            session.measure(replace(engine, settings=settings))


def _last_round(folder: Path) -> list[QueryFindings | None]:
    """One for each statement, since those are the same on both engines."""
    log = next(folder.glob("[!.]*"))
    with log.open(encoding="utf-8") as lines:
        application = read_application(lines, str(log))
    found = {query.number: query for query in analyze(application).queries}
    roots = [query.number for query in application.queries.values() if query.root == query.number]
    return [found.get(number) for number in roots[-(len(roots) // _ROUNDS) :]]


def _summary(pairs: Sequence[tuple[QueryFindings, QueryFindings]]) -> list[str]:
    gaps = [abs(stock.native_share - serac.native_share) for stock, serac in pairs]
    times = [(s.seconds or 0, s.predicted_seconds or 0, n.seconds or 0) for s, n in pairs]
    errors = sorted(math.exp(abs(math.log(predicted / real))) for _, predicted, real in times)
    before, predicted, real = map(sum, zip(*times, strict=True))
    return [
        f"{len(pairs)} statements. The native share is within {max(gaps) * 100:.0f} points.",
        f"In total, a speed-up of {before / predicted:.2f}x was predicted, "
        f"and {before / real:.2f}x measured.",
        f"A statement's is off by a factor of {statistics.median(errors):.2f} in the median, "
        f"and of {errors[-1]:.2f} at most.",
    ]


def main() -> None:
    """Logs that are already in the folder are read again, to try another model on them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--data", type=Path, default=layout.ROOT / "bench/data")
    parser.add_argument("logs", type=Path, help="the folder for the event logs")
    given = parser.parse_args()
    for suite in (everyday.suite(given.scale), pipeline.suite(given.scale)):
        output = given.logs.resolve() / suite.name
        if not output.exists():
            _write_logs(suite, given.data, output)
        runs = zip(_last_round(output / "stock"), _last_round(output / "serac"), strict=True)
        # Stock checks what a write left, also in Serac's run.
        pairs = [(stock, serac) for stock, serac in runs if stock and serac and not serac.estimated]
        print(suite.title, *_summary(pairs), sep="\n  ")


if __name__ == "__main__":
    main()
