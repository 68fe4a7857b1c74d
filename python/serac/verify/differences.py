"""Compares two results on the executors, so that they may be of any size.

Equal checksums settle most cases in one pass over each. Otherwise the rows are joined.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as sql

from serac.answers import FLOAT_TOLERANCE, Ordering
from serac.verify.encoding import MARK, encode_all, plain_type

UNORDERED = Ordering([], None)

# Rows that sorting failed to pair are tried against each other on the driver, up to so many.
_MOST_STRAYS = 1000
_SHOWN_CHARACTERS = 300
# monotonically_increasing_id counts a partition's rows in its low bits.
_IN_PARTITION = "(id & 8589934591)"


@dataclass(frozen=True)
class Checksum:
    """Equal for results with the same types, the same rows, and their keys in the same order."""

    types: Sequence[str]
    count: int
    rows: int
    order: int


class Result:
    """Rows that stay on the cluster. Stock must be the engine whenever they are read."""

    def __init__(self, frame: DataFrame, ordering: Ordering = UNORDERED) -> None:
        self._ordering = ordering
        columns = [(f"c{i}", plain_type(field.dataType)) for i, field in enumerate(frame.schema)]
        row = encode_all(columns)
        key = encode_all([columns[position] for position in ordering.keys])
        self._rows = (
            frame.toDF(*(name for name, _ in columns))
            .select([sql.col(name).cast(kind).alias(name) for name, kind in columns])
            .selectExpr(
                *(f"{row.text} text", f"{row.numbers} numbers"),
                *(f"{key.text} key_text", f"{key.numbers} key_numbers"),
                "monotonically_increasing_id() id",
            )
        )
        self._summarize([field.dataType.simpleString() for field in frame.schema])

    def _summarize(self, types: Sequence[str]) -> None:
        key = "CAST(hash(key_text, key_numbers) AS DECIMAL(10))"
        found = self._rows.groupBy(sql.expr("shiftright(id, 33) part")).agg(
            sql.expr("count(*) size"),
            sql.expr("sum(CAST(xxhash64(text, numbers) AS DECIMAL(20))) content"),
            sql.expr(f"sum({key}) keys"),
            sql.expr(f"sum({key} * CAST({_IN_PARTITION} AS DECIMAL(10))) placed"),
        )
        parts = sorted(found.collect())
        starts = list(accumulate((part.size for part in parts), initial=0))
        pairs = list(zip(parts, starts, strict=False))
        self._starts = {part.part: start for part, start in pairs}
        self.checksum = Checksum(
            types,
            starts[-1],
            sum(int(part.content) for part in parts),
            sum(int(part.placed) + start * int(part.keys) for part, start in pairs),
        )

    def difference(self, actual: "Result") -> str | None:
        """Describes a difference that SQL does not allow, if there is one."""
        wanted, found = self.checksum, actual.checksum
        if wanted.types != found.types:
            return f"types {found.types}, expected {wanted.types}"
        if wanted.count != found.count:
            return f"{found.count} rows, expected {wanted.count}"
        if wanted == found:
            return None
        if self._ordering.keys and (place := _missing(self._keys(), actual._keys())):
            return f"the order differs at row {place}"
        last = self._last_key() if wanted.count == self._ordering.limit else None
        row = _missing(self._before(last), actual._before(last))
        return None if row is None else f"row {row} is missing"

    def _keys(self) -> DataFrame:
        starts = ", ".join(f"{part}L, {start}L" for part, start in self._starts.items())
        number = f"map({starts})[shiftright(id, 33)] + {_IN_PARTITION} + 1"
        text = f"concat(string({number}), ', which should have the key ', key_text)"
        return self._rows.selectExpr(f"{text} text", "key_numbers numbers")

    def _last_key(self) -> DataFrame:
        last = self._rows.orderBy(sql.desc("id")).limit(1)
        return last.selectExpr("key_text last_text", "key_numbers last_numbers").localCheckpoint()

    def _before(self, last: DataFrame | None) -> DataFrame:
        """A LIMIT that was reached may keep any of the rows that tie with its last one."""
        rows = self._rows
        if last is not None:
            is_tied = f"key_text = last_text AND {_close('key_numbers', 'last_numbers')}"
            rows = rows.crossJoin(last).where(f"NOT ({is_tied})")
        return rows.select("text", "numbers")


def _close(left: str, right: str) -> str:
    near = f"abs(a - b) <= {FLOAT_TOLERANCE} * least(abs(a), abs(b)) AND NOT isnan(a - b)"
    return f"forall(zip_with({left}, {right}, (a, b) -> a = b OR {near}), each -> each)"


def _missing(expected: DataFrame, actual: DataFrame) -> str | None:
    """Pairs rows of equal texts in the order of their numbers, which rounding may have changed."""

    def numbered(rows: DataFrame, name: str) -> DataFrame:
        order = "transform(numbers, each -> float(each)), numbers"
        place = f"row_number() OVER (PARTITION BY text ORDER BY {order})"
        return rows.selectExpr("text", f"{place} place", f"numbers {name}")

    pairs = numbered(expected, "wanted").join(numbered(actual, "found"), ["text", "place"], "left")
    strays = pairs.where(f"found IS NULL OR NOT {_close('wanted', 'found')}")
    sample = strays.orderBy(sql.expr("found IS NOT NULL")).take(_MOST_STRAYS + 1)
    stray = sample[0] if len(sample) > _MOST_STRAYS else _first_unpaired(sample)
    return None if stray is None else _shown(stray)


def _first_unpaired(strays: Sequence[Row]) -> Row | None:
    free = [row for row in strays if row.found is not None]
    for row in strays:
        partner = next((other for other in free if _fits(row, other)), None)
        if partner is None:
            return row
        free = [other for other in free if other is not partner]
    return None


def _fits(row: Row, other: Row) -> bool:
    return bool(row.text == other.text) and all(
        math.isclose(a, b, rel_tol=FLOAT_TOLERANCE) or (math.isnan(a) and math.isnan(b))
        for a, b in zip(row.wanted, other.found, strict=True)
    )


def _shown(row: Row) -> str:
    text: str = row.text
    for number in row.wanted:
        text = text.replace(MARK, repr(number), 1)
    return "".join(c if c.isprintable() else " " for c in text[:_SHOWN_CHARACTERS])
