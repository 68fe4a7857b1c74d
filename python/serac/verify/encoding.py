"""Writes the SQL that turns values of any type into a text and a list of floating-point numbers.

Two values are the same if their texts are equal and their numbers are close. The text has a mark
in the place of each number. Only names made here appear in the SQL, never a user's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql.types import (
    ArrayType,
    BinaryType,
    DataType,
    DoubleType,
    FloatType,
    MapType,
    StringType,
    StructField,
    StructType,
    UserDefinedType,
)

MARK = "≈"

_NO_NUMBERS = "CAST(array() AS ARRAY<DOUBLE>)"


@dataclass(frozen=True)
class Encoding:
    """Two expressions. Neither is ever null."""

    text: str
    numbers: str = _NO_NUMBERS


def plain_type(kind: DataType) -> DataType:
    """The type with its fields named by position, so that a cast to it renames them."""
    if isinstance(kind, StructType):
        types = (plain_type(field.dataType) for field in kind)
        return StructType([StructField(f"c{place}", each) for place, each in enumerate(types)])
    if isinstance(kind, ArrayType):
        return ArrayType(plain_type(kind.elementType))
    if isinstance(kind, MapType):
        return MapType(plain_type(kind.keyType), plain_type(kind.valueType))
    return StringType() if isinstance(kind, (StringType, UserDefinedType)) else kind


def encode_all(values: Sequence[tuple[str, DataType]], depth: int = 0) -> Encoding:
    """For expressions side by side, which have plain types."""
    parts = [_encode(value, kind, depth) for value, kind in values]
    texts = "".join(f", {part.text}" for part in parts) or ", ''"
    numbers = [part.numbers for part in parts if part.numbers != _NO_NUMBERS]
    text = f"concat('(', concat_ws(', '{texts}), ')')"
    return Encoding(text, f"concat({', '.join(numbers)})") if numbers else Encoding(text)


def _encode(value: str, kind: DataType, depth: int) -> Encoding:
    present = _encode_present(value, kind, depth)
    text = f"if({value} IS NULL, 'NULL', {present.text})"
    if present.numbers == _NO_NUMBERS:
        return Encoding(text)
    return Encoding(text, f"if({value} IS NULL, {_NO_NUMBERS}, {present.numbers})")


def _encode_present(value: str, kind: DataType, depth: int) -> Encoding:
    item = f"item{depth}"
    if isinstance(kind, (FloatType, DoubleType)):
        return Encoding(f"'{MARK}'", f"array(double({value}))")
    if isinstance(kind, StructType):
        return encode_all([(f"{value}.{field.name}", field.dataType) for field in kind], depth)
    if isinstance(kind, ArrayType):
        return _listed(value, item, _encode(item, kind.elementType, depth + 1))
    if isinstance(kind, MapType):
        pair = [(f"{item}.key", kind.keyType), (f"{item}.value", kind.valueType)]
        entry = encode_all(pair, depth + 1)
        both = f"named_struct('text', {entry.text}, 'numbers', {entry.numbers})"
        entries = f"array_sort(transform(map_entries({value}), {item} -> {both}))"
        numbers = _NO_NUMBERS if entry.numbers == _NO_NUMBERS else f"{item}.numbers"
        return _listed(entries, item, Encoding(f"{item}.text", numbers))
    if isinstance(kind, StringType):
        quote = "char(34)"
        return Encoding(f"concat({quote}, replace({value}, {quote}, repeat({quote}, 2)), {quote})")
    if isinstance(kind, BinaryType):
        return Encoding(f"concat('0x', hex({value}))")
    return Encoding(f"to_json({value})" if kind.typeName() == "variant" else f"string({value})")


def _listed(array: str, item: str, each: Encoding) -> Encoding:
    text = f"concat('[', array_join(transform({array}, {item} -> {each.text}), ', '), ']')"
    if each.numbers == _NO_NUMBERS:
        return Encoding(text)
    return Encoding(text, f"flatten(transform({array}, {item} -> {each.numbers}))")
