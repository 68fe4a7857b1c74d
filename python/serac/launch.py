"""Starts Spark for the command line's tools, and words its errors."""

import os
import shlex
from collections.abc import Sequence

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import SparkSession

from serac.errors import SeracError

_QUIET = ("--conf", "spark.ui.showConsoleProgress=false", "--conf", "spark.log.level=ERROR")


def pass_on(submit_options: Sequence[str]) -> None:
    """Has this process start Spark as `spark-submit` would with the options."""
    os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join([*_QUIET, *submit_options, "pyspark-shell"])


def start(builder: SparkSession.Builder, submit_options: Sequence[str]) -> SparkSession:
    """Makes a session with the options."""
    pass_on(submit_options)
    try:
        return builder.getOrCreate()
    except PySparkRuntimeError as error:
        raise SeracError(f"Spark did not start. It needs Java 17 or later. {error}") from error


def first_line(error: Exception) -> str:
    """The gist of an error that Spark raised."""
    text = error.java_exception.toString() if isinstance(error, Py4JJavaError) else str(error)
    return str(text).strip().partition("\n")[0]
