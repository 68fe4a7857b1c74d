"""`serac demo`: TPC-H on Iceberg tables in a temporary folder, on stock Spark and on Serac."""

import subprocess
import sysconfig
import tempfile
import urllib.request
import zipfile
from collections.abc import Sequence
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

from serac.errors import SeracError
from serac.jars import minor_version
from serac.verify.comparison import Comparison, start_with_serac

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"

_ICEBERG = "1.12.0"
_SCALA = {"3.5": "2.12", "4.0": "2.13", "4.1": "2.13"}
_SETTINGS = {
    "spark.driver.memory": "3g",
    "spark.ui.enabled": "false",
    "spark.serac.strict": "true",
    "spark.sql.defaultCatalog": "demo",
    "spark.sql.catalog.demo": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.demo.type": "hadoop",
}


def run(scale: float, rounds: int, repository: str, submit_options: Sequence[str]) -> bool:
    """Returns whether all answers agreed."""
    spark_line = minor_version(pyspark.__version__)
    if spark_line not in _SCALA:
        raise SeracError(f"the demo needs PySpark {' or '.join(_SCALA)}, not {spark_line}")
    runtime = f"iceberg-spark-runtime-{spark_line}_{_SCALA[spark_line]}"
    iceberg = _fetch(repository, f"iceberg/{runtime}/{_ICEBERG}/{runtime}-{_ICEBERG}.jar")
    queries = _fetch(repository, "spark/spark-sql_2.13/4.1.4/spark-sql_2.13-4.1.4-tests.jar")
    with tempfile.TemporaryDirectory(prefix="serac-demo-") as folder:
        settings = _SETTINGS | {
            "spark.jars": iceberg.as_uri(),
            "spark.sql.catalog.demo.warehouse": f"{folder}/tables",
            "spark.sql.warehouse.dir": f"{folder}/unused",
        }
        options = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]
        with (
            start_with_serac([*options, *submit_options]) as spark,
            zipfile.ZipFile(queries) as jar,
        ):
            _write_tables(spark, scale, Path(folder, "rows"))
            comparison = Comparison(spark, rounds, count=22)
            for number in range(1, 23):
                comparison.compare(f"q{number}", jar.read(f"tpch/q{number}.sql").decode())
            return comparison.conclude()


def _fetch(repository: str, artifact: str) -> Path:
    """Downloads one of Apache's jars, once."""
    path = Path.home() / ".cache/serac" / Path(artifact).name
    if not path.exists():
        url = f"{repository}/org/apache/{artifact}"
        print(f"Fetching {url}", flush=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            urllib.request.urlretrieve(url, path.with_suffix(".part"))
        except OSError as error:
            raise SeracError(f"cannot fetch {url}: {error}") from error
        path.with_suffix(".part").replace(path)
    return path


def _write_tables(spark: SparkSession, scale: float, rows: Path) -> None:
    print(f"Writing TPC-H's tables at scale factor {scale:g}", flush=True)
    generator = Path(sysconfig.get_path("scripts"), "tpchgen-cli")
    options = ["parquet", "--scale-factor", str(scale), "--output-dir", str(rows)]
    if subprocess.run([generator, *options]).returncode != 0:
        raise SeracError(f"{generator} failed")
    # Stock writes them, so that both engines read what a user's tables look like.
    spark.conf.set("spark.serac.enabled", "false")
    for file in sorted(rows.glob("*.parquet")):
        spark.read.parquet(str(file)).writeTo(f"tpch.{file.stem}").create()
    spark.sql("USE tpch")
