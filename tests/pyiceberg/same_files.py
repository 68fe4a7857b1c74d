"""Checks that PyArrow reads the same table from two folders of Parquet files."""

import sys

import pyarrow.parquet as pq

expected, actual = (
    pq.read_table(folder, coerce_int96_timestamp_unit="us") for folder in sys.argv[1:]
)
assert expected.num_rows > 0
assert expected.schema.equals(actual.schema, check_metadata=True), actual.schema
for name in expected.column_names:  # as text, in which NaN equals itself
    assert repr(expected[name].to_pylist()) == repr(actual[name].to_pylist()), name
