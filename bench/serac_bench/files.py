"""Loading, querying and exporting plain CSV, JSON and Parquet files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from serac_bench import everyday, tpch
from serac_bench.suite import Export, PlainFiles, Suite, Write

_EVENTS = 1_000_000
_NARROW_ROWS = 3_000_000
_WIDE_ROWS = 300_000
_WIDE_COLUMNS = 100

# Each table is also kept as files of these formats, which the view TABLE_FORMAT reads.
_FORMATS = {
    "narrow": ("csv", "json", "parquet"),
    "wide": ("csv", "json", "parquet"),
    "quoted": ("csv",),
    "nested": ("json", "parquet"),
}

_SUMMARIES = {
    "narrow": "SELECT kind, count(*), sum(amount), max(day) FROM {} WHERE visitor > 999 GROUP BY 1",
    "wide": "SELECT c2, sum(c0), sum(c41), max(c99) FROM {} GROUP BY 1",
    "quoted": "SELECT kind, count(*), max(line), sum(length(payload)) FROM {} GROUP BY 1",
    "nested": "SELECT device.agent, count(tags), max(url), sum(amount) FROM {} GROUP BY 1",
}


def suites(scale: float) -> list[Suite]:
    """Statements that write, and queries of the files in place, which DuckDB can run too."""
    views = {
        f"{table}_{format_name}": PlainFiles(format_name, table)
        for table, formats in _FORMATS.items()
        for format_name in formats
    }
    queries = Suite(
        f"files-sf{scale:g}",
        f"Querying plain files, SF{scale:g}",
        {
            _name("query", files): _SUMMARIES[files.table].format(view)
            for view, files in views.items()
        },
        partial(_generate, scale),
        plain_files=views,
        checks_plans=False,
    )
    writes = {_name("load", files): _load(view) for view, files in views.items()} | {
        "export-narrow": _export("narrow", ""),
        "export-wide": _export("wide", ""),
        "export-nested": _export("nested", ""),
        "export-partitioned": _export("narrow", "PARTITIONED BY (kind) "),
    }
    loads = replace(
        queries,
        title=f"Loading and exporting plain files, SF{scale:g}",
        queries={name: statement for name, (statement, _) in writes.items()},
        writes={name: write for name, (_, write) in writes.items()},
    )
    return [loads, queries]


def tpch_suite(scale: float) -> Suite:
    """TPC-H on Parquet files as Spark writes them, whose views hide the Iceberg tables."""
    return replace(
        tpch.suite(scale),
        name=f"tpch-parquet-sf{scale:g}",
        title=f"TPC-H SF{scale:g} on plain Parquet",
        plain_files={table: PlainFiles("parquet", table) for table in tpch.TABLES},
        checks_plans=False,
    )


def _name(verb: str, files: PlainFiles) -> str:
    return f"{verb}-{files.format}-{files.table}"


def _load(view: str) -> tuple[str, Write]:
    return (
        f"CREATE TABLE loaded USING iceberg AS SELECT * FROM {view}",
        Write("loaded", ("DROP TABLE IF EXISTS loaded PURGE",)),
    )


def _export(table: str, partitioning: str) -> tuple[str, Write]:
    target = "spark_catalog.default.exported"
    return (
        f"CREATE TABLE {target} USING parquet {partitioning}AS SELECT * FROM {table}",
        Export(target, (f"DROP TABLE IF EXISTS {target}",)),
    )


def _generate(scale: float, _scratch: Path) -> dict[str, str]:
    events = everyday.tables(int(scale * _EVENTS))["events"]
    narrow = (
        "id, pmod(xxhash64(id, 1), 100000) AS visitor, "
        "date_add(DATE '2026-01-01', int(id % 365)) AS day, "
        "timestamp_millis(1767225600000 + id * 977) AS seen, "
        "concat('kind-', pmod(xxhash64(id, 2), 12)) AS kind, "
        "CAST(pmod(xxhash64(id, 3), 100000) / 100 AS DECIMAL(9, 2)) AS amount"
    )
    wide = ", ".join(f"{_wide_column(number)} AS c{number}" for number in range(_WIDE_COLUMNS))
    return {
        "events": events,
        "narrow": f"SELECT {narrow} FROM range(0, {int(scale * _NARROW_ROWS)}, 1, 2)",
        "wide": f"SELECT {wide} FROM range(0, {int(scale * _WIDE_ROWS)}, 1, 2)",
        "quoted": "SELECT id, kind, country, url, line, payload FROM events",
        "nested": "SELECT id, at AS seen, kind, amount, url, struct(agent, latitude, longitude) "
        "AS device, tags, basket FROM events",
    }


def _wide_column(number: int) -> str:
    drawn = f"pmod(xxhash64(id, {number}), {10 ** (1 + number % 7)})"
    return (drawn, f"{drawn} / 64D", f"concat('v', {drawn})", f"int({drawn})")[number % 4]
