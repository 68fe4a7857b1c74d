"""TPC-H: rows from tpchgen-cli, and queries from Spark's own test jar."""

import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

from serac_bench import layout
from serac_bench.suite import Suite

_TABLES = ("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem")


def suite(scale: float) -> Suite:
    """The 22 queries at a scale factor."""
    with zipfile.ZipFile(layout.QUERIES_JAR) as jar:
        queries = {f"q{n}": jar.read(f"tpch/q{n}.sql").decode() for n in range(1, 23)}
    return Suite(f"tpch-sf{scale:g}", f"TPC-H SF{scale:g}", queries, partial(_generate, scale))


def _generate(scale: float, scratch: Path) -> dict[str, str]:
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run(
        [generator, "parquet", "--scale-factor", str(scale), "--output-dir", scratch], check=True
    )
    folder = str(scratch).replace("`", "``")
    return {table: f"SELECT * FROM parquet.`{folder}/{table}.parquet`" for table in _TABLES}
