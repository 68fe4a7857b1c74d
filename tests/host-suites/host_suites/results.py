"""What became of a suite's tests."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Outcome:
    name: str
    # passed, skipped, failed, or crashed if the JVM died or hung.
    status: str
    native: bool = False
    seconds: float = 0
    trace: str = ""

    @property
    def message(self) -> str:
        return self.trace.split("\n\tat ")[0]


@dataclass(frozen=True)
class SuiteResult:
    tests: list[Outcome]
    # The tests that failed and are not known to, run again without the plugin.
    stock: list[Outcome]

    @property
    def native(self) -> int:
        return sum(test.native and test.status != "skipped" for test in self.tests)

    def save(self, path: Path) -> None:
        # So that an interrupted run leaves no half of a file to resume from.
        partial = path.with_name(path.name + ".partial")
        partial.write_text(json.dumps(asdict(self), indent=1))
        partial.replace(path)

    @staticmethod
    def load(path: Path) -> "SuiteResult":
        saved = json.loads(path.read_text())
        return SuiteResult(
            *([Outcome(**test) for test in saved[key]] for key in ("tests", "stock"))
        )
