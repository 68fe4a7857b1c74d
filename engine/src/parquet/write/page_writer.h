/* Makes pages as a file stores them: a header with a checksum, then compressed levels and values.
 */
#ifndef SERAC_PARQUET_WRITE_PAGE_WRITER_H
#define SERAC_PARQUET_WRITE_PAGE_WRITER_H

#include "parquet/write/bounds.h"

/* Some whole rows of a leaf. */
typedef struct {
  uint32_t rows;
  uint32_t entries; /* values and nulls */
  uint32_t values;
  size_t plain_bytes; /* of the values */
} Extent;

/* What a data page is made from. */
typedef struct {
  Extent extent;
  const uint8_t *repetitions; /* a byte for each entry, in a repeated leaf */
  const uint8_t *definitions; /* the same; NULL if all are the highest */
  uint32_t encoding;
  SeracBytes values; /* encoded */
  Bounds bounds;     /* as the column index is to state them */
} PageContents;

/* A finished page. It is one allocation of the layout's context. */
typedef struct StoredPage {
  struct StoredPage *next;
  uint32_t size; /* with the header, as is the next */
  uint32_t uncompressed_size;
  Extent extent; /* of a data page, as are the bounds */
  Bounds bounds;
  uint8_t bytes[];
} StoredPage;

/* The encoding that a data page of dictionary codes states. */
static inline uint32_t page_code_encoding(const ParquetOptions *options) {
  return options->pages_v2 ? ENCODING_RLE_DICTIONARY : ENCODING_PLAIN_DICTIONARY;
}

/* The encoding that a dictionary page states. */
static inline uint32_t page_dictionary_encoding(const ParquetOptions *options) {
  return options->pages_v2 ? ENCODING_PLAIN : ENCODING_PLAIN_DICTIONARY;
}

/* Makes a data page. Raises if it would pass MAX_PAGE_BYTES or MAX_NESTED_ENTRIES. */
StoredPage *page_store_data(ParquetLayout *layout, Leaf *leaf, const PageContents *contents);

/* Makes a dictionary page. */
StoredPage *page_store_dictionary(ParquetLayout *layout, const Leaf *leaf, PlainValues entries);

/* The memory that a page holds. */
static inline size_t page_memory_bytes(const StoredPage *page) {
  return sizeof *page + page->size + page->bounds.lowest.size + page->bounds.highest.size;
}

#endif
