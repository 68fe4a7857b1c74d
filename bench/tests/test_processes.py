import sys

from serac_bench.processes import run_statements

RUNNER = """
import json, sys
print("@ready")
for statement in json.load(open(sys.argv[1])):
    if statement == "die":
        sys.exit(3)
    print("noise")
    print("@run", json.dumps({"error": statement}))
"""


def test_statements_after_a_crash_still_run(tmp_path):
    log = tmp_path / "log"
    outcomes = run_statements([sys.executable, "-c", RUNNER], ["a", "die", "b"], log)
    first, crash, last = (outcome.error for outcome in outcomes)
    assert (first, last) == ("a", "b")
    assert "status 3" in crash
    assert log.read_text() == "noise\nnoise\n"


def test_an_engine_that_does_not_start_is_tried_once(tmp_path):
    log = tmp_path / "log"
    outcomes = list(run_statements([sys.executable, "-c", "exit('no')"], ["a", "b"], log))
    assert ["did not start" in outcome.error for outcome in outcomes] == [True, True]
    assert log.read_text() == "no\n"
