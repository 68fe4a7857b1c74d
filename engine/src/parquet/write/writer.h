/* Writes Parquet files from batches.
 *
 * A task makes one layout for each kind of file that it writes, and any number of writers from it:
 *
 *   parquet_layout_create, then for each file: open, (append | flush)*, close, free.
 *
 * The layout holds the schema, the compressor and all scratch memory, so a writer holds little more
 * than its unwritten row group. Everything raises through the context, and dies with it. After an
 * error, neither the layout nor its writers may be used. */
#ifndef SERAC_PARQUET_WRITE_WRITER_H
#define SERAC_PARQUET_WRITE_WRITER_H

#include "parquet/format.h"
#include "vector/vector.h"

/* How a column is stored, where its type does not settle that. */
typedef enum {
  STORE_AS_TYPE,
  STORE_AS_UUID,          /* a string, parsed as Java's UUID.fromString does */
  STORE_AS_FIXED,         /* binary values of exactly `fixed_bytes` */
  STORE_AS_TIME,          /* longs that count microseconds from midnight */
  STORE_AS_SMALL_INTEGER, /* bytes or shorts, marked as such */
  STORE_AS_MILLISECONDS,  /* timestamps, rounded down */
  STORE_AS_INT96,         /* timestamps, as the nanoseconds of their day and its Julian number */
} StoreAs;

/* A column, or a part of one. Bytes and shorts are stored as ints, and decimals as ints, longs or
 * fixed bytes by their precision. Lists and maps have the three standard levels, and a variant is a
 * group of required `metadata` and `value`. A field of TYPE_NULL is left out of the file. */
typedef struct ParquetColumn {
  const char *name; /* an element's is "element"; a map's parts are "key" and "value" */
  int32_t id;
  bool no_id;    /* the file leaves it out */
  bool required; /* a null then raises SERAC_ERROR_FILE */
  Type type;     /* only its kind and, of a decimal, its precision and scale are read */
  const struct ParquetColumn *children; /* one for each child of the vectors' type */
  uint32_t child_count;

  /* The rest is for leaves. A variant's switches hold for both of its leaves. */
  StoreAs store_as;
  uint32_t fixed_bytes;
  bool has_earliest; /* a date or timestamp before `earliest` raises SERAC_ERROR_ARGUMENT */
  int64_t earliest;
  bool no_dictionary;
  bool no_statistics; /* none in the file; the metrics have them all the same */
  bool bloom_filter;
  double bloom_fpp;   /* the false positive rate; zero for 0.01 */
  uint64_t bloom_ndv; /* the distinct values expected in a row group; zero if unknown */
} ParquetColumn;

/* An entry of the footer's metadata. */
typedef struct {
  const char *key;
  const char *value;
} ParquetProperty;

/* Stands for a codec's usual level. */
static const int32_t PARQUET_DEFAULT_LEVEL = INT32_MIN;

/* What a layout's files have in common. All that it points to must outlive the layout. */
typedef struct {
  const char *name; /* of the schema's root */
  const ParquetColumn *columns;
  uint32_t column_count;
  const ParquetProperty *properties;
  uint32_t property_count;

  uint32_t codec;    /* CODEC_NONE, _SNAPPY, _GZIP, _ZSTD or _LZ4_RAW */
  int32_t level;     /* for gzip and zstd; held to the codec's range */
  bool pages_v2;     /* version 2 data pages */
  size_t page_bytes; /* before compression; this and the next three are at least 1 */
  uint32_t page_rows;
  size_t dictionary_bytes;
  size_t row_group_bytes;
  bool row_group_uncompressed; /* row_group_bytes counts bytes before compression */
  size_t bloom_max_bytes;
  bool bloom_adaptive; /* a filter without `bloom_ndv` shrinks to fit its values */
} ParquetOptions;

/* Where a file's bytes go, in order. `write` raises if it fails. */
typedef struct {
  void *state;
  void (*write)(void *state, SeracBytes bytes);
} ParquetSink;

/* What a file holds of one leaf. */
typedef struct {
  const ParquetColumn *column; /* a variant has two leaves: its metadata, then its value */
  bool repeated;               /* it lies in a list or a map */
  uint64_t bytes;              /* of its pages, as stored */
  uint64_t value_count;        /* with nulls and NaNs */
  uint64_t null_count;         /* with null parents and empty collections */
  uint64_t nan_count;
  /* The least and the greatest value, whole; `data` is NULL if there is none. NaN is left out, and
   * -0.0 is below 0.0. Numbers are little-endian, of 1 (a boolean), 4 or 8 bytes; decimals of over
   * 18 digits are big-endian, of the stored width; a UUID is its 16 bytes. Bytes are unsigned. */
  SeracBytes lowest;
  SeracBytes highest;
} ParquetLeafMetrics;

/* What a closed file holds. */
typedef struct {
  uint64_t bytes;
  uint64_t row_count;
  const uint64_t *row_group_offsets;
  uint32_t row_group_count;
  const ParquetLeafMetrics *leaves; /* depth first */
  uint32_t leaf_count;
} ParquetFileMetrics;

typedef struct ParquetLayout ParquetLayout;
typedef struct ParquetWriter ParquetWriter;

/* Raises SERAC_ERROR_PLAN for another codec, a group without leaves, or over 250 levels. */
ParquetLayout *parquet_layout_create(Context *context, const ParquetOptions *options);

/* Starts a file. The sink is not called before the first row group is written, or the close. */
ParquetWriter *parquet_writer_open(ParquetLayout *layout, ParquetSink sink);

/* Adds a batch's live rows, from its first `column_count` columns. The selection may be in any
 * order. Row groups are written as they fill. */
void parquet_writer_append(ParquetWriter *writer, const Batch *batch);

/* About how long the file would be if it were closed now. Takes constant time. */
uint64_t parquet_writer_file_bytes(const ParquetWriter *writer);

/* The memory that a flush would free. Takes constant time. */
size_t parquet_writer_memory_bytes(const ParquetWriter *writer);

/* Ends the row group, if it has rows, writes it, and frees its memory. */
void parquet_writer_flush(ParquetWriter *writer);

/* Writes the rest of the file. The metrics last until the writer is freed. */
ParquetFileMetrics parquet_writer_close(ParquetWriter *writer);

/* Frees a writer, closed or not. Accepts NULL. */
void parquet_writer_free(ParquetWriter *writer);

#endif
