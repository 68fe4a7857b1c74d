"""Nine broadcast joins: three sizes of broadcast side, and three join types."""

from pathlib import Path

from serac_bench.suite import Suite

_PROBE_ROWS = 2_097_152
_BUILD_ROWS = (1_000, 10_000, 1_000_000)

# Spark can broadcast only the side of an outer join whose unmatched rows are dropped.
_JOINS = {
    "inner": "probe p JOIN {build} b",
    "left": "probe p LEFT JOIN {build} b",
    "right": "{build} b RIGHT JOIN probe p",
}


def suite() -> Suite:
    """The suite, which has one size."""
    queries = {
        f"{name}-{rows}": (
            "SELECT /*+ BROADCAST(b) */ count(*), sum(p.amount), sum(b.weight), max(b.label) "
            f"FROM {join.format(build=f'build_{rows}')} ON p.key_{rows} = b.id"
        )
        for rows in _BUILD_ROWS
        for name, join in _JOINS.items()
    }
    return Suite("broadcast", "Broadcast joins", queries, _generate)


def _generate(_scratch: Path) -> dict[str, str]:
    # Keys come in no order, and one in five has no match.
    keys = ", ".join(
        f"pmod(xxhash64(id, {rows}), {rows * 5 // 4}) AS key_{rows}" for rows in _BUILD_ROWS
    )
    tables = {"probe": f"SELECT {keys}, id % 1009 AS amount FROM range({_PROBE_ROWS})"}
    for rows in _BUILD_ROWS:
        tables[f"build_{rows}"] = (
            f"SELECT id, id % 997 AS weight, concat('label-', id) AS label FROM range({rows})"
        )
    return tables
