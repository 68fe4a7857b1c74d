"""Functions of Arrow and pandas batches get and give the engine's batches, with stock's answers."""

import decimal
import re
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyspark
import pytest
from conftest import TYPES
from pyspark import BarrierTaskContext
from pyspark.sql import functions

BATCH_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"
needs_spark_4_1 = pytest.mark.skipif(pyspark.__version__ < "4.1", reason="needs Spark 4.1")


@pytest.fixture
def compare(spark, configure):
    """Returns the rows of a frame that `build` makes, which must be native from end to end."""

    def rows(build):
        configure({"spark.serac.enabled": False})
        expected = sorted(map(repr, build().collect()))
        configure({"spark.serac.enabled": True, "spark.serac.strict": True})
        frame = build()
        actual = frame.collect()
        assert sorted(map(repr, actual)) == expected
        plan = frame._jdf.queryExecution().executedPlan().toString().split("== Initial Plan")[0]
        assert re.search("Serac(.*In(Arrow|Pandas)|ArrowEvalPython)", plan), plan
        assert plan.count("ColumnarToRow") == 1, plan
        return actual

    return rows


def varied(spark):
    return spark.sql(f"{TYPES} WHERE id % 7 <> 2 AND id < 3000").selectExpr(
        "*",
        "id % 7 k",
        "NULL nothing",
        "make_dt_interval(int(id)) span",
        "CAST(id * 1e22 AS decimal(38, 2)) huge",
        "if(id % 4 = 0, NULL, array(map(nvl(s, ''), array(b, NULL)))) deep",
    )


@pytest.mark.parametrize("large", [False, True])
def test_every_type_goes_and_comes_back(spark, compare, configure, large):
    configure({BATCH_ROWS: 777, "spark.sql.execution.arrow.useLargeVarTypes": large})
    configure({"spark.sql.session.timeZone": "America/Los_Angeles"})

    def sliced(batches):
        for batch in batches:
            yield from (batch.slice(0, 0), batch.slice(0, 13), batch.slice(13))

    schema = varied(spark).schema
    assert len(compare(lambda: varied(spark).mapInArrow(sliced, schema).where("k <> 1"))) > 2000


def test_pandas_sees_stocks_values(spark, compare, configure):
    configure({"spark.sql.session.timeZone": "Asia/Kolkata"})

    def described(frames):
        for frame in frames:
            yield pd.DataFrame({"text": [frame.to_csv() + str(frame.dtypes)]})

    compare(lambda: varied(spark).mapInPandas(described, "text string"))


@pytest.mark.parametrize(("most", "sizes"), [(3000, [3000, 3000, 666]), (0, [6666])])
def test_batches_have_stocks_sizes(spark, compare, configure, most, sizes):
    configure({BATCH_ROWS: most})

    def counted(batches):
        yield pa.record_batch([[[len(batch) for batch in batches]]], names=["sizes"])

    table = spark.table("ice.db.t").where("id % 3 > 0").coalesce(1)
    assert compare(lambda: table.mapInArrow(counted, "sizes array<long>"))[0].sizes == sizes


def test_a_large_result_is_cut_up(spark, compare):
    def inflated(batches):
        for _ in batches:
            texts = [str(i) * 40 if i % 11 else None for i in range(70001)]
            yield pa.record_batch([texts, [[i % 3 == 0] * (i % 4) for i in range(70001)]], "ab")

    table = spark.table("ice.db.t").where("id = 5")
    schema = "a string, b array<boolean>"
    compare(lambda: table.mapInArrow(inflated, schema).selectExpr("sum(hash(a, b))"))


def test_an_empty_partition_calls_the_function(spark, compare):
    def one(batches):
        yield pa.record_batch([[sum(len(batch) for batch in batches)]], names=["n"])

    table = spark.table("ice.db.t").repartition(5, functions.expr("k % 2"))
    assert len(compare(lambda: table.mapInArrow(one, "n long"))) == 5


def test_barrier_tasks_meet(spark, compare, configure):
    def met(frames):
        rows = sum(len(frame) for frame in frames)
        yield pd.DataFrame({"n": [sum(map(int, BarrierTaskContext.get().allGather(str(rows))))]})

    table = spark.table("ice.db.t").repartition(2)
    assert compare(lambda: table.mapInPandas(met, "n long", barrier=True)) == [(10000,)] * 2
    # A third task would find no free core.
    configure({"spark.sql.adaptive.coalescePartitions.enabled": False})
    groups = spark.table("ice.db.t").groupBy("k").count()
    assert compare(lambda: groups.mapInPandas(met, "n long", barrier=True)) == [(7,)] * 2


