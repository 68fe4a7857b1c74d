/* Files from other writers, in the folder that SERAC_PARQUET_SAMPLES names. */
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>

#include "scan_support.h"

typedef struct {
  const char *name;
  int64_t row_count;
  uint32_t column_count; /* of flat top-level fields */
  uint32_t digest;       /* of what PyArrow reads from those, as `digest` below takes it */
} Sample;

static const Sample SAMPLES[] = {
    {"alltypes_dictionary", 2, 11, 0xe60c2aae},
    {"alltypes_plain", 8, 11, 0xe8601422},
    {"alltypes_tiny_pages", 7300, 13, 0x53234adb},
    {"alltypes_tiny_pages_plain", 7300, 13, 0x53234adb},
    {"binary_truncated_min_max", 12, 6, 0xc6d638c7},
    {"byte_array_decimal", 24, 1, 0x46460a9b},
    {"byte_stream_split_extended.gzip", 200, 14, 0x126b5e96},
    {"column_chunk_key_value_metadata", 0, 2, 0x00000000},
    {"data_index_bloom_encoding_stats", 14, 1, 0xa04a8d4b},
    {"data_index_bloom_encoding_with_length", 14, 1, 0xa04a8d4b},
    {"datapage_v1-snappy-compressed-checksum", 5120, 2, 0x0bb85c7d},
    {"datapage_v1-uncompressed-checksum", 5120, 2, 0x0bb85c7d},
    {"datapage_v2_empty_datapage.snappy", 1, 1, 0x6464c2b0},
    {"delta_binary_packed", 200, 66, 0xf8d13114},
    {"delta_encoding_optional_column", 100, 17, 0xd95de21f},
    {"delta_encoding_required_column", 100, 17, 0xadde0e06},
    {"dict-page-offset-zero", 39, 1, 0x8ff183bc},
    {"fixed_length_byte_array", 1000, 1, 0x4c271d10},
    {"fixed_length_decimal_legacy", 24, 1, 0x46460a9b},
    {"float16_nonzeros_and_nans", 8, 1, 0xa0fb335a},
    {"floating_orders_nan_count", 50, 6, 0x6769a058},
    {"hadoop_lz4_compressed", 4, 3, 0x131ef1c1},
    {"int32_decimal", 24, 1, 0x46460a9b},
    {"int64_decimal", 24, 1, 0x46460a9b},
    /* But for its last value, which PyArrow overflows: Spark wrote 9089380393200000000. */
    {"int96_from_spark", 6, 1, 0x7c4f5657},
    {"list_columns", 3, 0, 0x00000000},
    {"lz4_raw_compressed", 4, 3, 0x131ef1c1},
    {"map_no_value", 3, 0, 0x00000000},
    {"nan_in_stats", 2, 1, 0xeccd566f},
    {"nested_lists.snappy", 3, 1, 0x72ba2e3f},
    {"nested_maps.snappy", 6, 2, 0xe84c8fab},
    {"non_hadoop_lz4_compressed", 4, 3, 0x131ef1c1},
    {"nonnullable.impala", 1, 1, 0x6f09da55},
    {"nullable.impala", 7, 1, 0x7ea6ab6e},
    {"nulls.snappy", 8, 0, 0x00000000},
    {"overflow_i16_page_cnt", 40000, 1, 0x75c92a74},
    {"page_v2_empty_compressed", 10, 1, 0x36a6fdde},
    {"repeated_no_annotation", 6, 1, 0xce38d260},
    {"repeated_primitive_no_list", 4, 0, 0x00000000},
    {"rle_boolean_encoding", 68, 1, 0x35ddee5d},
    {"sort_columns", 6, 2, 0xaeabf186},
    {"unknown-logical-type", 3, 2, 0xf8f06641},
};

static const char *sample_path(Fixture *fixture, const char *name) {
  const char *folder = getenv("SERAC_PARQUET_SAMPLES");
  if (folder == NULL) {
    skip();
  }
  size_t size = 4096;
  char *path = arena_allocate(&fixture->arena, size);
  (void)snprintf(path, size, "%s/%s.parquet", folder, name);
  return path;
}

static Type natural_type(const ParquetField *field) {
  static const TypeKind kinds[] = {TYPE_BOOLEAN, TYPE_INT,    TYPE_LONG,   TYPE_TIMESTAMP,
                                   TYPE_FLOAT,   TYPE_DOUBLE, TYPE_BINARY, TYPE_BINARY};
  return field->annotation == ANNOTATION_DECIMAL ? T_DECIMAL(38, (uint8_t)field->scale)
                                                 : (Type){.kind = kinds[field->physical]};
}

