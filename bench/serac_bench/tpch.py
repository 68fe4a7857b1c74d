"""TPC-H: rows from tpchgen-cli, and queries from Spark's own test jar."""

import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

from serac_bench import layout
from serac_bench.suite import Suite

TABLES = ("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem")


def suite(scale: float) -> Suite:
    """The 22 queries at a scale factor."""
    with zipfile.ZipFile(layout.QUERIES_JAR) as jar:
        queries = {f"q{n}": jar.read(f"tpch/q{n}.sql").decode() for n in range(1, 23)}
    return Suite(
        f"tpch-sf{scale:g}", f"TPC-H SF{scale:g}", queries, partial(generate, scale, TABLES)
    )


def generate(scale: float, tables: tuple[str, ...], scratch: Path) -> dict[str, str]:
    """Generates some tables' rows, and returns the query that reads each."""
    generator = Path(sys.executable).with_name("tpchgen-cli")
    options = ["--scale-factor", str(scale), "--tables", ",".join(tables)]
    subprocess.run([generator, "parquet", *options, "--output-dir", scratch], check=True)
    folder = str(scratch).replace("`", "``")
    return {table: f"SELECT * FROM parquet.`{folder}/{table}.parquet`" for table in tables}


def summary_of_lineitem(table: str) -> str:
    """An aggregate that reads five columns of every row of a copy of lineitem."""
    return (
        "SELECT l_returnflag, l_linestatus, count(*), sum(l_quantity), sum(l_extendedprice), "
        f"max(l_shipdate) FROM {table} GROUP BY l_returnflag, l_linestatus"
    )
