"""Writes tables with PyIceberg, for PyIcebergTest to read. Arguments: a folder, a catalog name."""

import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.transforms import BucketTransform, MonthTransform, TruncateTransform
from pyiceberg.types import DecimalType, DoubleType, LongType, StringType

ROWS = 600
POINT = pa.struct([("x", pa.int32()), ("label", pa.string())])


def column(kind, value, start, nulls_every=7):
    rows = range(start, start + ROWS)
    return pa.array([None if i % nulls_every == 3 else value(i) for i in rows], kind)


def flat_rows(start=0):
    noon = datetime(1969, 11, 1, 12)
    return pa.table(
        {
            "id": pa.array(range(start, start + ROWS), pa.int64()),
            "flag": column(pa.bool_(), lambda i: i % 3 == 0, start),
            "small": column(pa.int32(), lambda i: i % 50 - 25, start, 11),
            "single": column(pa.float32(), lambda i: i / 4 if i % 9 else float("nan"), start),
            "money": column(pa.decimal128(9, 2), lambda i: Decimal(i - 300) / 100, start, 13),
            "wide": column(pa.decimal128(38, 4), lambda i: Decimal(10**22 * (i - 300)), start),
            "day": column(pa.date32(), lambda i: date(1969, 12, 1) + timedelta(i // 9), start),
            "local": column(pa.timestamp("us"), lambda i: noon + timedelta(hours=i), start),
            "instant": column(
                pa.timestamp("us", "UTC"),
                lambda i: noon.replace(tzinfo=UTC) + timedelta(hours=3 * i),
                start,
            ),
            "kind": column(pa.string(), lambda i: ("é", "", "a b/c")[i % 3], start, 17),
            "raw": column(pa.binary(), lambda i: bytes([i % 256]) * (i % 20), start),
        }
    )


def nested_rows(start=0):
    def point(i):
        return {"x": i if i % 5 else None, "label": f"point {i % 9}"}

    def points(i):
        return [point(i + n) if n != 2 else None for n in range(i % 4)]

    return pa.table(
        {
            "id": pa.array(range(start, start + ROWS), pa.int64()),
            "point": column(POINT, point, start),
            "path": column(pa.list_(POINT), points, start, 11),
            "grid": column(
                pa.list_(pa.list_(pa.int64())), lambda i: [[i], [], None][: i % 4], start
            ),
            "tags": column(
                pa.map_(pa.string(), POINT),
                lambda i: [(f"key {n}", each) for n, each in enumerate(points(i))],
                start,
                13,
            ),
        }
    )


def write_partitioned(catalog):
    table = catalog.create_table("db.partitioned", flat_rows().schema)
    with table.update_spec() as spec:
        spec.add_identity("kind")
        spec.add_field("instant", MonthTransform())
    table.append(flat_rows())
    with table.update_spec() as spec:
        spec.remove_field("kind")
        spec.add_field("id", BucketTransform(2))
        spec.add_field("small", TruncateTransform(100))
    table.append(flat_rows(ROWS))
    table.delete("id < 5")


def write_evolved(catalog):
    table = catalog.create_table("db.evolved", flat_rows().schema)
    table.append(flat_rows())
    with table.update_schema() as schema:
        schema.update_column("small", LongType())
        schema.update_column("single", DoubleType())
        schema.rename_column("kind", "name")
        schema.delete_column("raw")
        schema.move_first("day")
    with table.update_schema() as schema:
        schema.add_column("raw", StringType())
        schema.add_column("price", DecimalType(20, 1))
    table.append(pa.table({"id": [-1], "small": [2**40], "name": ["new"], "raw": ["text"]}))


def write_nested(catalog):
    properties = {"write.parquet.row-group-limit": "250", "write.parquet.page-row-limit": "40"}
    table = catalog.create_table("db.nested", nested_rows().schema, properties=properties)
    table.append(nested_rows())
    with table.update_schema() as schema:
        schema.update_column(("point", "x"), LongType())
        schema.rename_column(("path", "element", "label"), "title")
        schema.add_column(("tags", "value", "note"), StringType())


def write_imported(catalog, folder, name, rows):
    """Files without field ids, which Iceberg reads through a name mapping."""
    table = catalog.create_table(f"db.{name}", rows().schema)
    paths = [str(folder / f"{name}-{codec}.parquet") for codec in ("snappy", "gzip")]
    pq.write_table(rows(), paths[0], compression="snappy", row_group_size=250)
    pq.write_table(rows(ROWS), paths[1], compression="gzip", use_dictionary=False)
    table.add_files(paths)
    with table.update_schema() as schema:
        schema.rename_column("id", "number")


def main(folder, name):
    catalog = SqlCatalog(name, uri=f"sqlite:///{folder}/catalog.db", warehouse=folder.as_uri())
    catalog.create_namespace("db")
    write_partitioned(catalog)
    write_evolved(catalog)
    write_nested(catalog)
    write_imported(catalog, folder, "imported", flat_rows)
    write_imported(catalog, folder, "imported_nested", nested_rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
