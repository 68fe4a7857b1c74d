/* Turns parsed records into rows, with the host's rows in place of those that were left to it. */
#ifndef SERAC_LINES_HOST_RECORDS_H
#define SERAC_LINES_HOST_RECORDS_H

#include "expr/expr.h"
#include "lines/line_source.h"

/* Some records, and what a RecordParser has made of them. */
typedef struct {
  Records records;
  const uint8_t *verdicts;
  Batch fields;
} ParsedRecords;

/* Their rows, in order. */
typedef struct {
  Batch batch;             /* with no selection; perhaps empty, or longer than a batch may be */
  const uint32_t *offsets; /* of each row among those that count; NULL for 0, 1, 2... */
  uint32_t counted;        /* with the rows that the host counts and does not give */
} RecordRows;

/* The columns that a host's parser is evaluated on: see LineFiles in lines.proto. */
extern const Schema HOST_PARSER_INPUT;

/* Raises SERAC_ERROR_FILE if the host's parser, which may be NULL, fails on a record. */
RecordRows records_to_rows(Arena *arena, const LineSource *lines, Expr *host_parser,
                           const ParsedRecords *parsed);

#endif
