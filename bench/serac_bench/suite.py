"""What a benchmark suite consists of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Write:
    """What a statement that changes a table needs around it."""

    table: str
    # Untimed statements that give every round the same start.
    preparations: tuple[str, ...]


@dataclass(frozen=True)
class Suite:
    """Queries, and the way to make their tables."""

    # Names the folders of the data and of the results.
    name: str
    title: str
    # SQL by query name.
    queries: dict[str, str]
    # Given a scratch folder, returns for each table the Spark query that yields its rows.
    generate: Callable[[Path], dict[str, str]]
    # For each partitioned table, the column or transform that partitions it.
    partitioning: dict[str, str] = field(default_factory=dict)
    # For some tables, Iceberg's table properties.
    properties: dict[str, dict[str, str]] = field(default_factory=dict)
    # Statements that change the tables once they are written.
    changes: tuple[str, ...] = ()
    # If set, the tables are on an S3 server whose every answer comes this many seconds late.
    s3_latency: float | None = None
    # The query that the report compares each engine's other queries with.
    reference_query: str | None = None
    # By name, the queries that write.
    writes: dict[str, Write] = field(default_factory=dict)

    @property
    def has_plain_files(self) -> bool:
        """Whether a table is just the Parquet files in its folder, which is what DuckDB reads."""
        return not self.changes and self.s3_latency is None
