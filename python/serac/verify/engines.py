"""Switches a session between the engines, and tells how much of its work was native."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pyspark.sql import SparkSession

from serac.errors import SeracError
from serac.notes import fallbacks_in
from serac.session import EXTENSIONS

# Comparing must not depend on what the user has set.
_COMPARING = {
    "spark.serac.enabled": "false",
    "spark.sql.ansi.enabled": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.adaptive.enabled": "true",
}


@dataclass(frozen=True)
class Extent:
    """What the plans of one run show."""

    # Such as "partly native".
    words: str
    fallbacks: list[tuple[str, str]]


def require_serac(spark: SparkSession) -> None:
    """Comparing stock with itself would prove nothing, and nothing would guard the tables."""
    if EXTENSIONS not in (spark.conf.get("spark.sql.extensions", None) or ""):
        raise SeracError(f"Serac does not run on this Spark {spark.version}")


def choose(spark: SparkSession, *, native: bool) -> None:
    """For the queries that follow."""
    conf = spark._jsparkSession.conf()
    conf.set("spark.serac.mode", "native")
    conf.set("spark.serac.enabled", str(native).lower())
    conf.set("spark.sql.ui.explainMode", "simple")  # which keeps Serac's notes


@contextmanager
def comparing(spark: SparkSession) -> Iterator[None]:
    """Stock reads the results."""
    conf = spark._jsparkSession.conf()
    before = {key: conf.get(key) for key in _COMPARING}
    try:
        for key, value in _COMPARING.items():
            conf.set(key, value)
        yield
    finally:
        for key, value in before.items():
            conf.set(key, value)


def last_execution(spark: SparkSession) -> int:
    """The number of Spark's latest SQL execution."""
    return max(_plans(spark, most=1), default=-1)


def extent_since(spark: SparkSession, execution: int) -> Extent:
    """Of the executions after one, which include those that a command starts."""
    plans = _plans(spark, most=last_execution(spark) - execution)
    text = "\n".join(plan for number, plan in plans.items() if number > execution)
    fallbacks = fallbacks_in(text)
    is_native = "Serac" in text.replace("Serac fallback", "")
    return Extent(
        ("partly native" if fallbacks else "native") if is_native else "not native", fallbacks
    )


def _plans(spark: SparkSession, most: int) -> dict[int, str]:
    spark._jsc.sc().listenerBus().waitUntilEmpty()
    store = spark._jsparkSession.sharedState().statusStore()
    found = store.executionsList(max(store.executionsCount() - most, 0), max(most, 1))
    executions = (found.apply(position) for position in range(found.size()))
    return {each.executionId(): each.physicalPlanDescription() or "" for each in executions}
