"""Results reach Arrow and pandas as they do on stock, without becoming rows."""

import pandas as pd
import pytest

TYPES = """SELECT id, s, id % 2 = 0 b, tinyint(k) i8, smallint(id) i16, float(id / 3) f, id / 7 d,
  CAST(id / 8 AS decimal(9, 3)) small, CAST(-id AS decimal(30, 4)) wide, binary(s) bytes,
  date_add(DATE'2020-01-01', int(id)) day, timestamp_seconds(id * 86000) at,
  CAST(timestamp_seconds(id) AS timestamp_ntz) clock, array(s, NULL) list,
  if(k = 0, NULL, named_struct('a', k, 'b', if(k = 1, NULL, array(id)))) record,
  map(k, s) pairs, 'x' same FROM ice.db.t"""


@pytest.fixture(autouse=True)
def arrow_on(spark):
    spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "true")
    spark.conf.set("spark.sql.execution.arrow.pyspark.fallback.enabled", "false")


def on_both(spark, query, collect):
    spark.conf.set("spark.serac.enabled", "false")
    expected = collect(spark.sql(query))
    spark.conf.set("spark.serac.enabled", "true")
    return expected, collect(spark.sql(query))


@pytest.mark.parametrize(
    "query",
    [
        f"{TYPES} WHERE id % 3 > 0 ORDER BY id",
        f"{TYPES} WHERE id * 2 < 0",
        "SELECT k, max(s) FROM ice.db.t GROUP BY k ORDER BY k DESC LIMIT 3",
        "SELECT id, rand(1) * 0 FROM ice.db.t ORDER BY id",
    ],
)
def test_results_are_stocks(spark, query):
    pd.testing.assert_frame_equal(*on_both(spark, query, lambda frame: frame.toPandas()))
    if hasattr(spark.range(0), "toArrow"):
        expected, actual = on_both(spark, query, lambda frame: frame.toArrow())
        actual.validate(full=True)
        assert actual.equals(expected)


def test_no_rows_are_made(spark):
    frame = spark.sql("SELECT id + 1 FROM ice.db.t")
    assert len(frame.toPandas()) == 10000
    to_rows = frame._jdf.queryExecution().executedPlan()
    while to_rows.nodeName() != "ColumnarToRow":
        to_rows = to_rows.children().head()
    assert to_rows.metrics().apply("numOutputRows").value() == 0


@pytest.mark.filterwarnings("ignore:toPandas attempted")
def test_an_error_arrives(spark):
    with pytest.raises(Exception, match="CAST_INVALID_INPUT"):
        spark.conf.set("spark.sql.ansi.enabled", "true")
        spark.sql("SELECT int(s) FROM ice.db.t").toPandas()
