"""Finds the jar that fits a version of Spark."""

from pathlib import Path

from serac.errors import SeracError

_FOLDER = Path(__file__).with_name("jars")


def minor_version(version: str) -> str:
    """`3.5` for `3.5.8-vendor-1`."""
    return ".".join(version.split(".")[:2])


def jar_path(spark_version: str) -> Path:
    """The bundled jar for a version of Spark, such as `pyspark.__version__`."""
    jars = {jar.stem.removeprefix("serac-spark-"): jar for jar in sorted(_FOLDER.glob("*.jar"))}
    if minor_version(spark_version) not in jars:
        raise SeracError(f"it runs on Spark {' and '.join(jars)}, and this is {spark_version}")
    return jars[minor_version(spark_version)]
