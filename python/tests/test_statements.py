import pytest

from serac.verify.statements import split


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT ';', \";\", `a;``;b`",
        r"SELECT 'it\'s;', r'\', ';'",
        "SELECT 1 -- not here;\n + 2",
        "SELECT /*+ MERGE(a) */ 1 /* a; /* b; */ c'; */ + 2",
        "SELECT chr'\\';'",
    ],
)
def test_a_hidden_semicolon_ends_nothing(statement):
    assert [found.text for found in split(f"{statement};USE db")] == [statement, "USE db"]


def test_statements_know_their_lines_and_comments_are_none():
    found = split("-- head\n\n;SELECT 1;\n/* a\n */ SELECT\n2;\n-- tail;\n")
    assert [(each.line, each.text) for each in found] == [(3, "SELECT 1"), (5, "SELECT\n2")]
