"""Checks that a file's statements only read, and has them compared."""

from collections.abc import Sequence
from pathlib import Path

from pyspark.errors import ParseException, PySparkException
from pyspark.sql import SparkSession

from serac.errors import SeracError
from serac.launch import first_line
from serac.verify.comparison import Comparison, start_with_serac
from serac.verify.statements import Statement, split

# What Spark parses USE, SET and CREATE TEMPORARY VIEW into. They change the session alone.
_PREPARATIONS = {
    "SetCatalogAndNamespace",
    "SetCatalogCommand",
    "SetNamespaceCommand",
    "SetCommand",
    "CreateViewCommand",
}


def run(file: Path, rounds: int, submit_options: Sequence[str]) -> bool:
    """Returns whether all answers agreed."""
    try:
        statements = list(split(file.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise SeracError(f"{file} is not UTF-8: {error}") from error
    with start_with_serac(submit_options) as spark:
        count = sum(_is_query(spark, file, statement) for statement in statements)
        if count == 0:
            raise SeracError(f"{file} has no query")
        comparison = Comparison(spark, rounds, count)
        for statement in statements:
            # Asked again, because a SET can change what a statement's variables expand to.
            if _is_query(spark, file, statement):
                comparison.compare(f"line {statement.line}", statement.text)
            else:
                _prepare(spark, file, statement)
        return comparison.conclude()


def _is_query(spark: SparkSession, file: Path, statement: Statement) -> bool:
    """Raises an error for a statement that could write."""
    parser = spark._jsparkSession.sessionState().sqlParser()
    try:
        if parser.parsePlan(statement.text).nodeName() in _PREPARATIONS:
            return False
    except PySparkException as error:
        raise SeracError(f"{file}:{statement.line}: {first_line(error)}") from error
    try:
        parser.parseQuery(statement.text)
    except ParseException as error:
        raise SeracError(
            f"{file}:{statement.line}: refused, because it is not a query and so could write"
        ) from error
    return True


def _prepare(spark: SparkSession, file: Path, statement: Statement) -> None:
    try:
        spark.sql(statement.text)
    except PySparkException as error:
        raise SeracError(f"{file}:{statement.line}: {first_line(error)}") from error
