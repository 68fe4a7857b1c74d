#include "scan_table.h"

#include <stdio.h>

enum {
  LEVELS = 40 /* of distinct values in a column */
};

static const struct {
  Type type;
  PhysicalType physical;
  uint32_t width;
  uint32_t other_encodings[2];
} KINDS[] = {
    {{.kind = TYPE_INT},
     PHYSICAL_INT32,
     0,
     {ENCODING_DELTA_BINARY_PACKED, ENCODING_BYTE_STREAM_SPLIT}},
    {{.kind = TYPE_LONG},
     PHYSICAL_INT64,
     0,
     {ENCODING_DELTA_BINARY_PACKED, ENCODING_BYTE_STREAM_SPLIT}},
    {{.kind = TYPE_STRING},
     PHYSICAL_BYTES,
     0,
     {ENCODING_DELTA_LENGTH_BYTE_ARRAY, ENCODING_DELTA_BYTE_ARRAY}},
    {{.kind = TYPE_BOOLEAN}, PHYSICAL_BOOLEAN, 0, {ENCODING_RLE}},
    {{.kind = TYPE_FLOAT}, PHYSICAL_FLOAT, 0, {ENCODING_BYTE_STREAM_SPLIT}},
    {{.kind = TYPE_DOUBLE}, PHYSICAL_DOUBLE, 0, {ENCODING_BYTE_STREAM_SPLIT}},
    {{.kind = TYPE_DECIMAL, .precision = 9, .scale = 2},
     PHYSICAL_INT32,
     0,
     {ENCODING_DELTA_BINARY_PACKED}},
    {{.kind = TYPE_DECIMAL, .precision = 15, .scale = 2},
     PHYSICAL_FIXED,
     7,
     {ENCODING_DELTA_BYTE_ARRAY}},
    {{.kind = TYPE_DECIMAL, .precision = 38, .scale = 2},
     PHYSICAL_FIXED,
     16,
     {ENCODING_BYTE_STREAM_SPLIT}},
    {{.kind = TYPE_DECIMAL, .precision = 38, .scale = 2},
     PHYSICAL_BYTES,
     0,
     {ENCODING_DELTA_BYTE_ARRAY}},
    {{.kind = TYPE_BINARY},
     PHYSICAL_FIXED,
     3,
     {ENCODING_DELTA_BYTE_ARRAY, ENCODING_BYTE_STREAM_SPLIT}},
};

uint32_t random_below(Fixture *fixture, uint32_t bound) {
  return (uint32_t)(fixture_random(fixture) % bound);
}

static bool one_in(Fixture *fixture, uint32_t bound) {
  return random_below(fixture, bound) == 0;
}

static void put_text(Buffer *text, const char *piece) {
  put_bytes(text, piece, strlen(piece));
}

static void put_number(Buffer *text, int number) {
  char digits[16];
  put_bytes(text, digits, (size_t)snprintf(digits, sizeof digits, "%d", number));
}

/* A level's value. They mostly ascend, and reach the ends of their types. */
static void put_value(Buffer *text, Type type, uint32_t level) {
  int number = (int)level - LEVELS / 2;
  bool last = level == LEVELS - 1;
  if (type.kind == TYPE_BOOLEAN) {
    put_number(text, number >= 0);
  } else if (type.kind == TYPE_STRING) {
    put_text(text, number < 0 ? "" : number < 10 ? "a_long_common_prefix_" : "\xc3\xa9");
    put_number(text, (int)level);
  } else if (type.kind == TYPE_BINARY) {
    put_number(text, 100 + (int)level);
  } else if (type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE) {
    level % 16 == 7 ? put_text(text, "nan")
    : number == 1   ? put_text(text, "-0")
                    : put_number(text, number);
  } else if (type.kind != TYPE_DECIMAL && (level == 0 || last)) {
    const char *const ends[][2] = {{"-2147483648", "2147483647"},
                                   {"-9223372036854775808", "9223372036854775807"}};
    put_text(text, ends[type.kind == TYPE_LONG][last]);
  } else {
    put_number(text, number * 1001);
    put_text(text,
             type_is_wide_decimal(type) && (level < 3 || last) ? "0000000000000000000001" : "");
  }
}

static Vector random_column(Fixture *fixture, Type type, uint32_t row_count, uint32_t null_share) {
  uint32_t change = (const uint32_t[]){0, 1, 12}[random_below(fixture, 3)];
  Buffer text = {.context = fixture->context};
  uint32_t level = 0;
  bool null = false;
  for (uint32_t row = 0; row < row_count; row++) {
    if (change == 0) {
      level = row * LEVELS / row_count;
    } else if (one_in(fixture, change)) {
      level = random_below(fixture, LEVELS);
    }
    if (one_in(fixture, MAX(change, 1))) {
      null = random_below(fixture, 10) < null_share;
    }
    null ? put_text(&text, "null") : put_value(&text, type, level);
    put_text(&text, ";");
  }
  put_bytes(&text, "", 1);
  return fixture_batch(fixture, SCHEMA(type), (const char *)text.data).columns[0];
}

