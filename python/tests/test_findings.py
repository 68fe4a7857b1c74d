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
        info |= {"Submission Time": 2000, "Completion Time": 7000}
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


def reasons(*nodes):
    """For a stock plan of these nodes from the root down, over a scan of Iceberg."""
    plan = node("BatchScan 7f3a", "[a#1] IcebergStagedScan(table=t)", {"rows": 0})
    for number, (name, details) in enumerate(reversed(nodes), 1):
        plan = node(name, details, {"rows": number}, plan)
    findings = findings_of(log(plan, (10, dict.fromkeys(range(len(nodes) + 1), 1))))
    return sorted(reason for reason, _ in costs(findings))


JOIN = ("BroadcastHashJoin", "[a#1], [b#2], Inner")
GROUPS = ("HashAggregate", "(keys=[a#1], functions=[sum(cast(a#1 as decimal(9,2)))])")


@pytest.mark.parametrize(
    "nodes",
    [
        [("AppendData", "IcebergWrite(table=t, format=PARQUET)"), ("OrderAwareCoalesce", "1")],
        [("Sort", "[sum(nvl(a, 0))#7L ASC]"), GROUPS],
        [("Project", "[static_invoke(BucketFunction$BucketInt.invoke(4, a#1))]")],
        [("Project", "[staticinvoke(class a.b.UrlCodec$, StringType, decode, a#1)]")],
        [("Project", "[rand(4984112453668713095), uuid(Some(1))]"), JOIN],
        [("Project", "[rand(42)]"), GROUPS],
        [
            ("Execute InsertIntoHadoopFsRelationCommand", "/out, false, Parquet, []"),
            ("WriteFiles", ""),
        ],
    ],
)
def test_what_the_planner_converts_could_be_native(nodes):
    assert reasons(*nodes) == []


@pytest.mark.parametrize(
    ("nodes", "start"),
    [
        ([("Project", "[rand(42)]"), JOIN], "BroadcastHashJoin: a sample or a random"),
        ([("Sample", "0.0, 0.1"), GROUPS], "HashAggregate: a sample or a random"),
        (
            [("Project", "[static_invoke(Utils.aesEncrypt(a#1))]")],
            "SeracProject: the function Utils",
        ),
        ([("AppendData", "IcebergWrite(table=t, format=ORC)")], "AppendData: it writes no"),
        (
            [
                ("Execute InsertIntoHadoopFsRelationCommand", "/out, false, CSV, []"),
                ("WriteFiles", ""),
            ],
            "WriteFiles: it does not",
        ),
    ],
)
def test_what_the_planner_leaves_is_named(nodes, start):
    [reason] = reasons(*nodes)
    assert reason.startswith(start)


def test_only_native_tasks_are_predicted_to_shrink():
    def predicted(source):
        # Of the query's 7 s, two stages run side by side for 5.
        lines = log(node(source, "", {"rows": 1}), (10, {1: 1}), (10, {}))
        return findings_of(lines).queries[0].predicted_seconds

    assert predicted("Scan avro") == 7
    assert predicted("Scan parquet") == pytest.approx(2 + 5 / 8, abs=0.02)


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
