from serac.answers import Answer
from serac_bench.engines import parse_engines
from serac_bench.protocol import Success
from serac_bench.session import Session

STOCK, COMET, SERAC = parse_engines("stock,comet,serac")


def run(value, plan=""):
    return Success(1.0, 0, Answer(["INT"], [[value]], None), plan)


def test_answers_are_checked_against_the_first_engine(tmp_path):
    session = Session(tmp_path, {}, 3, tmp_path, print_plans=False)
    assert session.check(STOCK, "q", run("1")) == run("1")
    assert "differs from stock" in session.check(SERAC, "q", run("2")).error
    assert session.check(SERAC, "q", run("1")) == run("1")


def test_comet_must_scan_natively(tmp_path):
    session = Session(tmp_path, {}, 3, tmp_path, print_plans=False)
    assert "CometIcebergNativeScan" in session.check(COMET, "q", run("1", "BatchScan")).error
    assert isinstance(session.check(COMET, "q", run("1", "CometIcebergNativeScan")), Success)
