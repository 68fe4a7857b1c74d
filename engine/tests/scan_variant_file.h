/* A file with one partly shredded variant column, whose field id is 1:
 *
 *   v { metadata, value, typed_value { n { value, typed_value: int },
 *                                      l { typed_value: list of { typed_value: string } } } }
 *
 * Its names are n, l and x. Its rows are null; 7; {"n": 5, "l": ["hi", null], "x": true} with a
 * stale "n" among the rest; {"n": null, "l": []}; and one with nothing in it. */
#ifndef SERAC_TESTS_SCAN_VARIANT_FILE_H
#define SERAC_TESTS_SCAN_VARIANT_FILE_H

#include "parquet_writer.h"

/* The leaves, in order. */
enum {
  VARIANT_METADATA,
  VARIANT_REST,
  VARIANT_N_VALUE,
  VARIANT_N_TYPED,
  VARIANT_ELEMENTS,
  VARIANT_LEAVES,
};

/* What a test may change before the file is written. */
typedef struct {
  /* Each entry is its repetition and definition digits, then its value in hex if it has one. */
  const char *entries[VARIANT_LEAVES];
  TestColumn columns[VARIANT_LEAVES];
  TestElement elements[13];
} VariantFile;

/* The file described above. */
VariantFile variant_file(void);

/* Its bytes, in pages of two rows. */
Buffer variant_file_write(Fixture *fixture, VariantFile file);

#endif
