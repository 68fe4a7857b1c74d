"""The summary for a terminal."""

from serac.report import wording
from serac.report.findings import Findings

_ROWS = 15


def render(findings: Findings) -> str:
    """Only the costliest queries and fallbacks."""
    lines = [_plain(findings.name, 100), *wording.headlines(findings)]
    if findings.queries:
        lines += ["", f"{'Query':>6}{'Time':>18}{'With Serac':>13}{'Task time':>22}  Text"]
    lines += [
        f"{query.number:>6}{wording.duration(query):>18}{wording.speed_up(query):>13}"
        f"{wording.share(query):>22}  " + _plain(query.text, 52)
        for query in findings.queries[:_ROWS]
    ]
    if findings.fallbacks:
        lines += ["", f"{'Task time':>12}{'Queries':>9}  Fallback"]
    lines += [
        f"{fallback.seconds:>10,.2f} s{len(fallback.queries):>9}  {_plain(fallback.reason, 200)}"
        for fallback in findings.fallbacks[:_ROWS]
    ]
    return "\n".join(lines)


def _plain(text: str, width: int) -> str:
    """One line, with nothing that a terminal would obey."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= width else f"{line[: width - 3]}..."
