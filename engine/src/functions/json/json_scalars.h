/* Which tokens Spark takes for which scalar types. */
#ifndef SERAC_FUNCTIONS_JSON_JSON_SCALARS_H
#define SERAC_FUNCTIONS_JSON_JSON_SCALARS_H

#include "functions/json/json_columns.h"

/* Stores a value that is not null in a slot that holds zeros, unless it does not fit. The slot of a
 * type with a lambda is a string. */
typedef Fit (*JsonScalarReader)(JsonFilling *filling, const JsonToken *value, void *slot);

/* The reader of a type, or NULL. That of a variant is also given nulls. */
JsonScalarReader json_scalar_reader(TypeKind kind);

/* Whether a type's values are gathered as text. */
bool json_is_converted(TypeKind kind);

/* Whether Spark surely rejects a text that a type's lambda has. */
bool json_surely_rejects(const JsonFilling *filling, TypeKind kind, Text text);

#endif
