/* The parts of a packed variant, as Spark's builder makes them: each number in its least width. */
#ifndef SERAC_FUNCTIONS_VARIANT_VARIANT_BUILDER_H
#define SERAC_FUNCTIONS_VARIANT_VARIANT_BUILDER_H

#include "functions/text/writer.h"

/* A field or an element. */
typedef struct {
  uint32_t id;     /* of a field's name */
  uint32_t offset; /* from the first member that was written */
} VariantMember;

/* Starts a variant in an empty writer. One value must be appended next. */
void variant_start(Writer *out);

/* Puts a header in front of the members that were written from `start` on. An object's are listed
 * in the order of their names. */
void variant_insert_header(Writer *out, size_t start, bool is_object, const VariantMember *members,
                           uint32_t count);

/* Ends the value, and appends the metadata with the names of the ids. */
void variant_finish(Writer *out, const Text *names, uint32_t name_count);

#endif