static TestLayout random_layout(Fixture *fixture, const TestColumn *columns, uint32_t row_count) {
  static const uint32_t codecs[] = {CODEC_NONE,    CODEC_SNAPPY,     CODEC_GZIP,  CODEC_ZSTD,
                                    CODEC_LZ4_RAW, CODEC_LZ4_HADOOP, CODEC_BROTLI};
  TestLayout layout = {.columns = columns};
  layout.group_rows = row_count / 4 + 1 + random_below(fixture, row_count);
  layout.page_rows = row_count / 20 + 1 + random_below(fixture, row_count / 3);
  layout.codec = codecs[random_below(fixture, COUNT_OF(codecs))];
  layout.second_version = one_in(fixture, 2);
  layout.bloom_filters = one_in(fixture, 2);
  layout.page_checksums = one_in(fixture, 2);
  layout.nested_first = one_in(fixture, 3);
  layout.empty_groups = one_in(fixture, 4);
  layout.no_statistics = one_in(fixture, 5);
  layout.no_page_indexes = one_in(fixture, 4);
  layout.deprecated_bounds = one_in(fixture, 5);
  layout.deprecated_levels = one_in(fixture, 5);
  return layout;
}

RandomTable random_table(Fixture *fixture, uint32_t row_count) {
  uint32_t count = COUNT_OF(KINDS);
  Type *types = ARENA_NEW(&fixture->arena, Type, count);
  Vector *vectors = ARENA_NEW(&fixture->arena, Vector, count);
  TestColumn *columns = ARENA_NEW(&fixture->arena, TestColumn, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t null_share = (const uint32_t[]){0, 0, 2, 9}[random_below(fixture, 4)];
    types[i] = KINDS[i].type;
    vectors[i] = random_column(fixture, types[i], row_count, null_share);
    columns[i] = (TestColumn){.physical = KINDS[i].physical, .width = KINDS[i].width};
    columns[i].required = null_share == 0 && one_in(fixture, 2);
    if (!one_in(fixture, 3)) {
      columns[i].encoding = KINDS[i].other_encodings[random_below(fixture, 2)];
    }
    if (types[i].kind != TYPE_BOOLEAN) {
      columns[i].dictionary_pages = (const uint32_t[]){0, 2, UINT32_MAX}[random_below(fixture, 3)];
    }
  }
  return (RandomTable){{types, count},
                       {vectors, count, row_count, NULL},
                       random_layout(fixture, columns, row_count)};
}

static void put_operand(Buffer *text, Fixture *fixture, uint32_t column, bool literal) {
  put_text(text, literal ? " " : " $");
  if (!literal) {
    put_number(text, (int)column);
  } else if (one_in(fixture, 25)) {
    put_text(text, "null");
  } else {
    put_value(text, KINDS[column].type, random_below(fixture, LEVELS));
  }
}

static void put_condition(Buffer *text, Fixture *fixture, uint32_t depth) {
  static const char *const names[] = {
      "equal",           "less", "less_equal", "greater",     "greater_equal",
      "null_safe_equal", "in",   "is_null",    "is_not_null", "starts_with"};
  if (depth > 0 && one_in(fixture, 2)) {
    uint32_t kind = random_below(fixture, 3);
    put_text(text, (const char *[]){"(not", "(and", "(or"}[kind]);
    for (uint32_t i = 0; i < (kind == 0 ? 1U : 2U); i++) {
      put_text(text, " ");
      put_condition(text, fixture, depth - 1);
    }
    put_text(text, ")");
    return;
  }
  const char *name = names[random_below(fixture, COUNT_OF(names))];
  bool prefix = strcmp(name, "starts_with") == 0;
  bool list = strcmp(name, "in") == 0;
  uint32_t column = prefix ? 2 : random_below(fixture, COUNT_OF(KINDS));
  uint32_t operands = list ? 4 : strncmp(name, "is_", 3) == 0 ? 1 : 2;
  uint32_t place = operands == 2 && !prefix ? random_below(fixture, 2) : 0;
  put_text(text, "(");
  put_text(text, name);
  for (uint32_t i = 0; i < operands; i++) {
    put_operand(text, fixture, column, i != place);
  }
  text->size -= prefix && text->data[text->size - 2] != ' ' && one_in(fixture, 2);
  put_text(text, ")");
}

const char *random_condition(Fixture *fixture) {
  Buffer text = {.context = fixture->context};
  put_condition(&text, fixture, 2);
  put_bytes(&text, "", 1);
  return (const char *)text.data;
}
