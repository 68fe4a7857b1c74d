"""Finds the jar that fits a version of Spark."""

import re
from pathlib import Path

from serac.errors import SeracError

_FOLDER = Path(__file__).with_name("jars")
# A jar's name has Scala's version only where that is not Spark's usual one.
_USUAL_SCALA = {"3.5": "2.12"}


def minor_version(version: str) -> str:
    """`3.5` for `3.5.8-vendor-1`."""
    return ".".join(version.split(".")[:2])


def jar_path(spark_version: str, scala_version: str | None = None) -> Path:
    """The bundled jar for a version of Spark, such as `pyspark.__version__`, and of Scala."""
    jars = {jar.stem.removeprefix("serac-spark-"): jar for jar in sorted(_FOLDER.glob("*.jar"))}
    line = minor_version(spark_version)
    if scala_version and minor_version(scala_version) != _USUAL_SCALA.get(line, "2.13"):
        line += f"_{minor_version(scala_version)}"
    if line not in jars:
        raise SeracError(f"it runs on Spark {', '.join(jars)}, and this is {line}")
    return jars[line]


def installed_jar() -> Path:
    """The jar for the Spark that PySpark would start, which `SPARK_HOME` may name."""
    import pyspark
    from pyspark.find_spark_home import _find_spark_home

    home = _find_spark_home()  # type: ignore[no-untyped-call]
    cores = Path(home, "jars").glob("spark-core_*.jar")
    scala = next((re.split("[_-]", core.name)[2] for core in cores), None)
    return jar_path(pyspark.__version__, scala)
