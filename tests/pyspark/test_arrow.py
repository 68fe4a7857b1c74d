"""Results reach Arrow and pandas as they do on stock, without becoming rows."""

import pandas as pd
import pytest
from conftest import TYPES
from pyspark.sql import DataFrame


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


@pytest.mark.skipif(not hasattr(DataFrame, "toArrow"), reason="needs Spark 4")
def test_batches_have_stocks_size(spark, configure):
    configure({"spark.sql.execution.arrow.maxRecordsPerBatch": 1500})
    query = "SELECT id FROM ice.db.t WHERE id % 3 > 0 ORDER BY id"
    expected, actual = on_both(spark, query, lambda frame: frame.toArrow().to_batches())
    assert [len(batch) for batch in actual] == [len(batch) for batch in expected]
    assert len(actual) == 5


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
