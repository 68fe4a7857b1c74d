import pytest

from serac.answers import Answer, Ordering, find_difference


def differs(expected, actual, keys=(), limit=None):
    types = ["STRING", "STRING"]
    return find_difference(
        Answer(types, [list(row) for row in expected.split()], Ordering(keys, limit)),
        Answer(types, [list(row) for row in actual.split()], None),
        same_types=True,
    )


def test_order_counts_only_under_order_by():
    assert not differs("1a 2b", "2b 1a")
    assert "row 1" in differs("1a 2b", "2b 1a", keys=[0])


def test_tied_rows_may_swap_but_not_change():
    assert not differs("1a 1b 2c", "1b 1a 2c", keys=[0])
    assert differs("1a 1b 2c", "1a 1x 2c", keys=[0])


def test_duplicates_and_row_counts_matter():
    assert "missing" in differs("1a 1a 2b", "1a 2b 2b")
    assert "1 rows" in differs("1a 2b", "1a")


def test_only_the_last_tie_under_a_reached_limit_is_free():
    assert not differs("1a 2b 2c", "1a 2x 2y", keys=[0], limit=3)
    assert differs("1a 2b 2c", "1x 2b 2c", keys=[0], limit=3)
    assert differs("1a 2b 2c", "1a 2b 3c", keys=[0], limit=3)
    assert differs("1a 2b 2c", "1a 2x 2y", keys=[0], limit=4)


@pytest.mark.parametrize(
    ("left_type", "left", "right_type", "right", "agree"),
    [
        ("DOUBLE", "1.0E9", "DOUBLE", "1000000000.5", True),
        ("DOUBLE", "1.0E9", "DOUBLE", "1000000002.0", False),
        ("DOUBLE", "NaN", "DOUBLE", "nan", True),
        ("DOUBLE", "NaN", "DOUBLE", "0.0", False),
        ("DECIMAL(19,6)", "25.522006", "DOUBLE", "25.5220058532", True),
        ("DECIMAL(19,6)", "25.522006", "DOUBLE", "25.522004", False),
        ("DECIMAL(38,2)", "1000000000000.01", "DECIMAL(25,2)", "1000000000000.02", False),
        ("DECIMAL(38,2)", "1.23", "DECIMAL(38,4)", "1.2349", True),
        ("DECIMAL(38,2)", "1.23", "DECIMAL(38,4)", "1.2400", False),
        ("BIGINT", "1000000000000", "HUGEINT", "1000000000001", False),
        ("STRING", None, "VARCHAR", None, True),
        ("STRING", None, "VARCHAR", "", False),
    ],
)
def test_values(left_type, left, right_type, right, agree):
    expected = Answer([left_type], [[left]], None)
    actual = Answer([right_type], [[right]], None)
    assert (find_difference(expected, actual, same_types=False) is None) == agree


def test_types_must_match_between_spark_engines():
    expected = Answer(["INT"], [["1"]], None)
    actual = Answer(["BIGINT"], [["1"]], None)
    assert "types" in find_difference(expected, actual, same_types=True)
