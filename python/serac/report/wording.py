"""What the summary and the page say alike."""

from serac.report.findings import Findings, QueryFindings


def duration(query: QueryFindings) -> str:
    """From the query's start to its end."""
    if query.seconds is None:
        return "unfinished"
    return f"{'failed, ' if query.failed else ''}{query.seconds:,.2f} s"


def share(query: QueryFindings) -> str:
    """Of the query's task time."""
    return _share(query.native_seconds, query.task_seconds, estimated=query.estimated)


def headlines(findings: Findings) -> list[str]:
    """A sentence for each kind of work that the application did."""
    lines = []
    for estimated, engine in ((False, "with Serac"), (True, "on stock Spark")):
        if queries := [query for query in findings.queries if query.estimated == estimated]:
            total = sum(query.task_seconds for query in queries)
            native = _share(sum(q.native_seconds for q in queries), total, estimated=estimated)
            count = "1 query" if len(queries) == 1 else f"{len(queries):,} queries"
            lines.append(f"{count} ran {engine}, in {total:,.1f} s of tasks: {native}.")
    if findings.other_task_seconds:
        lines.append(f"{findings.other_task_seconds:,.1f} s of tasks ran outside SQL, on stock.")
    return lines or ["The application ran no task."]


def _share(native: float, total: float, *, estimated: bool) -> str:
    return f"{native / total if total else 0:.0%} {'could be native' if estimated else 'native'}"
