"""suites.tsv, which says what runs, and known.tsv, which says what may fail."""

import csv
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent
SUITES = FOLDER / "suites.tsv"
KNOWN = FOLDER / "known.tsv"

# Assertions on how Spark runs a query. No other failure may be listed.
REASONS = ("plan shape", "job or spill count")


class ListError(Exception):
    pass


@dataclass(frozen=True)
class Suite:
    host: str
    name: str
    # How many of its tests ran a stage in the engine when it was last recorded.
    native: int
    # A regular expression for the tests that are left out, or "".
    exclude: str


@dataclass(frozen=True)
class KnownFailure:
    reason: str
    suite: str
    test: str


def read_suites(path: Path = SUITES) -> list[Suite]:
    return [
        Suite(row["host"], row["suite"], int(row["native"]), row["exclude"] or "")
        for row in _read(path)
    ]


def write_suites(suites: list[Suite], path: Path = SUITES) -> None:
    rows = [(suite.host, suite.name, str(suite.native), suite.exclude) for suite in suites]
    _write(path, [("host", "suite", "native", "exclude"), *rows])


def read_known(path: Path = KNOWN) -> list[KnownFailure]:
    known = [KnownFailure(row["reason"], row["suite"], row["test"]) for row in _read(path)]
    for failure in known:
        if failure.reason not in REASONS:
            raise ListError(
                f"{path}: '{failure.test}' may not fail for '{failure.reason}', "
                f"only for: {', '.join(REASONS)}"
            )
    return known


def write_known(known: list[KnownFailure], path: Path = KNOWN) -> None:
    rows = [(failure.reason, failure.suite, failure.test) for failure in known]
    _write(path, [("reason", "suite", "test"), *rows])


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _write(path: Path, rows: list[tuple[str, ...]]) -> None:
    path.write_text("".join("\t".join(row).rstrip("\t") + "\n" for row in rows), encoding="utf-8")
