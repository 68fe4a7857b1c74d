"""The runner process for DuckDB. Arguments: a warehouse, and a JSON file of statements."""

import json
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from serac.answers import Answer
from serac_bench import engines, layout, protocol


def _connect(warehouse: Path, scratch: str) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "threads": engines.CORES,
            "memory_limit": f"{engines.MEMORY_GIB}GiB",
            "temp_directory": scratch,
            # No engine may keep data from one query to the next.
            "enable_external_file_cache": False,
        }
    )
    connection.execute("SET enable_progress_bar = false")
    # Each table is written once, so every file in its folder is live.
    for table in (warehouse / layout.NAMESPACE).iterdir():
        files = sorted(map(str, table.glob("data/**/*.parquet")))
        if files:
            connection.read_parquet(files).create_view(table.name)
    for folder in warehouse.glob("files/*"):
        _create_view(connection, folder)
    return connection


def _create_view(connection: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """As PlainFiles.java does. The schema is given, so that no query pays for inferring it."""
    table, format_name, view = folder.name.split(".")
    files = str(folder / f"*.{format_name}")
    source = connection.table(table)
    columns = {name: str(kind) for name, kind in zip(source.columns, source.types, strict=True)}
    if format_name == "csv":
        rows = connection.read_csv(
            files, columns=columns, header=True, escapechar="\\", auto_detect=False
        )
    elif format_name == "json":
        rows = connection.read_json(files, columns=columns, format="newline_delimited")
    else:
        rows = connection.read_parquet(files)
    rows.create_view(view)


def _run(connection: duckdb.DuckDBPyConnection, statement: str) -> protocol.Outcome:
    try:
        start = time.perf_counter()
        rows = connection.execute(statement).fetchall()
        seconds = time.perf_counter() - start
        types = [str(column[1]) for column in connection.description]
        plan = connection.sql(statement).explain()
    except duckdb.Error as error:
        return protocol.Failure(str(error))
    text = [[None if value is None else str(value) for value in row] for row in rows]
    return protocol.Success(seconds, None, Answer(types, text, None), plan)


def main(warehouse: Path, statements: Path) -> None:
    """Runs the statements, and reports as `protocol` describes."""
    with tempfile.TemporaryDirectory() as scratch, _connect(warehouse, scratch) as connection:
        print(protocol.READY, flush=True)
        for statement in json.loads(statements.read_text()):
            print(protocol.encode(_run(connection, statement)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
