from serac.answers import Answer
from serac_bench import session, writes
from serac_bench.engines import parse_engines
from serac_bench.protocol import Failure, Success
from serac_bench.session import Session
from serac_bench.warehouse import Warehouse

STOCK, SERAC = parse_engines("stock,serac")
SUITE = writes.suite(1)
MERGE = SUITE.queries["merge-mor"]


def measure(tmp_path, monkeypatch, *tables):
    """Runs two rounds of a merge on stock, then Serac. Each leaves a (checksum, size, error)."""
    ran = []
    waiting = list(tables)

    def run_statements(_command, statements, _log):
        checksum, size, error = waiting.pop(0)
        for statement in statements:
            ran.append(statement)
            value = checksum if "xxhash64" in statement else size
            seconds = 2.0 if statement == MERGE else 50.0
            success = Success(seconds, 0, Answer(["STRING"], [[value]], None), "")
            yield Failure(error) if error and statement.startswith("RESTORE") else success

    monkeypatch.setattr(session, "runner_command", lambda *_, **__: [])
    monkeypatch.setattr(session, "run_statements", run_statements)
    run = Session(Warehouse(tmp_path, {}), {"merge-mor": MERGE}, 2, tmp_path, False, SUITE.writes)
    return [run.measure(engine).queries["merge-mor"] for engine in (STOCK, SERAC)], ran


def test_only_the_write_is_timed_and_accelerated(tmp_path, monkeypatch):
    (stock, serac), ran = measure(tmp_path, monkeypatch, ("7", "100", None), ("7", "103", None))
    assert (stock.seconds, stock.written_bytes) == ([2.0, 2.0], 100)
    assert (serac.problem, serac.written_bytes) == (None, 103)

    is_on = True
    accelerated = []
    for statement in ran:
        if "spark.serac.enabled" in statement:
            is_on = statement.startswith("RESET")
        elif is_on and "spark.comet.enabled" not in statement:
            accelerated.append(statement)
    assert accelerated == [MERGE] * 4
    changes = [statement for statement in ran if statement.startswith(("RESTORE", "MERGE"))]
    assert changes == ["RESTORE lineitem whole", MERGE] * 4


def test_a_write_that_leaves_other_rows_fails(tmp_path, monkeypatch):
    (_, serac), _ = measure(tmp_path, monkeypatch, ("7", "100", None), ("8", "100", None))
    assert "differs from stock" in serac.problem


def test_a_round_needs_its_preparations_and_a_file(tmp_path, monkeypatch):
    results, _ = measure(tmp_path, monkeypatch, ("7", None, None), ("7", "100", "no such tag"))
    assert [result.problem for result in results] == ["the statement wrote no file", "no such tag"]
