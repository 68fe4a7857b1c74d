"""What a benchmark suite consists of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from serac_bench import layout


@dataclass(frozen=True)
class Write:
    """What a statement that changes a table needs around it."""

    table: str
    # Untimed statements that give every round the same start.
    preparations: tuple[str, ...]
    # The columns that must equal stock's.
    compared: str = "*"

    @property
    def size_query(self) -> str:
        """Gives the bytes that the statement wrote."""
        return (
            f"SELECT summary['added-files-size'] FROM {layout.NAMESPACE}.{self.table}.snapshots "
            "ORDER BY committed_at DESC LIMIT 1"
        )


class Export(Write):
    """The same for a new table of plain files, in Spark's own catalog."""

    @property
    def size_query(self) -> str:
        """Gives the bytes of the table's files."""
        files = f"SELECT DISTINCT _metadata.file_path, _metadata.file_size FROM {self.table}"
        return f"SELECT sum(file_size) FROM ({files})"


@dataclass(frozen=True)
class PlainFiles:
    """A copy of a table outside Iceberg."""

    format: str
    table: str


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
    # By the name of the view that reads each.
    plain_files: dict[str, PlainFiles] = field(default_factory=dict)
    # Whether the queries keep to SQL that DuckDB knows.
    is_portable: bool = True
    # Whether an accelerator's plan must show that it scanned an Iceberg table.
    checks_plans: bool = True
    uses_pyspark: bool = False

    @property
    def suits_duckdb(self) -> bool:
        """Whether DuckDB can run it. It reads a table as just the Parquet files in its folder."""
        return self.is_portable and not (self.changes or self.writes or self.s3_latency is not None)
