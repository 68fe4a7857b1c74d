"""The error that the command line shows without a traceback."""


class BenchError(Exception):
    """A problem that the person running the benchmark can act on."""
