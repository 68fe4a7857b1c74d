"""TPC-DS: rows from tpcgen-cli, and queries from Spark's own test jar."""

import re
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

from serac_bench import layout
from serac_bench.suite import Suite

# The fact tables, and the keys that partition them.
_DATE_KEYS = {
    "catalog_returns": "cr_returned_date_sk",
    "catalog_sales": "cs_sold_date_sk",
    "inventory": "inv_date_sk",
    "store_returns": "sr_returned_date_sk",
    "store_sales": "ss_sold_date_sk",
    "web_returns": "wr_returned_date_sk",
    "web_sales": "ws_sold_date_sk",
}

# Spark's q30 knows this column by an older name.
_CUSTOMER_COLUMNS = "* EXCEPT (c_last_review_date_sk), c_last_review_date_sk AS c_last_review_date"


def suite(scale: float, *, partitioned: bool) -> Suite:
    """The 103 statements at a scale factor, with the fact tables partitioned or not."""
    with zipfile.ZipFile(layout.QUERIES_JAR) as jar:
        matches = (re.fullmatch(r"tpcds/q(\d+)([ab]?)\.sql", name) for name in jar.namelist())
        numbers = sorted((int(match[1]), match[2]) for match in matches if match)
        names = [f"q{number}{part}" for number, part in numbers]
        queries = {name: jar.read(f"tpcds/{name}.sql").decode() for name in names}
    generate = partial(_generate, scale)
    title = f"TPC-DS SF{scale:g}"
    if partitioned:
        folder = f"tpcds-partitioned-sf{scale:g}"
        return Suite(folder, f"{title}, partitioned", queries, generate, _DATE_KEYS)
    return Suite(f"tpcds-sf{scale:g}", title, queries, generate)


def _generate(scale: float, scratch: Path) -> dict[str, str]:
    generator = Path(sys.executable).with_name("tpcgen-cli")
    subprocess.run(
        [generator, "tpcds", "parquet", "--scale-factor", str(scale), "--output-dir", scratch],
        check=True,
    )
    tables = {}
    for file in sorted(scratch.glob("*.parquet")):
        if file.stem != "dbgen_version":
            columns = _CUSTOMER_COLUMNS if file.stem == "customer" else "*"
            tables[file.stem] = f"SELECT {columns} FROM parquet.`{str(file).replace('`', '``')}`"
    return tables
