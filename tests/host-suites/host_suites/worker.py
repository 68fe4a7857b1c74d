"""A JVM that runs suites, one after another."""

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

from .lists import FOLDER, Suite
from .results import Outcome

HANG_SECONDS = 600


class Worker:
    def __init__(self, classpath: str, folder: Path) -> None:
        self._classpath = classpath
        self._folder = folder
        self._process: subprocess.Popen[str] | None = None
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "tmp").mkdir(parents=True)

    def run(self, suite: Suite, include: str, stock: bool) -> list[Outcome]:
        """If the JVM dies or hangs, the suite ends there, and the next gets a new JVM."""
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        class_name, *options = suite.name.split("+")
        request = {
            "host": suite.host,
            "className": class_name,
            "options": options,
            "include": include or ".",
            "exclude": suite.exclude or None,
            "stock": stock,
        }
        print(json.dumps(request), file=process.stdin, flush=True)
        outcomes = []
        running = "(the suite)"
        while line := self._read_line(process):
            # The JVM prints its own last words here too.
            if not line.startswith('{"event"'):
                continue
            event = json.loads(line)
            match event.pop("event"):
                case "started":
                    running = event["name"]
                case "ended":
                    outcomes.append(Outcome(**event))
                case "finished":
                    return outcomes
        self._process = None
        trace = f"the JVM ended with status {process.wait()}; see {self._folder}"
        return [*outcomes, Outcome(running, "crashed", trace=trace)]

    def close(self) -> int:
        """Gives the JVM's exit status."""
        if not self._process:
            return 0
        self._process.communicate(timeout=HANG_SECONDS)
        shutil.rmtree(self._folder / "tmp", ignore_errors=True)
        return self._process.returncode

    def _start(self) -> subprocess.Popen[str]:
        command = [
            "java",
            f"@{FOLDER.parent.parent / 'scripts/spark-jvm.options'}",
            f"@{FOLDER / 'jvm.options'}",
            f"-Djava.io.tmpdir={self._folder / 'tmp'}",
            f"-Dlog4j2.configurationFile={FOLDER / 'log4j2.properties'}",
            "io.serac.suites.Worker",
        ]
        local = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
        with (self._folder / "jvm.log").open("a") as log:
            return subprocess.Popen(
                command,
                cwd=self._folder,
                env=os.environ | local | {"CLASSPATH": self._classpath},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def _read_line(self, process: subprocess.Popen[str]) -> str:
        assert process.stdout
        watchdog = threading.Timer(HANG_SECONDS, self._end_hang, [process])
        watchdog.daemon = True
        watchdog.start()
        try:
            line: str = process.stdout.readline()
            return line
        finally:
            watchdog.cancel()

    def _end_hang(self, process: subprocess.Popen[str]) -> None:
        try:
            with (self._folder / "hung-threads.txt").open("a") as threads:
                subprocess.run(["jstack", str(process.pid)], stdout=threads, timeout=60)
        finally:
            process.kill()
