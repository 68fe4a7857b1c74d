"""Runs queries on both engines in one session, and prints a line for each."""

import statistics
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from serac.answers import Answer, find_difference
from serac.errors import SeracError
from serac.launch import first_line, start
from serac.notes import fallbacks_in
from serac.session import EXTENSIONS, configure
from serac.verify.results import answer_of


def start_with_serac(submit_options: Sequence[str]) -> SparkSession:
    """Comparing stock with itself would prove nothing, so Serac must be on."""
    spark = start(configure(SparkSession.builder), submit_options)
    if EXTENSIONS not in (spark.conf.get("spark.sql.extensions", None) or ""):
        raise SeracError(f"Serac does not run on this Spark {spark.version}")
    return spark


@dataclass(frozen=True)
class _Run:
    seconds: float
    # An error's first line stands for the answer.
    answer: Answer | str
    plan: str = ""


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
        """Rounds alternate between the engines, so that both gain from the JVM's warming up."""
        label = f"{f'{len(self._times) + 1}/{self._count}':<8}{name:<12}"
        stock, serac = [], []
        for number in range(1, self._rounds + 1):
            stock.append(self._run(query, f"{label}round {number} on stock", native=False))
            serac.append(self._run(query, f"{label}round {number} on Serac", native=True))
        problem = _problem(stock, serac)
        self._agreed += problem is None
        self._times.append((_seconds(stock), _seconds(serac)))
        reasons = fallbacks_in(serac[-1].plan)
        extent = "partly native" if reasons else "native"
        verdict = problem or f"same, {extent if 'Serac' in serac[-1].plan else 'not native'}"
        print(f"{label}{_figures(*self._times[-1])}  {verdict}", flush=True)
        for node, reason in reasons:
            print(f"{'':8}{node}: {reason}")

    def conclude(self) -> bool:
        """Prints the totals, and returns whether all answers agreed."""
        totals = _figures(*map(sum, zip(*self._times, strict=True)))
        print(f"{'':8}{'Total':<12}{totals}  {self._agreed} of {len(self._times)} are the same")
        return self._agreed == len(self._times)

    def _run(self, query: str, progress: str, *, native: bool) -> _Run:
        if sys.stdout.isatty():
            print(progress, end="\r", flush=True)
        self._spark.conf.set("spark.serac.mode", "native")
        self._spark.conf.set("spark.serac.enabled", native)
        started = time.perf_counter()
        try:
            frame = self._spark.sql(query)
            rows = frame._jdf.collectAsList()
            seconds = time.perf_counter() - started
            plan = frame._jdf.queryExecution().executedPlan().toString()
            self._spark.conf.set("spark.serac.enabled", False)
            return _Run(seconds, answer_of(frame, rows), plan)
        except (PySparkException, Py4JJavaError) as error:
            return _Run(time.perf_counter() - started, first_line(error))


def _seconds(runs: Sequence[_Run]) -> float:
    """The median of all rounds but the first, in which stock warms the JVM up for Serac."""
    return statistics.median(run.seconds for run in runs[1:] or runs)


def _figures(stock: float, serac: float) -> str:
    return f"{stock:7.2f} s{serac:7.2f} s{stock / serac:9.1f}x"


def _problem(stock: Sequence[_Run], serac: Sequence[_Run]) -> str | None:
    expected = stock[0].answer
    if isinstance(expected, str):
        return f"FAILS on stock: {expected}"
    for verdict, runs in (("UNSTABLE on stock", stock[1:]), ("DIFFERS on Serac", serac)):
        for run in runs:
            if isinstance(run.answer, str):
                return f"{verdict}: {run.answer}"
            if difference := find_difference(expected, run.answer, same_types=True):
                return f"{verdict}: {difference}"
    return None
