/* Thins JSON lines to those from which Spark infers the same schema as from all.
 *
 * Spark's merging of types ignores repeats. So an object is skipped if each of its values has a
 * path and a kind that an earlier line had, and so is each malformed line but the first. */
#ifndef SERAC_JSON_WITNESSES_H
#define SERAC_JSON_WITNESSES_H

#include "lines/record_parser.h"

/* The one field is the line. The dialect is a set of JsonDialect bits. */
RecordParser *json_witnesses_create(Context *context, unsigned dialect);

#endif
