"""Scans of a table of 2,000 files with 1,000 rows each, as frequent commits leave one."""

from pathlib import Path

from serac_bench.suite import Suite

_FILES = 2_000
# How often Iceberg's writer compares a file's size with the target.
_ROWS_PER_FILE = 1_000

_QUERIES = {
    "total": "SELECT count(amount), sum(amount), max(length(page)) FROM events",
    "grouped": "SELECT kind, count(*), sum(amount), max(at) FROM events GROUP BY kind",
    # Visitors are in no order, so no file's bounds rule it out.
    "lookup": "SELECT * FROM events WHERE visitor = 50000",
}


def suite() -> Suite:
    """The suite, which has one size."""
    properties = {"events": {"write.target-file-size-bytes": "1"}}
    return Suite("small-files", "2,000 small files", _QUERIES, _generate, properties=properties)


def _generate(_scratch: Path) -> dict[str, str]:
    columns = (
        "id",
        "timestamp_seconds(1700000000 + id) AS at",
        "pmod(xxhash64(id, 1), 100000) AS visitor",
        "concat('kind-', pmod(xxhash64(id, 2), 12)) AS kind",
        "concat('/products/', pmod(xxhash64(id, 3), 5000)) AS page",
        "CAST(pmod(xxhash64(id, 4), 100000) / 100 AS DECIMAL(9, 2)) AS amount",
    )
    return {"events": f"SELECT {', '.join(columns)} FROM range(0, {_FILES * _ROWS_PER_FILE}, 1, 2)"}
