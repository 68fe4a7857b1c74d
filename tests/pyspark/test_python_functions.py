"""Python functions run in Python, and the operators around them stay native."""

import pandas as pd
import pytest
from pyspark.sql.functions import pandas_udf, udf


@pytest.fixture(scope="module", autouse=True)
def functions(spark):
    @pandas_udf("long")
    def tripled(values: pd.Series) -> pd.Series:
        return values * 3

    @pandas_udf("long")
    def spread(values: pd.Series) -> int:
        return values.max() - values.min()

    spark.udf.register("letters", udf(lambda text: len(text or "none"), "int"))
    spark.udf.register("joined", pandas_udf(lambda a, b: a.fillna("-") + b.astype(str), "string"))
    spark.udf.register("tripled", tripled)
    spark.udf.register("spread", spread)


@pytest.mark.parametrize(
    ("query", "nodes"),
    [
        (
            "SELECT letters(s) n, count(*), sum(id) FROM ice.db.t WHERE k > 1 GROUP BY n",
            ["SeracScan", "SeracFilter", "EvalPython", "SeracHashAggregate", "SeracExchange"],
        ),
        (
            "SELECT k, tripled(sum(id)) FROM ice.db.t GROUP BY k",
            ["SeracScan", "SeracHashAggregate", "SeracArrowEvalPython"],
        ),
        (
            "SELECT /*+ MERGE(a) */ a.id, b.s FROM ice.db.t a JOIN ice.db.t b "
            "ON tripled(a.id) = b.id WHERE letters(b.s) > 3",
            ["SeracScan", "SeracArrowEvalPython", "HashJoin", "SeracExchange"],
        ),
        (
            "SELECT id, joined(s, k + 1), tripled(tripled(id)), tripled(2) FROM ice.db.t "
            "WHERE id % 3 > 0",
            ["SeracScan", "SeracArrowEvalPython"],
        ),
        (
            "SELECT k, spread(id) FROM ice.db.t GROUP BY k",
            ["SeracScan", "SeracExchange", "SeracSort", "spread("],
        ),
    ],
)
def test_answers_are_stocks(spark, query, nodes):
    spark.conf.set("spark.serac.enabled", "false")
    expected = spark.sql(query).collect()
    spark.conf.set("spark.serac.enabled", "true")
    frame = spark.sql(query)
    assert sorted(frame.collect(), key=repr) == sorted(expected, key=repr)
    plan = frame._jdf.queryExecution().executedPlan().toString().split("== Initial Plan ==")[0]
    assert [node for node in nodes if node not in plan] == [], plan
