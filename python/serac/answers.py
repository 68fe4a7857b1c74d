"""Decides whether two engines gave the same answer."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

FLOAT_TOLERANCE = 1e-9

Value = str | None
Row = Sequence[Value]
Equality = Callable[[str, str], bool]


@dataclass(frozen=True)
class Ordering:
    """What a query promises about the order of its rows."""

    # Positions of the leading ORDER BY keys that are columns of the result.
    keys: Sequence[int]
    # The LIMIT, if there is one and `keys` has every key.
    limit: int | None


@dataclass(frozen=True)
class Answer:
    """A result with SQL type names and values as text. Only Spark reports an ordering."""

    types: Sequence[str]
    rows: Sequence[Row]
    ordering: Ordering | None


def find_difference(expected: Answer, actual: Answer, *, same_types: bool) -> str | None:
    """Describes the first difference that SQL does not allow, if there is one."""
    if len(expected.types) != len(actual.types) or (same_types and expected.types != actual.types):
        return f"types {actual.types}, expected {expected.types}"
    if len(expected.rows) != len(actual.rows):
        return f"{len(actual.rows)} rows, expected {len(expected.rows)}"

    equalities = [
        _choose_equality(*pair) for pair in zip(expected.types, actual.types, strict=True)
    ]
    ordering = expected.ordering or actual.ordering or Ordering([], None)
    for number, (wanted, found) in enumerate(zip(expected.rows, actual.rows, strict=True), 1):
        if not _agree(wanted, found, ordering.keys, equalities):
            return f"row {number} is {found}, expected {wanted}"

    count = _count_determined_rows(expected.rows, ordering, equalities)
    missing = _find_missing_row(expected.rows[:count], actual.rows[:count], equalities)
    return None if missing is None else f"row {missing} is missing"


def _count_determined_rows(
    rows: Sequence[Row], ordering: Ordering, equalities: Sequence[Equality]
) -> int:
    """A LIMIT that was reached may keep any of the rows that tie with its last one."""
    count = len(rows)
    if count != ordering.limit:
        return count
    while count > 0 and _agree(rows[count - 1], rows[-1], ordering.keys, equalities):
        count -= 1
    return count


def _find_missing_row(
    expected: Sequence[Row], actual: Sequence[Row], equalities: Sequence[Equality]
) -> Row | None:
    """Pairs rows off. Sorting only makes the search short: near-equal numbers may sort apart."""
    columns = range(len(equalities))
    unpaired = sorted(actual, key=repr, reverse=True)
    for row in sorted(expected, key=repr):
        for index in reversed(range(len(unpaired))):
            if _agree(row, unpaired[index], columns, equalities):
                del unpaired[index]
                break
        else:
            return row
    return None


def _agree(left: Row, right: Row, columns: Sequence[int], equalities: Sequence[Equality]) -> bool:
    return all(_equal(left[column], right[column], equalities[column]) for column in columns)


def _equal(left: Value, right: Value, equality: Equality) -> bool:
    if left is None or right is None:
        return left is right
    return left == right or equality(left, right)


def _choose_equality(left_type: str, right_type: str) -> Equality:
    """Numbers of different types agree within one unit of the coarser decimal's last place."""
    types = (left_type, right_type)
    scales = [int(name[:-1].split(",")[1]) for name in types if name.startswith("DECIMAL(")]
    if any(name in ("FLOAT", "DOUBLE") for name in types):
        unit = 10.0 ** -scales[0] if scales else 0.0
        return lambda left, right: _close(float(left), float(right), unit)
    if len(set(scales)) > 1:
        step = Decimal(1).scaleb(-min(scales))
        return lambda left, right: abs(Decimal(left) - Decimal(right)) < step
    if scales:
        return lambda left, right: Decimal(left) == Decimal(right)
    return str.__eq__


def _close(left: float, right: float, unit: float) -> bool:
    both_nan = math.isnan(left) and math.isnan(right)
    return both_nan or math.isclose(left, right, rel_tol=FLOAT_TOLERANCE, abs_tol=unit)
