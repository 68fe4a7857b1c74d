"""Adds Serac to the sessions that a builder makes."""

# PySpark is imported late, because Serac's other modules are of use without it.
from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from serac.errors import SeracError
from serac.jars import installed_jar

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

PLUGIN = "io.serac.spark.SeracPlugin"
EXTENSIONS = "io.serac.spark.SeracExtensions"


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Makes the builder's `getOrCreate` start Spark with Serac, and returns the builder.

    The jar and the plugin join the user's own, whether those come from the builder, before or after
    this call, from `spark-submit` or from `spark-defaults.conf`. Where Serac cannot be added, there
    is a warning and the session is stock.
    """
    create = builder.getOrCreate

    def create_with_serac() -> SparkSession:
        try:
            add_to(builder)
        except SeracError as reason:
            warnings.warn(f"Serac is off: {reason}", stacklevel=2)
        return create()

    builder.getOrCreate = create_with_serac  # type: ignore[method-assign]
    return builder


def add_to(builder: SparkSession.Builder) -> None:
    """Adds the jar and the plugin now, or raises an error that says why not."""
    options = builder._options
    remote = options.get("spark.remote", os.environ.get("SPARK_REMOTE"))
    if remote and remote.startswith("sc://"):
        return  # The server has the plugin or has not.
    jar = installed_jar()
    if remote or options.get("spark.api.mode") == "connect":
        # PySpark starts a server, and replaces spark.plugins to do so.
        _append(builder, options, {"spark.jars": jar.as_uri(), "spark.sql.extensions": EXTENSIONS})
    else:
        _add_to_driver(builder, jar)


def _add_to_driver(builder: SparkSession.Builder, jar: Path) -> None:
    from pyspark import SparkConf, SparkContext

    from serac import arrow

    arrow.install()
    if running := SparkContext._active_spark_context:
        if PLUGIN not in running.getConf().get("spark.plugins", ""):
            raise SeracError("Spark is already running without it")
        return
    # Only the JVM knows the settings of spark-submit and spark-defaults.conf.
    chosen = list(builder._options.items())
    SparkContext._ensure_initialized(conf=SparkConf().setAll(chosen))
    jvm: Any = SparkContext._jvm
    # On a JVM that runs already, spark.jars reaches only the executors.
    jvm.Thread.currentThread().getContextClassLoader().addURL(jvm.java.net.URL(jar.as_uri()))
    # The JVM's list of jars has those of the builder if it started just now, and its packages too.
    launched = dict(SparkConf().getAll())
    jars = f"{launched.get('spark.jars', '')},{jar.as_uri()}"
    _append(builder, launched | dict(chosen), {"spark.jars": jars, "spark.plugins": PLUGIN})


def _append(builder: SparkSession.Builder, given: dict[str, Any], added: dict[str, str]) -> None:
    for key, value in added.items():
        items = (item.strip() for item in f"{given.get(key, '')},{value}".split(","))
        builder.config(key, ",".join(dict.fromkeys(filter(None, items))))
