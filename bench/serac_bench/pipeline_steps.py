"""The steps of the pipeline, as a PySpark user would write them."""

from collections.abc import Callable

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as f

_PAYLOAD = (
    "device STRUCT<os: STRING, version: INT, mobile: BOOLEAN>, query STRING, score DOUBLE, "
    "items ARRAY<STRUCT<sku: STRING, quantity: INT, price: DECIMAL(9, 2)>>"
)
_KINDS = ["view", "click", "search", "cart", "purchase", "refund"]


def _save(rows: DataFrame, table: str) -> None:
    rows.writeTo(table).using("iceberg").create()


def _ingest(spark: SparkSession) -> None:
    _save(spark.table("raw_json").withColumn("day", f.to_date("at")), "bronze")


def _flatten(spark: SparkSession) -> None:
    parsed = spark.table("bronze").withColumn("body", f.from_json("payload", _PAYLOAD))
    flat = parsed.where(f.col("user_id").isNotNull()).select(
        *("id", "user_id", "at", "day", "kind", "amount", "body.device.*", "body.query"),
        f.upper(f.trim("country")).alias("country"),
        f.parse_url("url", f.lit("PATH")).alias("page"),
        f.parse_url("url", f.lit("QUERY"), f.lit("utm_source")).alias("source"),
        f.str_to_map("cookies", f.lit(";"), f.lit("="))["plan"].alias("plan"),
        f.sha2(f.col("user_id").cast("string"), 256).alias("pseudonym"),
        f.col("body.items").alias("items"),
    )
    _save(flat, "flat")


def _deduplicate(spark: SparkSession) -> None:
    place = f.row_number().over(Window.partitionBy("id").orderBy(f.desc("at")))
    _save(spark.table("flat").withColumn("place", place).where("place = 1").drop("place"), "silver")


def _merge(spark: SparkSession) -> None:
    """Closes the profile of each user whose plan has changed, and opens another."""
    latest = (
        spark.table("silver")
        .groupBy("user_id")
        .agg(f.max_by("plan", f.struct("at", "id")).alias("plan"), f.max("at").alias("since"))
    )
    current = spark.table("profiles").where(f.col("valid_to").isNull())
    changed = latest.join(current, ["user_id", "plan"], "left_anti")
    changes = changed.withColumn("closes", f.explode(f.array("user_id", f.lit(None))))
    opened = {"user_id": "s.user_id", "plan": "s.plan", "valid_from": "s.since", "valid_to": "NULL"}
    (
        changes.alias("s")
        .mergeInto("profiles", f.expr("profiles.user_id = s.closes AND valid_to IS NULL"))
        .whenMatched()
        .update({"valid_to": f.col("s.since")})
        .whenNotMatched(f.col("s.closes").isNull())
        .insert({name: f.expr(value) for name, value in opened.items()})
        .merge()
    )


def _sessions(spark: SparkSession) -> None:
    value = f.aggregate("items", f.lit(0.0), lambda total, item: total + item.quantity * item.price)
    sessions = (
        spark.table("silver")
        .groupBy("user_id", f.session_window("at", "30 minutes").alias("session"))
        .agg(
            f.count("*").alias("events"),
            f.sum("amount").alias("revenue"),
            f.max(value).alias("largest_basket"),
            f.sort_array(f.collect_set("kind")).alias("kinds"),
        )
    )
    _save(sessions.select("session.*", "*").drop("session"), "sessions")


def _pivot(spark: SparkSession) -> None:
    weekly = spark.table("silver").groupBy("user_id", f.weekofyear("day").alias("week"))
    _save(weekly.pivot("kind", list(_KINDS)).count().fillna(0), "activity")


def _gold(spark: SparkSession) -> None:
    current = spark.table("profiles").where(f.col("valid_to").isNull())
    daily = (
        spark.table("sessions")
        .join(current, "user_id")
        .groupBy("user_id", "plan", f.to_date("start").alias("day"))
        .agg(
            f.count("*").alias("sessions"),
            f.sum(f.unix_timestamp("end") - f.unix_timestamp("start")).alias("seconds"),
            f.sum("revenue").alias("revenue"),
        )
    )
    _save(daily.withColumn("key", f.expr("uuid()")), "gold")


def _reports(spark: SparkSession) -> None:
    """Several reports of one cached join, which is dropped within the step."""
    sold = (
        spark.table("silver")
        .select("user_id", "country", "source", "os", f.inline("items"))
        .join(spark.table("users").select("user_id", "plan"), "user_id")
        .cache()
    )
    first, *others = (
        sold.groupBy(f.lit(name).alias("report"), f.col(name).alias("value")).agg(
            f.sum(f.col("quantity") * f.col("price")).alias("revenue")
        )
        for name in ("country", "source", "os", "plan", "sku")
    )
    for other in others:
        first = first.union(other)
    _save(first, "reports")
    sold.unpersist(blocking=True)


def _export(spark: SparkSession) -> None:
    rows = spark.table("silver").drop("pseudonym")
    writer = rows.writeTo("spark_catalog.default.exported").using("parquet")
    writer.partitionedBy(f.col("kind")).create()


STEPS: dict[str, Callable[[SparkSession], None]] = {
    "ingest": _ingest,
    "flatten": _flatten,
    "deduplicate": _deduplicate,
    "merge": _merge,
    "sessions": _sessions,
    "pivot": _pivot,
    "gold": _gold,
    "reports": _reports,
    "export": _export,
}
