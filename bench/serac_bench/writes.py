"""Statements that write lineitem: copying it, merging changes into it, and compacting it."""

from functools import partial
from pathlib import Path

from serac_bench import layout, tpch
from serac_bench.suite import Suite, Write

# Scattered, so that every page has such rows.
_SLOT = "pmod(xxhash64(l_orderkey, l_linenumber), 20)"

_MERGE = (
    "MERGE INTO lineitem t USING changes s "
    "ON t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber "
    "WHEN MATCHED THEN UPDATE SET *"
)


def suite(scale: float) -> Suite:
    """The suite at one of TPC-H's scale factors."""
    workloads = {
        "create": _copy("lineitem_whole", ""),
        "create-monthly": _copy("lineitem_monthly", "PARTITIONED BY (months(l_shipdate)) "),
        "merge-cow": _merge("copy-on-write"),
        "merge-mor": _merge("merge-on-read"),
        "compact": (
            f"CALL system.rewrite_data_files(table => '{layout.NAMESPACE}.lineitem', "
            "options => map('delete-file-threshold', '1'))",
            Write("lineitem", ("RESTORE lineitem thinned",)),
        ),
    }
    return Suite(
        f"writes-sf{scale:g}",
        f"Writes, SF{scale:g}",
        {name: statement for name, (statement, _) in workloads.items()},
        partial(_generate, scale),
        properties={"lineitem": {"write.delete.mode": "merge-on-read"}},
        changes=(
            "UPDATE changes SET l_quantity = l_quantity + 1, l_comment = reverse(l_comment)",
            "ALTER TABLE lineitem CREATE TAG whole",
            f"DELETE FROM lineitem WHERE {_SLOT} < 2",
            "ALTER TABLE lineitem CREATE TAG thinned",
        ),
        writes={name: write for name, (_, write) in workloads.items()},
    )


def _copy(table: str, partitioning: str) -> tuple[str, Write]:
    return (
        f"CREATE TABLE {table} USING iceberg {partitioning}AS SELECT * FROM lineitem",
        Write(table, ("RESTORE lineitem whole", f"DROP TABLE IF EXISTS {table}")),
    )


def _merge(mode: str) -> tuple[str, Write]:
    choice = f"ALTER TABLE lineitem SET TBLPROPERTIES ('write.merge.mode' = '{mode}')"
    return _MERGE, Write("lineitem", ("RESTORE lineitem whole", choice))


def _generate(scale: float, scratch: Path) -> dict[str, str]:
    rows = tpch.generate(scale, ("lineitem",), scratch)["lineitem"]
    return {"lineitem": rows, "changes": f"{rows} WHERE {_SLOT} = 0"}
