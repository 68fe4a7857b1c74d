"""The `serac` command."""

import argparse
import sys
from importlib import metadata
from pathlib import Path

from serac import demo
from serac.errors import SeracError
from serac.jars import installed_jar
from serac.report import command as report
from serac.verify import command as verify
from serac.verify.options import Options

_PASSED_ON = "Other options go to spark-submit, such as --conf, --packages and --master."


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="serac", description="Tools for trying Serac.")
    parser.add_argument("--version", action="version", version=f"serac {metadata.version('serac')}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=text, description=text, epilog=_PASSED_ON, allow_abbrev=False
        )

    trial = command("demo", "Compare stock Spark and Serac on TPC-H.")
    trial.add_argument("--scale", type=float, default=0.5, help="the scale factor (%(default)s)")
    trial.add_argument("--repository", default=demo.MAVEN_CENTRAL, help="a mirror of Maven Central")
    check = command("verify", "Run SQL or a script with Serac off and on, and compare the results.")
    check.add_argument(
        "file", type=Path, help="statements, or a PySpark script (.py), whose arguments follow --"
    )
    check.add_argument("--scratch", help="for writes on a cluster, a folder that all nodes share")
    check.add_argument(
        "--ignore-column",
        action="append",
        default=[],
        metavar="NAME",
        help="a written column not to compare, such as the time of loading",
    )
    for timed in (trial, check):
        timed.add_argument(
            "--rounds", type=_positive, default=3, help="runs on each engine (%(default)s)"
        )
    summary = command("report", "Show what was native in an application, or could be.")
    summary.add_argument("event_log", help="the file or rolling folder, as a path or a URL")
    summary.add_argument(
        "--output", type=Path, default=Path("serac-report.html"), help="the page (%(default)s)"
    )
    commands.add_parser("jar", help="Print the path of the jar for the installed PySpark.")
    return parser


def _run(words: list[str]) -> bool:
    end = words.index("--") if "--" in words else len(words)
    given, submit_options = _parser().parse_known_args(words[:end])
    if given.command == "demo":
        return demo.run(given.scale, given.rounds, given.repository, submit_options)
    if given.command == "verify":
        arguments = words[end + 1 :]
        options = Options(
            given.rounds, given.scratch, given.ignore_column, submit_options, arguments
        )
        return verify.run(given.file, options)
    if given.command == "report":
        report.run(given.event_log, given.output, submit_options)
    else:
        print(installed_jar())
    return True


def main() -> None:
    """Exits with 1 if a query differs or fails, and with 2 if the command could not run."""
    try:
        sys.exit(0 if _run(sys.argv[1:]) else 1)
    except (SeracError, OSError) as error:
        print(f"serac: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
