"""Checks that other readers find the same rows in stock's tables and in Serac's.

The argument is a JSON list from OtherReaders.scala. Each element has a condition and, for each
engine, a metadata file and the data files that the latest write added.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import duckdb
from pyiceberg.manifest import ManifestContent
from pyiceberg.table import StaticTable

EQUALITY_DELETES = 2


def has_equality_deletes(table):
    manifests = table.current_snapshot().manifests(table.io)
    return any(
        entry.data_file.content == EQUALITY_DELETES
        for manifest in manifests
        if manifest.content == ManifestContent.DELETES
        for entry in manifest.fetch_manifest_entry(table.io)
    )


def by_pyiceberg(written, condition):
    """The whole table, unless it has equality deletes, which PyIceberg refuses."""
    table = StaticTable.from_metadata(written["metadata"])
    if has_equality_deletes(table):
        return []
    return table.scan(row_filter=condition).to_arrow().to_pylist()


def by_duckdb(written, condition):
    """The new files alone, since DuckDB downloads its Iceberg extension when it first needs it."""
    if not written["files"]:
        return []
    rows = duckdb.read_parquet(written["files"], hive_partitioning=False)
    return rows.filter(condition).fetchall()


def compare(reader, twins):
    """Returns the number of rows that agreed."""
    condition = twins["condition"]
    stock, serac = (Counter(map(repr, reader(twins[key], condition))) for key in ("stock", "serac"))
    if stock != serac:
        sys.exit(
            f"{reader.__name__}, {twins['serac']['metadata']} where {condition}:\n"
            f"only stock has {list(stock - serac)[:3]}\nonly Serac has {list(serac - stock)[:3]}"
        )
    return stock.total()


if __name__ == "__main__":
    all_twins = json.loads(Path(sys.argv[1]).read_text())
    for each_reader in (by_pyiceberg, by_duckdb):
        if sum(compare(each_reader, twins) for twins in all_twins) == 0:
            sys.exit(f"{each_reader.__name__} read no rows")
