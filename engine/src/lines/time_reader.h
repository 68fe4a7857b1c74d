/* Reads the dates and timestamps of CSV and JSON, with the kernels of SQL's functions. */
#ifndef SERAC_LINES_TIME_READER_H
#define SERAC_LINES_TIME_READER_H

#include "csv.pb-c.h"
#include "vector/vector.h"

typedef struct TimeReader TimeReader;

/* Makes a reader of a date, or of a timestamp with or without a zone. */
TimeReader *time_reader_create(Context *context, Type type, const Serac__TimeFormat *format);

/* The flat values of the first `count` rows of a flat vector of strings. A value is null if its
 * text is, and also if the host must be asked: the text is then invalid, or rare. */
Vector time_reader_read(TimeReader *reader, Arena *arena, Vector texts, uint32_t count);

#endif
