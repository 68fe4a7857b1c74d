"""Queries whose state is far larger than a small container."""

from pathlib import Path

from serac_bench.suite import Suite

_STRINGS = 1_000_000
_PAIRS = 30_000_000

# Hints fix the number of shuffle partitions, which the aggregate and the joins then keep.
_QUERIES = {
    "distinct": "SELECT count(DISTINCT s) FROM (SELECT /*+ REPARTITION(1) */ s FROM strings)",
    "self-join": (
        "WITH t AS (SELECT /*+ REPARTITION(2, id) */ id, s FROM pairs) "
        "SELECT count(*), max(a.s), min(b.s), count_if(a.s = b.s) FROM t a JOIN t b USING (id)"
    ),
    "skewed-join": (
        "WITH large AS (SELECT /*+ REPARTITION(2, k) */ k, s FROM pairs), "
        "small AS (SELECT /*+ REPARTITION(2, id) */ id, s FROM pairs WHERE id % 4 = 0) "
        "SELECT count(*), max(a.s), min(b.s) FROM large a JOIN small b ON a.k = b.id"
    ),
}


def suite() -> Suite:
    """The suite, which has one size."""
    return Suite("memory", "Larger than memory", _QUERIES, _generate)


def _generate(_scratch: Path) -> dict[str, str]:
    return {
        "strings": f"SELECT rpad(md5(string(id)), 3000, md5(string(-id))) s FROM range({_STRINGS})",
        # Half the rows have the key 0.
        "pairs": (
            f"SELECT id, if(id % 2 = 1, 0, id) k, repeat(md5(string(id)), 4) s FROM range({_PAIRS})"
        ),
    }
