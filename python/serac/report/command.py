"""Has Spark decode an event log, and writes the summary and the page."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from serac.errors import SeracError
from serac.launch import first_line, start
from serac.report import page, terminal
from serac.report.events import read_application
from serac.report.findings import analyze

# The session only lends its file systems and codecs.
_IDLE = (
    "--master",
    "local[1]",
    "-c",
    "spark.ui.enabled=false",
    "-c",
    "spark.eventLog.enabled=false",
)


def run(log: str, output: Path, submit_options: Sequence[str]) -> None:
    """Reads a log from any file system that Spark can."""
    with start(SparkSession.builder, [*_IDLE, *submit_options]) as spark:
        try:
            findings = analyze(read_application(_lines(spark, log), log))
        except (PySparkException, Py4JJavaError) as error:
            raise SeracError(f"cannot read {log}: {first_line(error)}") from error
    output.write_text(page.render(findings), encoding="utf-8", errors="replace")
    print(terminal.render(findings))
    print(f"\nThe plans are in {output}")


def _lines(spark: SparkSession, log: str) -> Iterator[str]:
    jvm: Any = spark._jvm
    path = jvm.org.apache.hadoop.fs.Path(log)
    files = path.getFileSystem(spark._jsc.hadoopConfiguration())
    readers = jvm.org.apache.spark.deploy.history.EventLogFileReader
    found = readers.apply(files, files.getFileStatus(path))
    if found.isEmpty():
        raise SeracError(f"{log} is not an event log; name one application's file or folder")
    parts = found.get().listEventLogFiles().iterator()
    while parts.hasNext():
        stream = readers.openEventLog(parts.next().getPath(), files)
        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder, "events")
            try:
                jvm.org.apache.commons.io.FileUtils.copyToFile(stream, jvm.java.io.File(str(plain)))
            except Py4JJavaError:
                # A running application's log ends in the middle of a block.
                if found.get().completed() or parts.hasNext():
                    raise
            finally:
                stream.close()
            with plain.open(encoding="utf-8", errors="replace") as lines:
                yield from lines
