/* An input is a byte of JsonDialect bits, then a text. Both scans must index it alike, a copy of it
 * must read back, and each function of documents must take it. */
#include <stdlib.h>

#include "base/cpu.h"
#include "expr/evaluation.h"
#include "expr_support.h"
#include "functions/json/json_writer.h"
#include "fuzz.h"
#include "json/witnesses.h"

static SeracBytes input;

void fuzz_make_seeds(UNUSED Fixture *fixture) {
  static const char *const seeds[] = {
      "\7{\"a\":[{\"b\":1,\"c\":-2.5e3},null],\"m\":{\"k\":\"\\u00e9\\uD83D\\uDE00\\n\"},\"v\":"
      "NaN}",
      "\x20{\"d\":\"12.345\",\"t\":1700000000,\"v\":{\"z\":[1.50,true],\"\xC3\xA9\":{}}}",
      "\x13 [ 'a' , { \"a\" : [ [ ] , false , 12345678901234567890 ] } ] x",
      "\x10{\"t\":\"2024-02-29 12:00\",\"a\":[{\"b\":\"x\"},3],\"m\":{\"k\":[1"};
  for (size_t i = 0; i < COUNT_OF(seeds); i++) {
    fuzz_add_seed((SeracBytes){(const uint8_t *)seeds[i], strlen(seeds[i])});
  }
}

static Text index_of(Arena *arena, Text text, unsigned dialect, bool simd) {
  Writer index = writer_start(arena, 0);
  Writer scratch = writer_start(arena, 0);
  cpu_allow_simd(simd);
  json_index(&index, &scratch, text, dialect);
  return writer_text(&index);
}

static void check_copy(Arena *arena, Text text, unsigned dialect) {
  Writer scratch = writer_start(arena, 0);
  Text index = index_of(arena, text, dialect, false);
  if (!text_equal(index, index_of(arena, text, dialect, true))) {
    abort();
  }
  JsonDocument document = json_open(text, index, &scratch);
  if (document.status != JSON_FINE || text.size > 10000) { /* a longer name may outgrow its limit */
    return;
  }
  Writer copy = writer_start(arena, 0);
  json_write_value(&copy, &document, document.root, false);
  Text again = index_of(arena, writer_text(&copy), 0, true);
  if (json_open(writer_text(&copy), again, &scratch).status != JSON_FINE ||
      again.size != index.size) {
    abort();
  }
}

static Expr *from_json(Fixture *fixture, Expr *text, Expr *index) {
  static const Type members[] = {{TYPE_BYTE}, {TYPE_DOUBLE}};
  static const Type element = {TYPE_STRUCT, .child_count = 2, .children = members};
  static const Type entry[] = {{TYPE_STRING}, {TYPE_STRING}};
  static const Type fields[] = {{TYPE_ARRAY, .child_count = 1, .children = &element},
                                {TYPE_MAP, .child_count = 2, .children = entry},
                                {TYPE_DECIMAL, 9, 2},
                                {TYPE_TIMESTAMP},
                                {TYPE_VARIANT}};
  Type type = {TYPE_STRUCT, .child_count = COUNT_OF(fields), .children = fields};
  Expr *decimal = expr_lambda(fixture->context, CALL("text_to_number", fields[2], text));
  Expr *time = expr_lambda(fixture->context, LITERAL(fields[3], "null"));
  return CALL_IN(EVAL_ANSI, "from_json", type, text, index, LITERAL(T_INT, "64"),
                 LITERAL(T_INT, "-1"), LITERAL(T_STRING, "a"), LITERAL(T_STRING, "b"),
                 LITERAL(T_STRING, "c"), LITERAL(T_STRING, "m"), LITERAL(T_STRING, "d"), decimal,
                 LITERAL(T_STRING, "t"), time, LITERAL(T_STRING, "v"));
}

static void read_input(void *argument) {
  Fixture *fixture = argument;
  Arena *arena = &fixture->arena;
  int32_t dialect = input.data[0];
  Vector column = vector_constant(arena, T_STRING, text_slice(input, 1, input.size));
  check_copy(arena, text_of(column.values), (unsigned)dialect);

  Expr *text = COLUMN(T_STRING, 0);
  Expr *bits = expr_literal(fixture->context, T_INT, (SeracBytes){(const uint8_t *)&dialect, 4});
  Expr *index = CALL("json_index", T_BINARY, text, bits);
  Expr *calls[] = {
      from_json(fixture, text, index),
      CALL("parse_json", (Type){TYPE_VARIANT}, text, index, LITERAL(T_BOOLEAN, "0")),
      CALL("get_json_object", T_STRING, text, index, LITERAL(T_STRING, "a"), LITERAL(T_INT, "-1"))};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    Evaluation evaluation;
    evaluation_start(&evaluation, arena, &(Batch){&column, 1, 1});
    expr_evaluate(calls[i], arena, &evaluation.rows);
  }

  StringView lines[] = {*(const StringView *)column.values, *(const StringView *)column.values};
  StringView *padded = memcpy(arena_allocate(arena, sizeof lines), lines, sizeof lines);
  RecordParser *witnesses = json_witnesses_create(fixture->context, (unsigned)dialect);
  witnesses->parse(witnesses, arena, (Records){padded, 2}, &column, (uint8_t[2]){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size > 0) {
    input = (SeracBytes){data, size};
    fuzz_run(fuzz_fixture_create(), read_input);
  }
  return 0;
}
