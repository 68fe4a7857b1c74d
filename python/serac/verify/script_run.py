"""The process in which one engine runs a script. Its argument is the file of a `Run`."""

import pickle
import runpy
import sys
import time
import traceback
from functools import partial
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from serac.errors import SeracError
from serac.launch import first_line, pass_on
from serac.verify import engines
from serac.verify.interception import Interception
from serac.verify.outputs import difference, table_differences
from serac.verify.scratch import Scratch
from serac.verify.script import Run


def _execute(run: Run) -> None:
    sys.argv = [str(run.script), *run.options.script_arguments]
    sys.path[0] = str(run.script.resolve().parent)
    try:
        runpy.run_path(str(run.script), run_name="__main__")
    except SystemExit as ending:
        run.failure = f"it exited with {ending.code}" if ending.code else None
    except SeracError:
        raise
    except Exception as error:
        run.failure = first_line(error)
        if run.failure.startswith("java.lang.SecurityException: refused"):
            raise SeracError(run.failure.partition(": ")[2]) from error
        traceback.print_exc()


def _compare(run: Run, expected: Run, spark: SparkSession, scratch: Scratch) -> None:
    assert expected.layer is not None and run.layer is not None
    ignored = run.options.ignored
    run.differences = table_differences(spark, scratch, (expected.layer, run.layer), ignored)
    for path in expected.files | run.files:
        if path in expected.files and path in run.files:
            wanted, found = (partial(each.files[path].read, spark) for each in (expected, run))
            run.differences[path] = difference(wanted, found, ignored)
        else:
            run.differences[path] = "only one run wrote it"


def _perform(run: Run, hooks: Interception) -> None:
    _execute(run)
    if hooks.refusal:
        raise SeracError(hooks.refusal)
    if run.failure:
        return
    if hooks.spark is None or hooks.scratch is None or hooks.layer is None:
        raise SeracError("it made no session")
    run.seconds = time.perf_counter() - hooks.started
    run.layer, run.files = hooks.layer, hooks.files
    run.extent = engines.extent_since(hooks.spark, -1)
    if run.reference is not None:
        with engines.comparing(hooks.spark):
            _compare(run, run.reference, hooks.spark, hooks.scratch)
    elif not run.layer.tables() and not run.files:
        raise SeracError("it wrote no table and no file, so there is nothing to compare")


def main(file: Path) -> None:
    """The last run that the command needs deletes the scratch folder."""
    run: Run = pickle.loads(file.read_bytes())
    pass_on(run.options.submit_options)
    hooks = Interception(run.state, run.options.scratch, native=run.native)
    hooks.install()
    is_last = True
    try:
        _perform(run, hooks)
        needs_another = run.reference is None or (run.native and any(run.differences.values()))
        is_last = bool(run.failure) or not needs_another
    except (SeracError, PySparkException, Py4JJavaError) as error:
        run.refusal = first_line(error)
    finally:
        if is_last and hooks.scratch is not None:
            hooks.scratch.remove()
        hooks.stop()
    file.write_bytes(pickle.dumps(run))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
