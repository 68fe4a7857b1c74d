"""The package's one error."""


class SeracError(Exception):
    """A problem that its message explains in full."""
