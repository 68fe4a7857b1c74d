import json

import pytest

from serac.errors import SeracError
from serac.report import terminal
from serac.report.events import read_application
from serac.report.findings import analyze


def node(name, details="", metrics=None, *children):
    return {
        "nodeName": name,
        "simpleString": f"{name} {details}",
        "children": children,
        "metrics": [{"name": key, "accumulatorId": n} for key, n in (metrics or {}).items()],
    }


def log(plan, *stages, text="SELECT 1"):
    events = [
        {"Event": "SparkListenerApplicationStart", "App Name": "nightly"},
        {"Event": "x.SparkListenerSQLExecutionStart", "executionId": 3, "description": text}
        | {"time": 1000, "sparkPlanInfo": plan},
        {"Event": "SparkListenerJobStart", "Stage IDs": list(range(len(stages)))}
        | {"Properties": {"spark.sql.execution.id": "3"}},
    ]
    for number, (seconds, totals) in enumerate(stages):
        values = [{"ID": n, "Value": str(total), "Metadata": "sql"} for n, total in totals.items()]
        values.append({"ID": 0, "Name": "internal.metrics.executorRunTime", "Value": seconds * 1e3})
        info = {"Stage ID": number, "Accumulables": values}
        events.append({"Event": "SparkListenerStageCompleted", "Stage Info": info})
    events.append({"Event": "x.SparkListenerSQLExecutionEnd", "executionId": 3, "time": 8000})
    return [json.dumps(event) + "\n" for event in events]


def findings_of(lines):
    return analyze(read_application(lines, "app-1"))


def costs(findings):
    return [(fallback.reason, fallback.seconds) for fallback in findings.fallbacks]


def test_what_native_operators_did_not_use_is_charged_to_the_first_cause():
    scan = node("BatchScan t", "", {"rows": 1})
    total = node("SeracHashAggregate", "", {"native time": 2}, node("Project", "", None, scan))
    shuffle = node("SeracExchange", "", {"shuffle records written": 3, "read": 4}, total)
    plain = node("SeracProject", "[a + 1]", {"native time": 5}, shuffle)
    hosted = node("SeracProject", "[format_number(a, 2)]", {"native time": 6}, plain)
    notes = (
        "\nSerac fallback: SeracProject: the function format_number is not supported"
        "\nSerac fallback: BatchScan t: it reads ORC files"
    )
    plan = node("ExplainNotes", notes, None, hosted)
    findings = findings_of(log(plan, (10, {1: 9, 2: 2 * 10**9, 3: 9}), (4, {5: 10**9, 6: 1})))
    assert costs(findings) == [
        ("BatchScan t: it reads ORC files", 8),
        ("SeracProject: the function format_number is not supported", 3),
    ]
    [query] = findings.queries
    assert (query.seconds, query.task_seconds, query.native_seconds) == (7, 14, 3)
    assert not query.estimated


def test_a_stock_plan_is_judged_by_its_names():
    iceberg = node("BatchScan t", "t (branch=null) [filters=, groupedBy=]", {"rows": 1})
    text = node("Filter", "a > 1", {"rows": 3}, node("Scan avro", "", {"rows": 2}))
    join = node("SortMergeJoin", "", {"rows": 4}, iceberg, text)
    plan = node("Project", "[upper(sentences(a))]", None, join)
    findings = findings_of(log(plan, (10, {1: 1, 2: 1, 3: 1, 4: 1})))
    assert costs(findings) == [
        ("Scan avro: the engine does not read this source", 4),
        ("SeracProject: the function sentences is not supported, so Spark evaluates it", 2),
    ]
    assert "40% could be native" in terminal.render(findings)


def test_a_stock_scan_of_files_could_be_native():
    plan = node("Filter", "a > 1", {"rows": 2}, node("Scan parquet db.t", "", {"rows": 1}))
    assert costs(findings_of(log(plan, (10, {1: 1, 2: 1})))) == []


def test_a_log_may_end_in_the_middle_of_a_line():
    lines = log(node("Range", "", {"rows": 1}), (1, {1: 1}))
    assert "unfinished" in terminal.render(findings_of([*lines[:-1], lines[-1][:20]]))


@pytest.mark.parametrize("bad", ["not json\n", "[1]\n", '{"Event": "SparkListenerJobStart"}\n'])
def test_a_bad_line_is_named(bad):
    with pytest.raises(SeracError, match="app-1: line 2 is not a Spark event"):
        findings_of([log(node("Range"))[0], bad])


def test_a_query_cannot_command_the_terminal():
    lines = log(node("Range", "", {"rows": 1}), (1, {1: 1}), text="SELECT '\x1b[2J\x9b'")
    assert "SELECT ' [2J '" in terminal.render(findings_of(lines))
