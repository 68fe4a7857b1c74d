"""What a user may ask of `serac verify`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """As the command line gave them."""

    rounds: int
    # A folder that all nodes share.
    scratch: str | None
    # Names of columns that are not compared in what is written.
    ignored: list[str]
    submit_options: list[str]
    script_arguments: list[str]
