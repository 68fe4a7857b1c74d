"""Compares what two runs wrote."""

from collections.abc import Callable, Collection

from pyspark.sql import DataFrame, SparkSession

from serac.verify.differences import Result
from serac.verify.scratch import Layer, Scratch


def difference(
    expected: Callable[[], DataFrame], actual: Callable[[], DataFrame], ignored: Collection[str]
) -> str | None:
    """Spark may load a table again when it reads it, so each is read before the next is named."""

    def checked(frame: DataFrame) -> DataFrame:
        return frame.drop(*ignored)

    def summary(load: Callable[[], DataFrame]) -> tuple[list[str], object]:
        frame = checked(load())
        return frame.columns, Result(frame).checksum

    wanted, found = summary(expected), summary(actual)
    if wanted[0] != found[0]:
        return f"columns {found[0]}, expected {wanted[0]}"
    if wanted == found:
        return None
    kept = [checked(load()).localCheckpoint() for load in (expected, actual)]
    try:
        return Result(kept[0]).difference(Result(kept[1]))
    finally:
        release(*kept)


def table_differences(
    spark: SparkSession, scratch: Scratch, layers: tuple[Layer, Layer], ignored: Collection[str]
) -> dict[str, str | None]:
    """For each table that either run changed. A branch counts as a table."""

    def loader(layer: Layer, name: str) -> Callable[[], DataFrame]:
        def load() -> DataFrame:
            scratch.use(layer)
            spark.catalog.clearCache()  # which would take one layer's table for another's
            return spark.table(name)

        return load

    found: dict[str, str | None] = {}
    for name in sorted(layers[0].tables() | layers[1].tables()):
        shown = name.replace("`", "")
        wanted, actual = (_branches(spark, scratch, layer, name) for layer in layers)
        found[shown] = None if wanted == actual else f"it has {actual}, expected {wanted}"
        for branch in wanted if wanted == actual else ():
            suffix = "" if branch == "main" else f"branch_{branch}"
            read = f"{name}.`{suffix.replace('`', '``')}`" if suffix else name
            sides = (loader(layers[0], read), loader(layers[1], read))
            found[f"{shown}.{suffix}".rstrip(".")] = difference(*sides, ignored)
    return found


def release(*checkpoints: DataFrame) -> None:
    """Frees what the executors keep for frames that `localCheckpoint` made."""
    for frame in checkpoints:
        frame._jdf.queryExecution().logical().rdd().unpersist(False)


def _branches(spark: SparkSession, scratch: Scratch, layer: Layer, name: str) -> list[str]:
    """None at all if the table does not exist."""
    scratch.use(layer)
    if not layer.tables().get(name) and not spark.catalog.tableExists(name):
        return []
    rows = spark.table(f"{name}.refs").where("type = 'BRANCH'").collect()
    return sorted({"main", *(row["name"] for row in rows)})
