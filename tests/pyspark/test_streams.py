"""A stream from a source that Spark reads is native around its state, on either Spark."""

from pyspark.sql import functions


def test_windows_reach_foreach_batch(spark, configure, tmp_path):
    source = tmp_path / "source"
    for first in (100, 0, 200):
        events = spark.range(first, first + 100, 1, 1).selectExpr("id", "id % 3 k")
        events.write.mode("append").orc(str(source))

    def run(enabled):
        configure({"spark.serac.enabled": enabled})
        results, plans = [], []

        def take(batch, _):
            totals = batch.groupBy("k").sum("total")
            results.append(sorted(totals.collect()))
            plans.append(totals._jdf.queryExecution().executedPlan().toString())

        query = (
            spark.readStream.schema("id long, k long")
            .option("maxFilesPerTrigger", 1)
            .orc(str(source))
            .selectExpr("*", "timestamp_seconds(id) ts")
            .withWatermark("ts", "10 seconds")
            .groupBy(functions.window("ts", "30 seconds"), "k")
            .agg(functions.sum("id").alias("total"))
            .writeStream.foreachBatch(take)
            .option("checkpointLocation", str(tmp_path / str(enabled)))
            .trigger(availableNow=True)
            .start()
        )
        query.awaitTermination()
        progress = [(batch["numInputRows"], batch["eventTime"]) for batch in query.recentProgress]
        return results, progress, plans[-1] + query._jsq.explainInternal(False)

    expected, actual = run(False), run(True)
    assert any(expected[0])
    assert actual[:2] == expected[:2]
    native = ["BatchInput", "EventTimeWatermark", "HashAggregate", "Exchange"]
    assert [name for name in native if f"Serac{name}" not in actual[2]] == [], actual[2]
