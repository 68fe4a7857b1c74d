#include "files/spark_parquet.h"

static const int64_t MICROSECONDS_PER_DAY = 86400000000;

/* A stored column, and the type that is wanted of it. */
typedef struct {
  const Serac__SparkParquet *settings;
  const ParquetFile *file;
  const ParquetField *field;
  Type type;
} Leaf;

static Conversion read_as(Leaf leaf, bool allowed, ConversionKind kind) {
  return (Conversion){
      .kind = allowed ? kind : CONVERT_IMPOSSIBLE, .type = leaf.type, .field = leaf.field};
}

static Conversion read_usually(Leaf leaf, bool allowed) {
  return read_as(leaf, allowed, conversion_choose(leaf.field, leaf.type, false).kind);
}

static Conversion within(Conversion conversion, int64_t lowest, int64_t highest) {
  conversion.limits = (ValueLimits){lowest > INT64_MIN || highest < INT64_MAX, lowest, highest};
  return conversion;
}

static bool is_stored_as(Leaf leaf, PhysicalType physical, Annotation annotation) {
  return leaf.field->physical == physical && leaf.field->annotation == annotation;
}

static bool is_signed_int(Leaf leaf) {
  return is_stored_as(leaf, PHYSICAL_INT32, ANNOTATION_NONE) ||
         is_stored_as(leaf, PHYSICAL_INT32, ANNOTATION_INT8) ||
         is_stored_as(leaf, PHYSICAL_INT32, ANNOTATION_INT16);
}

static bool is_int(Leaf leaf) {
  return is_signed_int(leaf) || is_stored_as(leaf, PHYSICAL_INT32, ANNOTATION_UNSIGNED);
}

static int compare_text(SeracBytes text, const char *other) {
  size_t size = strlen(other);
  int order = text.size == 0 ? 0 : memcmp(text.data, other, MIN(text.size, size));
  return order != 0 ? order : (text.size > size) - (text.size < size);
}

/* A file of Spark's says which calendar it has, by its version, compared as text, and by a key. */
static bool may_have_old_calendar(Leaf leaf) {
  bool int96 = leaf.field->physical == PHYSICAL_INT96;
  SeracBytes value = {0};
  if (!parquet_file_property(leaf.file, "org.apache.spark.version", &value) || value.data == NULL) {
    return !(int96 ? leaf.settings->corrected_int96 : leaf.settings->corrected_dates);
  }
  const char *key = int96 ? "org.apache.spark.legacyINT96" : "org.apache.spark.legacyDateTime";
  return compare_text(value, int96 ? "3.1.0" : "3.0.0") < 0 ||
         parquet_file_property(leaf.file, key, &value);
}

static int64_t first_day(Leaf leaf) {
  return may_have_old_calendar(leaf) ? leaf.settings->first_common_day : INT64_MIN;
}

static bool reads_int96(Leaf leaf) {
  static const char java_writer[] = "parquet-mr";
  SeracBytes writer = leaf.file->writer;
  writer.size = MIN(writer.size, strlen(java_writer));
  return leaf.type.kind == TYPE_TIMESTAMP && leaf.settings->reads_int96 &&
         (!leaf.settings->shifts_int96 || compare_text(writer, java_writer) == 0);
}

static Conversion read_timestamp(Leaf leaf) {
  bool is_instant = leaf.type.kind == TYPE_TIMESTAMP;
  if (is_stored_as(leaf, PHYSICAL_INT32, ANNOTATION_DATE)) {
    int64_t most = INT64_MAX / MICROSECONDS_PER_DAY;
    return within(read_usually(leaf, !is_instant && leaf.settings->widens),
                  MAX(first_day(leaf), -most), most);
  }
  int64_t first =
      is_instant && may_have_old_calendar(leaf) ? leaf.settings->first_common_instant : INT64_MIN;
  if (is_stored_as(leaf, PHYSICAL_INT96, ANNOTATION_NONE)) {
    return within(read_usually(leaf, reads_int96(leaf)), first, INT64_MAX);
  }
  bool agrees = is_instant || !leaf.field->utc;
  if (is_stored_as(leaf, PHYSICAL_INT64, ANNOTATION_MILLIS)) {
    return within(read_usually(leaf, agrees), first / 1000, INT64_MAX / 1000);
  }
  return within(read_usually(leaf, agrees && is_stored_as(leaf, PHYSICAL_INT64, ANNOTATION_MICROS)),
                first, INT64_MAX);
}

static Conversion read_decimal(Leaf leaf) {
  const ParquetField *field = leaf.field;
  if (is_stored_as(leaf, PHYSICAL_INT64, ANNOTATION_UNSIGNED)) {
    return read_as(leaf, leaf.type.precision == 20 && leaf.type.scale == 0, CONVERT_UNSIGNED_LONG);
  }
  bool is_usual = field->precision == leaf.type.precision &&
                  (field->physical != PHYSICAL_BYTES || type_is_wide_decimal(leaf.type));
  return read_usually(leaf, is_usual ||
                                (leaf.settings->widens && field->precision <= leaf.type.precision));
}

static bool reads_long(Leaf leaf) {
  return is_stored_as(leaf, PHYSICAL_INT64, ANNOTATION_NONE) ||
         (is_stored_as(leaf, PHYSICAL_INT64, ANNOTATION_NANOS) && leaf.settings->nanos_as_long) ||
         (is_signed_int(leaf) && leaf.settings->widens);
}

