/* The schema in the footer of a test's file. */
#ifndef SERAC_TESTS_PARQUET_SCHEMA_WRITER_H
#define SERAC_TESTS_PARQUET_SCHEMA_WRITER_H

#include "parquet_writer.h"

/* Appends the footer's field that lists the schema's elements. */
void put_schema(Buffer *footer, Batch rows, TestLayout layout);

#endif
