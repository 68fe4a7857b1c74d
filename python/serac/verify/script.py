"""Runs a PySpark script in one process for each engine, and prints how its outputs compare."""

import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from serac.errors import SeracError
from serac.verify.comparison import figures
from serac.verify.engines import Extent
from serac.verify.interception import Files
from serac.verify.options import Options
from serac.verify.scratch import Layer


@dataclass
class Run:
    """What `script_run` is to do, and what came of it."""

    script: Path
    options: Options
    state: Path
    native: bool
    # The run with which to compare.
    reference: "Run | None"

    layer: Layer | None = None
    files: dict[str, Files] = field(default_factory=dict)
    seconds: float = 0
    # The script's own error.
    failure: str | None = None
    # Why the command cannot go on.
    refusal: str | None = None
    extent: Extent | None = None
    # By table or path.
    differences: dict[str, str | None] = field(default_factory=dict)


def compare(script: Path, options: Options) -> bool:
    """Returns whether all outputs agreed. If one differs, stock runs again: is it stable?"""
    script.stat()
    with tempfile.TemporaryDirectory(prefix="serac-verify-") as state:

        def run(reference: Run | None, *, native: bool) -> Run:
            print(f"Running {script} on {'Serac' if native else 'stock'}", flush=True)
            return _finished(Run(script, options, Path(state), native, reference))

        stock = run(None, native=False)
        if stock.failure:
            print(f"FAILS on stock: {stock.failure}")
            return False
        serac = run(stock, native=True)
        if serac.failure:
            print(f"DIFFERS on Serac: {serac.failure}")
            return False
        agrees = not any(serac.differences.values())
        unstable = {} if agrees else run(stock, native=False).differences
    _print(stock, serac, unstable)
    return agrees


def _finished(run: Run) -> Run:
    file = run.state / "run"
    file.write_bytes(pickle.dumps(run))
    status = subprocess.run([sys.executable, "-m", "serac.verify.script_run", file]).returncode
    if status != 0:
        raise SeracError(f"the process of {run.script} ended with status {status}")
    done: Run = pickle.loads(file.read_bytes())
    if done.refusal:
        raise SeracError(f"{run.script}: {done.refusal}")
    return done


def _print(stock: Run, serac: Run, unstable: dict[str, str | None]) -> None:
    print()
    for name, difference in serac.differences.items():
        if difference and unstable.get(name):
            print(f"{name}: UNSTABLE on stock: {unstable[name]}")
        else:
            print(f"{name}: DIFFERS on Serac: {difference}" if difference else f"{name}: same")
    assert serac.extent is not None
    same = list(serac.differences.values()).count(None)
    print(f"\n{'Stock':>9}{'Serac':>9}{'Speed-up':>10}  Outputs")
    count = f"{same} of {len(serac.differences)} are the same"
    print(f"{figures(stock.seconds, serac.seconds)}  {count}, {serac.extent.words}")
    for node, reason in serac.extent.fallbacks:
        print(f"{node}: {reason}")
