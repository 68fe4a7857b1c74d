/* From a field's stored values to the type that the reader was asked for. Data, dictionaries and
 * statistics all pass through here, so they always agree. */
#ifndef SERAC_PARQUET_CONVERSION_H
#define SERAC_PARQUET_CONVERSION_H

#include "parquet/schema.h"
#include "source/source.h"
#include "vector/vector.h"

typedef enum {
  CONVERT_IMPOSSIBLE,
  CONVERT_NOTHING,
  CONVERT_WIDEN_INT,
  CONVERT_WIDEN_UNSIGNED,
  CONVERT_WIDEN_FLOAT,
  CONVERT_INT_TO_DOUBLE,
  CONVERT_UNSIGNED_LONG, /* to a decimal */
  CONVERT_FLOAT16,
  CONVERT_DAYS, /* to microseconds, as are the next three */
  CONVERT_MILLIS,
  CONVERT_NANOS,
  CONVERT_INT96,
  CONVERT_DECIMAL_BYTES, /* big-endian two's complement */
  CONVERT_UUID,          /* to text */
  /* A running stream keeps its types, while the table may widen them for newer files. */
  CONVERT_NARROW_DECIMAL, /* refuses a value with too many digits */
  CONVERT_NULLS_ONLY,     /* refuses any value of a long as an int, or of a double as a float */
} ConversionKind;

/* The values that may be read, inclusive: integers as stored, and INT96 in microseconds. */
typedef struct {
  bool applies;
  int64_t lowest;
  int64_t highest;
} ValueLimits;

/* How to read one field. */
typedef struct {
  ConversionKind kind;
  Type type;
  const ParquetField *field;
  ValueLimits limits;
} Conversion;

/* How to read a leaf as a type; `uuid` asks for 16 bytes as text. */
Conversion conversion_choose(const ParquetField *field, Type type, bool uuid);

/* Converts what plain_read gives into a flat vector without nulls. Raises about `source` if a
 * value does not fit the type or the limits. */
Vector conversion_apply(Conversion conversion, const Source *source, Arena *arena,
                        const void *stored, uint32_t count);

#endif