@needs_spark_4_1
@pytest.mark.parametrize("keys", [["k"], [], ["id % 2", "array(k % 2, NULL)", "b"]])
def test_groups_are_stocks(spark, compare, configure, keys):
    configure({BATCH_ROWS: 200, "spark.sql.session.timeZone": "UTC"})

    def grouped():
        return varied(spark).groupBy(*map(functions.expr, keys))

    def summary(key, frame):
        return pd.DataFrame({"text": [f"{key} {frame.sort_values('id').to_csv(index=False)}"]})

    compare(lambda: grouped().applyInPandas(summary, "text string"))
    compare(lambda: grouped().applyInArrow(lambda table: table, varied(spark).schema))


@needs_spark_4_1
def test_equal_doubles_are_one_group(spark, compare):
    key = "CASE k WHEN 0 THEN 0d WHEN 1 THEN -0d WHEN 2 THEN double('NaN') WHEN 3 THEN 1d END"
    groups = spark.table("ice.db.t").groupBy(functions.expr(key))
    sizes = compare(
        lambda: groups.applyInArrow(lambda rows: pa.table({"n": [len(rows)]}), "n long")
    )
    assert len(sizes) == 4


def test_kept_columns_rejoin_results_of_any_size(spark, compare, configure):
    configure({BATCH_ROWS: 500})

    @functions.pandas_udf("struct<n: long, parts: array<string>>")
    def late(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        ids = [value for batch in batches for value in batch]
        for start in range(0, len(ids), 333):
            some = ids[start : start + 333]
            yield pd.DataFrame({"n": some, "parts": [list(str(value)) for value in some]})

    rows = compare(lambda: varied(spark).withColumn("late", late("id")))
    assert all(row.late.n == row.id for row in rows)
    compare(lambda: varied(spark).select(late("id").alias("late")).groupBy("late.parts").count())


def test_kept_columns_spill_while_a_function_reads_ahead(spark, compare):
    @functions.pandas_udf("long")
    def last(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield from list(batches)

    # 600 MB of different texts, which is more than the executor has for tasks.
    wide = spark.table("ice.db.t").coalesce(1).selectExpr("id", "repeat(md5(string(id)), 1900) t")
    compare(lambda: wide.select(last("id").alias("n"), "t").selectExpr("sum(n * crc32(t))"))


@needs_spark_4_1
def test_every_kind_of_scalar_function(spark, compare):
    arrow = functions.arrow_udf(lambda lists: pa.compute.list_value_length(lists), "int")
    optimized = functions.udf(lambda a, b: f"{a} {b}", "string", useArrow=True)
    constant = functions.udf(lambda: 7, "int", useArrow=True)
    variant = functions.udf(
        lambda n: pyspark.sql.VariantVal.parseJson(f"[{n}]"), "variant", useArrow=True
    )
    compare(
        lambda: varied(spark).select(
            "wide",
            arrow("deep"),
            optimized(b=functions.col("record"), a=functions.col("at")),
            optimized(variant("id"), "k"),
        )
    )
    compare(lambda: spark.table("ice.db.t").select(constant()))


def outcome(frame):
    try:
        return frame.collect()
    except Exception as error:
        return re.findall(r"\[[A-Z_.]+\]|\w+(?:Error|Exception)\b", str(error))[:3]


@pytest.mark.parametrize(
    ("column", "declared"),
    [
        (pa.array([1, None], pa.int32()), "a long"),
        (pa.array([1, None], pa.date32()), "a int"),
        (pa.array([1, None]), "a long not null"),
        (pa.array([1, None]), "a long, b long"),
        (pa.array([decimal.Decimal("1.25")]), "a decimal(5, 1)"),
        (pa.array(["x", None], pa.large_string()), "a string"),
        (pa.array([[1], None], pa.large_list(pa.int64())), "a array<long>"),
        (None, "a long"),
    ],
)
def test_unusual_results_end_as_on_stock(spark, configure, column, declared):
    def returning(batches):
        for _ in batches:
            yield pa.record_batch([column], names=["a"])

    outcomes = []
    for enabled in (False, True):
        configure({"spark.serac.enabled": enabled})
        frame = spark.table("ice.db.t").where("id = 1").mapInArrow(returning, declared)
        outcomes.append(outcome(frame))
    assert outcomes[0]
    assert outcomes[1] == outcomes[0]
    assert "SeracScan" in frame._jdf.queryExecution().executedPlan().toString()


def test_the_inputs_error_is_stocks(spark, configure):
    configure({"spark.sql.ansi.enabled": True})
    frame = spark.sql("SELECT int(s) n FROM ice.db.t").mapInArrow(lambda batches: batches, "n int")
    with pytest.raises(Exception, match="CAST_INVALID_INPUT"):
        frame.collect()


def test_pythons_metrics_are_kept(spark):
    frame = spark.table("ice.db.t").mapInArrow(lambda batches: batches, "id long, k long, s string")
    frame.collect()
    node = frame._jdf.queryExecution().executedPlan()
    while "MapInArrow" not in node.nodeName():
        node = node.children().head()
    assert node.nodeName().startswith("Serac")
    assert node.metrics().apply("pythonNumRowsReceived").value() == 10000
    assert node.metrics().apply("pythonDataSent").value() > 160000
