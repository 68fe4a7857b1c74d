"""What a benchmark run measured."""

import statistics
from dataclasses import dataclass, field

# A cold one, and two to take the median of.
MIN_ROUNDS = 3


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
    def cold(self) -> float:
        """The first round's seconds."""
        return self.seconds[0]

    @property
    def median(self) -> float:
        """The query's time: the median of all rounds but the first."""
        return statistics.median(self.seconds[1:])

    @property
    def spread(self) -> float:
        """Seconds from the fastest of those rounds to the slowest."""
        return max(self.seconds[1:]) - min(self.seconds[1:])


@dataclass
class EngineResult:
    """All queries in one engine."""

    name: str
    settings: dict[str, str]
    queries: dict[str, QueryResult]

    @property
    def total(self) -> QueryResult:
        """Summed by rank, so that its cold time and its median are the sums of the queries'."""
        results = self.queries.values()
        if any(result.problem for result in results):
            return QueryResult(problem="a query failed")
        ranked = zip(*([each.cold, *sorted(each.seconds[1:])] for each in results), strict=True)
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
    """How many times as fast as the baseline the result is."""
    return None if result.problem or baseline.problem else baseline.median / result.median


def mean_speedup(engine: EngineResult, baseline: EngineResult) -> float | None:
    """The geometric mean of the queries' speed-ups."""
    ratios = [speedup(result, baseline.queries[name]) for name, result in engine.queries.items()]
    return None if None in ratios else statistics.geometric_mean(filter(None, ratios))
