import pytest

from serac.answers import Answer
from serac_bench import datasets
from serac_bench.errors import BenchError
from serac_bench.protocol import Failure, Success
from serac_bench.suite import Suite


def test_only_a_whole_data_set_is_reused(tmp_path, monkeypatch):
    outcomes = [Failure("disk full"), Success(1.0, 0, Answer([], [], None), "")]
    monkeypatch.setattr(datasets, "runner_command", lambda *_: [])
    monkeypatch.setattr(datasets, "run_statements", lambda *_: [outcomes.pop(0)])
    suite = Suite("tiny", "Tiny", {}, lambda _: {"t": "SELECT 1"})

    with pytest.raises(BenchError, match="disk full"):
        datasets.prepare_warehouse(suite, tmp_path)
    leftover = tmp_path / "tiny/leftover"
    leftover.touch()
    datasets.prepare_warehouse(suite, tmp_path)
    assert not outcomes
    assert not leftover.exists()

    leftover.touch()
    datasets.prepare_warehouse(suite, tmp_path)
    assert leftover.exists()