static Conversion read_long(Leaf leaf) {
  if (is_stored_as(leaf, PHYSICAL_INT32, ANNOTATION_UNSIGNED)) {
    return read_usually(leaf, leaf.settings->widens || leaf.field->bits == 32);
  }
  return read_usually(leaf, reads_long(leaf));
}

static Conversion read_double(Leaf leaf) {
  if (is_signed_int(leaf)) {
    return read_as(leaf, leaf.settings->widens, CONVERT_INT_TO_DOUBLE);
  }
  return read_usually(
      leaf, is_stored_as(leaf, PHYSICAL_DOUBLE, ANNOTATION_NONE) ||
                (is_stored_as(leaf, PHYSICAL_FLOAT, ANNOTATION_NONE) && leaf.settings->widens));
}

static bool reads_bytes(Leaf leaf) {
  return is_stored_as(leaf, PHYSICAL_BYTES, ANNOTATION_NONE) ||
         is_stored_as(leaf, PHYSICAL_BYTES, ANNOTATION_STRING) ||
         is_stored_as(leaf, PHYSICAL_BYTES, ANNOTATION_ORDERED) ||
         (is_stored_as(leaf, PHYSICAL_FIXED, ANNOTATION_NONE) && leaf.type.kind == TYPE_BINARY);
}

static Conversion convert(const void *settings, const ParquetFile *file, const ParquetField *field,
                          Type type) {
  Leaf leaf = {settings, file, field, type};
  switch (field->primitive ? type.kind : TYPE_NULL) {
  case TYPE_BOOLEAN:
    return read_usually(leaf, is_stored_as(leaf, PHYSICAL_BOOLEAN, ANNOTATION_NONE));
  case TYPE_BYTE:
    return within(read_usually(leaf, is_int(leaf)), INT8_MIN, INT8_MAX);
  case TYPE_SHORT:
    return within(read_usually(leaf, is_int(leaf)), INT16_MIN, INT16_MAX);
  case TYPE_INT:
    return read_usually(leaf, is_int(leaf));
  case TYPE_LONG:
    return read_long(leaf);
  case TYPE_FLOAT:
    return read_usually(leaf, is_stored_as(leaf, PHYSICAL_FLOAT, ANNOTATION_NONE));
  case TYPE_DOUBLE:
    return read_double(leaf);
  case TYPE_DECIMAL:
    return read_decimal(leaf);
  case TYPE_DATE:
    return within(read_usually(leaf, is_stored_as(leaf, PHYSICAL_INT32, ANNOTATION_DATE)),
                  first_day(leaf), INT64_MAX);
  case TYPE_TIMESTAMP:
  case TYPE_TIMESTAMP_NTZ:
    return read_timestamp(leaf);
  case TYPE_STRING:
  case TYPE_BINARY:
    return read_usually(leaf, reads_bytes(leaf));
  default:
    return read_as(leaf, false, CONVERT_IMPOSSIBLE);
  }
}

/* Spark's versions disagree on whether a struct is null if none of the wanted fields is stored. */
static bool stores_a_field(const ParquetBinding *binding) {
  bool found = false;
  for (uint32_t i = 0; i < binding->child_count; i++) {
    found = found || binding->children[i].field != NULL;
  }
  return found;
}

/* Spark judges a list's layout after dropping the fields that it does not want. So an element that
 * is the repeated group itself must be known by its name, or keep several fields. */
static bool is_plain_list(const ParquetField *list, const ParquetBinding *binding) {
  const ParquetField *repeated = binding->field;
  if (list->annotation != ANNOTATION_LIST) {
    return false;
  }
  if (repeated->primitive || shape_list_element(list) != repeated) {
    return true;
  }
  return parquet_field_is_named(repeated, "array") ||
         (repeated->child_count > 1 && binding->children->child_count > 1);
}

static bool is_plain_map(const ParquetField *map, const ParquetField *entries) {
  return map->annotation == ANNOTATION_MAP && entries->child_count == 2 &&
         entries->children->definition == entries->definition;
}

static bool is_plain(const ParquetField *field, const ScanColumn *column,
                     const ParquetBinding *binding) {
  if (field->leaf_count == 0 || column->type.kind == TYPE_NULL) {
    return false;
  }
  if (column->unwrap) {
    return field->annotation == ANNOTATION_NONE;
  }
  switch (binding->shape) {
  case SHAPE_VALUE:
    return true;
  case SHAPE_STRUCT:
    return field->annotation == ANNOTATION_NONE && stores_a_field(binding);
  case SHAPE_LIST:
    return is_plain_list(field, binding);
  case SHAPE_MAP:
    return is_plain_map(field, binding->field);
  default:
    return false;
  }
}

static void check(const ParquetFile *file, const ParquetField *field, const ScanColumn *column,
                  const ParquetBinding *binding) {
  if (!is_plain(field, column, binding)) {
    source_raise(&file->source, "it stores column %s in an unusual layout", column->name);
  }
}

ParquetDialect spark_parquet_dialect(const Serac__SparkParquet *settings) {
  return (ParquetDialect){convert, check, settings};
}