static ScanSetup *scan_flat_fields(Fixture *fixture, const char *path) {
  ParquetFile *file = parquet_file_create(fixture->context);
  parquet_file_open(file, path, path);
  Type types[SCAN_MAX_COLUMNS];
  int32_t ids[SCAN_MAX_COLUMNS];
  uint32_t count = 0;
  for (uint32_t i = 0; i < file->schema.field_count; i++) {
    const ParquetField *field = &file->schema.fields[i];
    if (field->primitive && !field->repeated) {
      ids[count] = file->schema.has_ids ? field->id : (int32_t)i + 1;
      types[count++] = natural_type(field);
    }
  }
  parquet_file_close(file);
  ScanSetup *setup = scan_setup(fixture, path, (Schema){types, count});
  for (uint32_t i = 0; i < count; i++) {
    setup->columns[i].field_id = ids[i];
  }
  return setup;
}

/* The CRC-32 of every value in row order, each followed by `,` or replaced by `?` if null. A value
 * is its little-endian storage, and a decimal takes 16 bytes. */
static uint32_t digest(Fixture *fixture, Operator *scan) {
  uint32_t sum = 0;
  for (const Batch *batch = operator_next(scan); batch != NULL; batch = operator_next(scan)) {
    Vector columns[SCAN_MAX_COLUMNS];
    for (uint32_t i = 0; i < batch->column_count; i++) {
      bool decimal = batch->columns[i].type.kind == TYPE_DECIMAL;
      columns[i] = decimal ? vector_widen(&fixture->arena, &batch->columns[i], batch->row_count)
                           : batch->columns[i];
    }
    for (uint32_t row = 0; row < batch->row_count; row++) {
      for (uint32_t i = 0; i < batch->column_count; i++) {
        SeracBytes value = vector_value_bytes(&columns[i], row);
        sum = value.data == NULL
                  ? libdeflate_crc32(sum, "?", 1)
                  : libdeflate_crc32(libdeflate_crc32(sum, value.data, value.size), ",", 1);
      }
    }
  }
  return sum;
}

static void flat_columns_read_as_in_pyarrow(void **state) {
  Fixture *fixture = *state;
  for (size_t i = 0; i < COUNT_OF(SAMPLES) * 2; i++) {
    const Sample *sample = &SAMPLES[i / 2];
    ScanSetup *setup = scan_flat_fields(fixture, sample_path(fixture, sample->name));
    if (i % 2 == 1) {
      setup->tasks[0].local_path = NULL;
    }
    Operator *scan = scan_setup_start(setup);
    uint32_t found = digest(fixture, scan);
    if (found != sample->digest || scan->metrics->rows != sample->row_count ||
        scan->schema.count != sample->column_count) {
      fail_msg("%s: digest %08x of %d rows", sample->name, found, (int)scan->metrics->rows);
    }
  }
}

static void a_wrong_page_checksum_is_refused(void **state) {
  const char *path = sample_path(*state, "rle-dict-uncompressed-corrupt-checksum");
  const char *message = scan_setup_error(scan_flat_fields(*state, path));
  assert_non_null(message);
  assert_non_null(strstr(message, "checksum"));
}

/* Checks how many rows meet a condition, and returns how many were pruned. */
static int64_t pruned_rows(Fixture *fixture, const char *name, const char *condition,
                           int64_t expected) {
  ScanSetup *setup = scan_flat_fields(fixture, sample_path(fixture, name));
  scan_setup_where(setup, condition);
  Operator *scan = scan_setup_start(setup);
  digest(fixture, scan);
  assert_int_equal(scan->metrics->rows, expected);
  return scan->metrics->pruned_rows;
}

static void other_writers_metadata_prunes(void **state) {
  assert_true(pruned_rows(*state, "alltypes_tiny_pages", "(equal $0 4321)", 1) > 7000);
  const char *const with_filters[] = {"data_index_bloom_encoding_stats",
                                      "data_index_bloom_encoding_with_length"};
  for (size_t i = 0; i < COUNT_OF(with_filters); i++) {
    assert_int_equal(pruned_rows(*state, with_filters[i], "(equal $0 Hello)", 1), 0);
    assert_int_equal(pruned_rows(*state, with_filters[i], "(equal $0 dog)", 1), 0);
    assert_int_equal(pruned_rows(*state, with_filters[i], "(equal $0 cat)", 0), 14);
  }
}

static void other_writers_faulty_metadata_loses_no_row(void **state) {
  pruned_rows(*state, "nan_in_stats", "(greater $0 5)", 1);
  pruned_rows(*state, "datapage_v1-uncompressed-checksum", "(is_not_null $0)", 5120);
  pruned_rows(*state, "fixed_length_decimal_legacy", "(equal $0 100)", 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(flat_columns_read_as_in_pyarrow),
      FIXTURE_TEST(a_wrong_page_checksum_is_refused),
      FIXTURE_TEST(other_writers_metadata_prunes),
      FIXTURE_TEST(other_writers_faulty_metadata_loses_no_row),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
