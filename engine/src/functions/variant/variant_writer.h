/* Writes part of a variant, as JSON or as a variant of its own. Either may fail the reader. */
#ifndef SERAC_FUNCTIONS_VARIANT_VARIANT_WRITER_H
#define SERAC_FUNCTIONS_VARIANT_VARIANT_WRITER_H

#include "functions/text/writer.h"
#include "functions/variant/variant_reader.h"

/* Appends JSON. Dates, times and binaries within it are left to Spark. */
void variant_write_json(Writer *out, VariantReader *reader, const VariantValue *value);

/* Appends a UUID's usual text. */
void variant_write_uuid(Writer *out, const VariantValue *value);

/* Fills an empty writer with the packed variant that Spark's builder would make. */
void variant_write_copy(Writer *out, VariantReader *reader, const VariantValue *value);

#endif
