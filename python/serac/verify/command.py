"""Has the statements of a file compared, or a script."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import ParseException, PySparkException
from pyspark.sql import SparkSession

from serac.errors import SeracError
from serac.launch import first_line
from serac.verify import script
from serac.verify.comparison import Comparison, open_scratch, start_with_serac
from serac.verify.options import Options
from serac.verify.scratch import check_statement
from serac.verify.statements import Statement, split

# What Spark parses USE, SET and CREATE TEMPORARY VIEW into. They change the session alone.
_PREPARATIONS = {
    "SetCatalogAndNamespace",
    "SetCatalogCommand",
    "SetNamespaceCommand",
    "SetCommand",
    "CreateViewCommand",
}
# No engine takes part in these, and no layer holds what they make.
_ONCE = {"CreateNamespace"}


class _Kind(Enum):
    PREPARATION = auto()
    QUERY = auto()
    WRITE = auto()


def run(file: Path, options: Options) -> bool:
    """Returns whether all answers agreed."""
    if file.suffix == ".py":
        return script.compare(file, options)
    try:
        statements = list(split(file.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise SeracError(f"{file} is not UTF-8: {error}") from error
    with (
        start_with_serac(options.submit_options) as spark,
        open_scratch(spark, options.scratch) as scratch,
    ):
        kinds = [_kind(spark, file, statement) for statement in statements]
        count = len(kinds) - kinds.count(_Kind.PREPARATION)
        if count == 0:
            raise SeracError(f"{file} has no query and no write")
        comparison = Comparison(spark, options.rounds, count)
        for statement in statements:
            # Asked again, because a SET can change what a statement's variables expand to.
            kind, name = _kind(spark, file, statement), f"line {statement.line}"
            if _Kind.WRITE in kinds:
                scratch.copy_catalogs(spark)
            with _at(file, statement):
                check_statement(spark, statement.text)
                if kind is _Kind.QUERY:
                    comparison.compare(name, statement.text)
                elif kind is _Kind.WRITE:
                    comparison.compare_write(name, statement.text, scratch, options.ignored)
                else:
                    spark.sql(statement.text)
        return comparison.conclude()


def _kind(spark: SparkSession, file: Path, statement: Statement) -> _Kind:
    parser = spark._jsparkSession.sessionState().sqlParser()
    with _at(file, statement):
        if parser.parsePlan(statement.text).nodeName() in _PREPARATIONS | _ONCE:
            return _Kind.PREPARATION
    try:
        parser.parseQuery(statement.text)
    except ParseException:
        return _Kind.WRITE
    return _Kind.QUERY


@contextmanager
def _at(file: Path, statement: Statement) -> Iterator[None]:
    try:
        yield
    except (SeracError, PySparkException, Py4JJavaError) as error:
        raise SeracError(f"{file}:{statement.line}: {first_line(error)}") from error
