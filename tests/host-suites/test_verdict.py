import pytest

from host_suites import lists
from host_suites.lists import Suite
from host_suites.results import Outcome, SuiteResult
from host_suites.verdict import judge

PASSED = Outcome("fine", "passed", native=True)


def failed(message, status="failed"):
    return Outcome("test", status, trace=f"{message}\n\tat Somewhere")


def problems(*tests, stock=(), known=(), native=1):
    result = SuiteResult([PASSED, *tests], list(stock))
    return judge(Suite("spark", "Suite", native, ""), result, set(known), True).problems


def test_only_a_known_failure_is_allowed():
    assert problems(failed("no Sort")) == ["failed: test: no Sort"]
    assert problems(failed("no Sort"), known=["test"]) == []


def test_a_wrong_answer_or_a_crash_is_never_known():
    assert problems(failed("Error:\nResults do not match for query"), known=["test"])
    assert problems(failed("status 134", "crashed"), known=["test"])


def test_stock_excuses_only_the_same_failure():
    ours = failed("no file /tmp/spark-3f9a-17")
    assert problems(ours, stock=[failed("no file /tmp/spark-c401-8")]) == []
    assert problems(ours, stock=[failed("no view")])
    assert problems(ours, stock=[Outcome("test", "passed")])


def test_the_native_count_may_rise_but_not_fall():
    assert problems(native=0) == []
    assert problems(Outcome("test", "passed"), native=2) == ["1 tests ran natively, and 2 used to"]


def test_a_known_failure_needs_an_allowed_reason(tmp_path):
    (tmp_path / "known.tsv").write_text("reason\tsuite\ttest\nwrong answer\tSuite\ttest\n")
    with pytest.raises(lists.ListError, match="wrong answer"):
        lists.read_known(tmp_path / "known.tsv")


def test_known_failures_name_listed_suites():
    names = {suite.name for suite in lists.read_suites()}
    assert {failure.suite for failure in lists.read_known()} <= names
