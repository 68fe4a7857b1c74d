"""A bronze-to-gold pipeline through PySpark's DataFrame API. pipeline_steps.py has its steps."""

from pathlib import Path

from serac_bench import everyday
from serac_bench.suite import Export, PlainFiles, Suite, Write

_EVENTS = 2_000_000

# How the PySpark runner tells a step from SQL.
STEP = "STEP "


def suite(scale: float) -> Suite:
    """The steps run in order, each on the tables that those before it wrote."""
    exported = "spark_catalog.default.exported"
    writes = {
        "ingest": _anew("bronze"),
        "flatten": _anew("flat"),
        "deduplicate": _anew("silver"),
        "merge": Write("profiles", ("RESTORE profiles first",)),
        "sessions": _anew("sessions"),
        "pivot": _anew("activity"),
        # Keys are drawn anew in each run.
        "gold": _anew("gold", "user_id, plan, day, sessions, seconds, revenue, length(key)"),
        "reports": _anew("reports"),
        "export": Export(exported, (f"DROP TABLE IF EXISTS {exported}",)),
    }

    def generate(_scratch: Path) -> dict[str, str]:
        tables = everyday.tables(int(scale * _EVENTS))
        columns = "id, user_id, at, kind, country, amount, url, cookies, payload"
        return {
            "events": tables["events"],
            "users": tables["users"],
            # One event in twenty is delivered twice.
            "raw": f"SELECT {columns} FROM events LATERAL VIEW "
            "explode(sequence(0, int(pmod(xxhash64(id), 20) = 0))) copies",
            "profiles": "SELECT user_id, plan, timestamp(joined) AS valid_from, "
            "CAST(NULL AS TIMESTAMP) AS valid_to FROM users",
        }

    return Suite(
        f"pipeline-sf{scale:g}",
        f"A PySpark pipeline, SF{scale:g}",
        {name: STEP + name for name in writes},
        generate,
        changes=("ALTER TABLE profiles CREATE TAG first",),
        writes=writes,
        plain_files={"raw_json": PlainFiles("json", "raw")},
        uses_pyspark=True,
    )


def _anew(table: str, compared: str = "*") -> Write:
    return Write(table, (f"DROP TABLE IF EXISTS {table} PURGE",), compared)
