"""What a benchmark run measured."""

import statistics
from dataclasses import dataclass, field


@dataclass
class QueryResult:
    """One query in one engine, over all rounds."""

    seconds: list[float] = field(default_factory=list)
    # Of the last round. DuckDB has no shuffle.
    shuffled_bytes: int | None = None
    # The first error or wrong answer. A query that has one has no time that counts.
    problem: str | None = None
    # Of the last round, if the statement writes.
    written_bytes: int | None = None
    # The most memory that the engine's process had resident, up to the end of any round.
    peak_bytes: int = 0

    @property
    def best(self) -> float:
        """The fastest round's seconds."""
        return min(self.seconds)

    @property
    def median(self) -> float:
        """The median round's seconds."""
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        """Seconds from the fastest round to the slowest."""
        return max(self.seconds) - self.best


@dataclass
class EngineResult:
    """All queries in one engine."""

    name: str
    rounds: int
    settings: dict[str, str]
    queries: dict[str, QueryResult]

    @property
    def total(self) -> QueryResult:
        """The sums of each query's fastest, second fastest, ... rounds."""
        results = self.queries.values()
        if any(result.problem for result in results):
            return QueryResult(problem="a query failed")
        ranked = zip(*(sorted(result.seconds) for result in results), strict=True)
        return QueryResult(
            [sum(times) for times in ranked],
            shuffled_bytes=_sum_known([result.shuffled_bytes for result in results]),
            written_bytes=_sum_known([result.written_bytes for result in results]),
            peak_bytes=max(result.peak_bytes for result in results),
        )


def _sum_known(sizes: list[int | None]) -> int | None:
    known = [size for size in sizes if size is not None]
    return sum(known) if known else None


def speedup(result: QueryResult, baseline: QueryResult) -> float | None:
    """How many times as fast as the baseline's best round the result's best round is."""
    return None if result.problem or baseline.problem else baseline.best / result.best
