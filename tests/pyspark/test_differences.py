"""How `serac verify` compares two results on the executors."""

import pytest

from serac.verify import engines
from serac.verify.differences import Result
from serac.verify.ordering import ordering_of

PAIRS = "FROM VALUES {} AS t(a, b)"


@pytest.fixture
def difference(spark):
    def between(expected, actual):
        with engines.comparing(spark):
            frames = [spark.sql(text) for text in (expected, actual)]
            wanted, found = (
                Result(each.localCheckpoint(), ordering_of(frames[0])) for each in frames
            )
            return wanted.difference(found)

    return between


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("map(1, array(1d), 2, NULL)", "map(2, NULL, 1, array(1.0000000001d))"),
        (
            "named_struct('a.`b', double('nan'), 'c', 0.3d)",
            "named_struct('a.`b', double('nan'), 'c', 0.1d + 0.2d)",
        ),
        # Rounding has changed their order.
        (
            f"* {PAIRS.format('(1d, 5d), (1.0000000001d, 7d)')}",
            f"* {PAIRS.format('(1.0000000001d, 5d), (1d, 7d)')}",
        ),
        (
            f"* {PAIRS.format('(0, 0), (1, 1), (1, 2)')} ORDER BY a LIMIT 2",
            f"* {PAIRS.format('(0, 0), (1, 9)')}",
        ),
        ("id FROM range(0, 9000, 1, 3) ORDER BY id", "id FROM range(0, 9000, 1, 7)"),
    ],
)
def test_what_sql_leaves_open_is_the_same(difference, expected, actual):
    assert difference(f"SELECT {expected}", f"SELECT {actual}") is None


@pytest.mark.parametrize(
    ("expected", "actual", "text"),
    [
        ("1", "1L", "types ['bigint'], expected ['int']"),
        ("int(NULL), 1", "1, int(NULL)", "row (NULL, 1) is missing"),
        ("array('a', 'b')", "array('a\", \"b')", 'row (["a", "b"]) is missing'),
        ("map('k', 1d), X'00'", "map('k', 1.00001d), X'00'", 'row ([("k", 1.0)], 0x00) is missing'),
        ("double('inf')", "1e308d", "row (inf) is missing"),
        ("double('nan')", "1d", "row (nan) is missing"),
        ("explode(array(1, 1, 2))", "explode(array(1, 2, 2))", "row (1) is missing"),
        ("id FROM range(5) ORDER BY id", "4 - id FROM range(5)", "the order differs at row"),
        (
            "id / 3 FROM range(50000)",
            "if(id = 0, 1e-300, id / 3) FROM range(50000)",
            "row (0.0) is missing",
        ),
        (
            f"* {PAIRS.format('(0, 0), (1, 1), (1, 2)')} ORDER BY a LIMIT 2",
            f"* {PAIRS.format('(0, 9), (1, 1)')}",
            "row (0, 0) is missing",
        ),
    ],
)
def test_a_difference_is_named(difference, expected, actual, text):
    assert difference(f"SELECT {expected}", f"SELECT {actual}").startswith(text)
