#include "scan_variant_file.h"

#include <stdlib.h>

enum {
  ROW_COUNT = 5,
  MAX_ENTRIES = 8,
  LOGICAL_STRING = 1,
};

#define NAMES "010103000102036e6c78"

VariantFile variant_file(void) {
  TestColumn bytes = {.physical = PHYSICAL_BYTES};
  return (VariantFile){.entries = {"00 " NAMES " " NAMES " " NAMES " " NAMES,
                                   "00 020c07 02020200020100020400 01 01", "00 01 02 0300 01",
                                   "00 01 0305000000 02 01", "00 01 056869 14 03 01"},
                       .columns = {bytes,
                                   bytes,
                                   bytes,
                                   {.physical = PHYSICAL_INT32},
                                   {.physical = PHYSICAL_BYTES, .logical = LOGICAL_STRING}},
                       .elements = {{"table", REQUIRED, 1, 0, 0},
                                    {"v", OPTIONAL, 3, 1, 0},
                                    {"metadata", REQUIRED, 0, 0, 0},
                                    {"value", OPTIONAL, 0, 0, 0},
                                    {"typed_value", OPTIONAL, 2, 0, 0},
                                    {"n", REQUIRED, 2, 0, 0},
                                    {"value", OPTIONAL, 0, 0, 0},
                                    {"typed_value", OPTIONAL, 0, 0, 0},
                                    {"l", REQUIRED, 1, 0, 0},
                                    {"typed_value", OPTIONAL, 1, 0, CONVERTED_LIST},
                                    {"list", REPEATED, 1, 0, 0},
                                    {"element", REQUIRED, 1, 0, 0},
                                    {"typed_value", OPTIONAL, 0, 0, 0}}};
}

static Vector parse_leaf(Arena *arena, const char *text, bool integers, TestLevels *levels) {
  uint8_t *repetitions = ARENA_NEW(arena, uint8_t, MAX_ENTRIES);
  uint8_t *definitions = ARENA_NEW(arena, uint8_t, MAX_ENTRIES);
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, MAX_ENTRIES);
  StringView *views = ARENA_NEW(arena, StringView, MAX_ENTRIES);
  uint32_t *numbers = ARENA_NEW(arena, uint32_t, MAX_ENTRIES);
  uint32_t count = 0;
  for (; *text != 0; count++, text += *text == ' ') {
    repetitions[count] = (uint8_t)(*text++ - '0');
    definitions[count] = (uint8_t)(*text++ - '0');
    uint32_t size = (uint32_t)strcspn(text, " ") / 2;
    uint8_t *bytes = arena_allocate_zeroed(arena, size + sizeof *numbers);
    for (uint32_t i = 0; i < size; i++, text += 2) {
      bytes[i] = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    }
    nulls[count] = definitions[count] < levels->definition;
    views[count] = string_view(bytes, size);
    numbers[count] = load32(bytes);
  }
  *levels = (TestLevels){repetitions, definitions, count, levels->repetition, levels->definition};
  return integers ? vector_flat(T_INT, numbers, nulls) : vector_flat(T_STRING, views, nulls);
}

Buffer variant_file_write(Fixture *fixture, VariantFile file) {
  TestLevels levels[] = {{.definition = 1},
                         {.definition = 2},
                         {.definition = 3},
                         {.definition = 3},
                         {.repetition = 1, .definition = 5}};
  Vector vectors[VARIANT_LEAVES];
  for (size_t i = 0; i < VARIANT_LEAVES; i++) {
    vectors[i] = parse_leaf(&fixture->arena, file.entries[i], i == VARIANT_N_TYPED, &levels[i]);
    file.columns[i].levels = &levels[i];
  }
  return parquet_write(fixture, (Batch){vectors, VARIANT_LEAVES, ROW_COUNT, NULL},
                       (TestLayout){.columns = file.columns,
                                    .page_rows = 2,
                                    .elements = file.elements,
                                    .element_count = COUNT_OF(file.elements)});
}
