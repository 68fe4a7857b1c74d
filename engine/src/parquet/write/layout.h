/* What all of a task's files of one kind share: their schema, and memory that is used in turns. */
#ifndef SERAC_PARQUET_WRITE_LAYOUT_H
#define SERAC_PARQUET_WRITE_LAYOUT_H

#include "base/buffer.h"
#include "parquet/schema.h"
#include "parquet/write/compressor.h"
#include "parquet/write/writer.h"

enum {
  INT96_BYTES = 12
};

/* The codes that one output dictionary has given to the entries of one input dictionary. */
typedef struct {
  uint64_t input_id;
  uint64_t output_id;
  Buffer codes; /* empty while the pair has been met too little to be worth them */
} KnownCodes;

/* How well pages have compressed so far. */
typedef struct {
  uint64_t encoded_bytes;
  uint64_t stored_bytes;
} Shrinkage;

/* A leaf of the schema. */
typedef struct {
  const ParquetColumn *column;
  PhysicalType physical;
  uint32_t width;       /* of a plain value; zero for byte arrays, and a whole byte for booleans */
  uint32_t value_bytes; /* of a value in memory, where all runs of bytes are StringViews */
  uint8_t definition;   /* the highest levels */
  uint8_t repetition;
  uint32_t depth;  /* the names in its path */
  SeracBytes path; /* as the elements of a Thrift list */

  KnownCodes known_codes;
  Shrinkage plain_shrinkage;
  Shrinkage code_shrinkage;
  CompressorHabit plain_habit;
  CompressorHabit code_habit;
} Leaf;

struct ParquetLayout {
  Context *context;
  ParquetOptions options; /* with sizes held to what readers accept */
  Leaf *leaves;
  uint32_t leaf_count;
  bool nested;
  bool has_int96;
  Buffer elements; /* the footer's list of schema elements */
  uint32_t element_count;
  size_t footer_bytes; /* about what a file without rows takes */

  Compressor *compressor;
  Arena column_scratch; /* lasts while one column of a batch is added */
  Arena page_scratch;   /* lasts while one page is ended */
  Buffer codes;         /* a page's, as runs */
  Buffer body;          /* a page's, before compression */
  Buffer header;
  Buffer outgoing; /* small pieces on their way to a sink; empty between calls */
};

/* Whether a leaf's values are runs of bytes. */
static inline bool physical_is_bytes(PhysicalType physical) {
  return physical == PHYSICAL_BYTES || physical == PHYSICAL_FIXED || physical == PHYSICAL_INT96;
}

/* Whether a column, or a struct's field, is in the file. */
static inline bool column_is_stored(const ParquetColumn *column) {
  return column->type.kind != TYPE_NULL;
}

#endif
