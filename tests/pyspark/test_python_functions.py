"""Python functions run in Python, and the operators around them stay native."""

import os
import sys
from pathlib import Path

import pandas as pd
import pytest
from pyspark.sql import SparkSession
from pyspark.sql.functions import pandas_udf, udf

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    os.environ["PYSPARK_PYTHON"] = sys.executable
    classpath = (ROOT / "build/spark.classpath").read_text().strip().split(os.pathsep)
    iceberg = next(jar for jar in classpath if "iceberg-spark-runtime" in jar)
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.jars": f"{iceberg},{ROOT / 'dist/serac-spark-4.1.jar'}",
        "spark.plugins": "io.serac.spark.SeracPlugin",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.shuffle.partitions": "2",
    }
    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        session.sql(
            "CREATE TABLE ice.db.t USING iceberg AS SELECT id, id % 7 k, "
            "if(id % 5 = 0, NULL, repeat('é', int(id % 20))) s FROM range(10000)"
        )
        register_functions(session)
        yield session


def register_functions(session):
    @pandas_udf("long")
    def tripled(values: pd.Series) -> pd.Series:
        return values * 3

    @pandas_udf("long")
    def spread(values: pd.Series) -> int:
        return values.max() - values.min()

    session.udf.register("letters", udf(lambda text: len(text or "none"), "int"))
    session.udf.register("tripled", tripled)
    session.udf.register("spread", spread)


@pytest.mark.parametrize(
    ("query", "nodes"),
    [
        (
            "SELECT letters(s) n, count(*), sum(id) FROM ice.db.t WHERE k > 1 GROUP BY n",
            ["SeracScan", "SeracFilter", "EvalPython", "SeracHashAggregate", "SeracExchange"],
        ),
        (
            "SELECT k, tripled(sum(id)) FROM ice.db.t GROUP BY k",
            ["SeracScan", "SeracHashAggregate", "ArrowEvalPython"],
        ),
        (
            "SELECT /*+ MERGE(a) */ a.id, b.s FROM ice.db.t a JOIN ice.db.t b "
            "ON tripled(a.id) = b.id WHERE letters(b.s) > 3",
            ["SeracScan", "ArrowEvalPython", "HashJoin", "SeracExchange"],
        ),
        (
            "SELECT k, spread(id) FROM ice.db.t GROUP BY k",
            ["SeracScan", "SeracExchange", "SeracSort", "ArrowAggregatePython"],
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
