"""Runs statements on both engines in one session, and prints a line for each."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from serac.errors import SeracError
from serac.launch import first_line, start
from serac.session import configure
from serac.verify import engines
from serac.verify.differences import Result
from serac.verify.ordering import ordering_of
from serac.verify.outputs import release, table_differences
from serac.verify.scratch import Layer, Scratch

_Left = TypeVar("_Left")


def start_with_serac(submit_options: Sequence[str]) -> SparkSession:
    """Raises an error unless Serac is on."""
    spark = start(configure(SparkSession.builder), submit_options)
    engines.require_serac(spark)
    return spark


@contextmanager
def open_scratch(spark: SparkSession, shared: str | None) -> Iterator[Scratch]:
    """All that is written there is deleted in the end."""
    with tempfile.TemporaryDirectory(prefix="serac-verify-") as state:
        scratch = Scratch(spark, Path(state), shared)
        try:
            yield scratch
        finally:
            scratch.remove()


@dataclass(frozen=True)
class _Run(Generic[_Left]):
    seconds: float
    # What it left to compare. An error's first line stands for that.
    outcome: _Left | str
    extent: engines.Extent


class Comparison:
    """Both engines run the same number of rounds, and every round's answer is checked."""

    def __init__(self, spark: SparkSession, rounds: int, count: int) -> None:
        self._spark = spark
        self._rounds = rounds
        self._count = count
        self._times: list[tuple[float, float]] = []
        self._agreed = 0
        print(f"\n{'':8}{'Query':<12}{'Stock':>9}{'Serac':>9}{'Speed-up':>10}  Answers", flush=True)

    def compare(self, name: str, query: str) -> None:
        """Each answer is kept on the executors until all are compared."""
        kept: list[tuple[DataFrame, DataFrame]] = []
        results: dict[int, Result] = {}

        def answer() -> int:
            frame = self._spark.sql(query)
            kept.append((frame, frame.localCheckpoint()))
            return len(kept) - 1

        def difference(expected: int, actual: int) -> str | None:
            ordering = ordering_of(kept[expected][0])
            for run in {expected, actual} - results.keys():
                results[run] = Result(kept[run][1], ordering)
            return results[expected].difference(results[actual])

        self._compare(name, answer, difference)
        release(*(rows for _, rows in kept))

    def compare_write(
        self, name: str, statement: str, scratch: Scratch, ignored: Collection[str]
    ) -> None:
        """Every run starts from the same tables. Later statements see what stock's first left."""
        layers: list[Layer] = []

        def write() -> Layer:
            layers.append(scratch.new_layer())
            scratch.use(layers[-1])
            self._spark.sql(statement)
            return layers[-1]

        def difference(expected: Layer, actual: Layer) -> str | None:
            found = table_differences(self._spark, scratch, (expected, actual), ignored)
            return next((f"in {table}, {text}" for table, text in found.items() if text), None)

        self._compare(name, write, difference)
        scratch.accept(layers[0])

    def conclude(self) -> bool:
        """Prints the totals, and returns whether all answers agreed."""
        totals = figures(*map(sum, zip(*self._times, strict=True)))
        print(f"{'':8}{'Total':<12}{totals}  {self._agreed} of {len(self._times)} are the same")
        return self._agreed == len(self._times)

    def _compare(
        self, name: str, work: Callable[[], _Left], difference: Callable[[_Left, _Left], str | None]
    ) -> None:
        """Rounds alternate between the engines, so that both gain from the JVM's warming up."""
        label = f"{f'{len(self._times) + 1}/{self._count}':<8}{name:<12}"
        stock, serac = [], []
        for number in range(1, self._rounds + 1):
            stock.append(self._run(work, f"{label}round {number} on stock", native=False))
            serac.append(self._run(work, f"{label}round {number} on Serac", native=True))
        with engines.comparing(self._spark):
            problem = _problem(stock, serac, difference)
        self._agreed += problem is None
        self._times.append((_seconds(stock), _seconds(serac)))
        verdict = problem or f"same, {serac[-1].extent.words}"
        print(f"{label}{figures(*self._times[-1])}  {verdict}", flush=True)
        for node, reason in serac[-1].extent.fallbacks:
            print(f"{'':8}{node}: {reason}")

    def _run(self, work: Callable[[], _Left], progress: str, *, native: bool) -> _Run[_Left]:
        if sys.stdout.isatty():
            print(progress, end="\r", flush=True)
        engines.choose(self._spark, native=native)
        before = engines.last_execution(self._spark)
        started = time.perf_counter()
        outcome: _Left | str
        try:
            outcome = work()
        except (PySparkException, Py4JJavaError) as error:
            outcome = first_line(error)
            if outcome.startswith("java.lang.SecurityException: refused"):
                raise SeracError(outcome.partition(": ")[2]) from error
        seconds = time.perf_counter() - started
        return _Run(seconds, outcome, engines.extent_since(self._spark, before))


def figures(stock: float, serac: float) -> str:
    """Both times, and their ratio."""
    return f"{stock:7.2f} s{serac:7.2f} s{stock / serac:9.1f}x"


def _seconds(runs: Sequence[_Run[_Left]]) -> float:
    """The median of all rounds but the first, in which stock warms the JVM up for Serac."""
    return statistics.median(run.seconds for run in runs[1:] or runs)


def _problem(
    stock: Sequence[_Run[_Left]],
    serac: Sequence[_Run[_Left]],
    difference: Callable[[_Left, _Left], str | None],
) -> str | None:
    expected = stock[0].outcome
    if isinstance(expected, str):
        return f"FAILS on stock: {expected}"
    for verdict, runs in (("UNSTABLE on stock", stock[1:]), ("DIFFERS on Serac", serac)):
        for run in runs:
            if isinstance(run.outcome, str):
                return f"{verdict}: {run.outcome}"
            if found := difference(expected, run.outcome):
                return f"{verdict}: {found}"
    return None
