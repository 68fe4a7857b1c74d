/* An input is a string for the functions that parse one: as a URL, pairs, a number and a time. */
#include "expr_support.h"
#include "fuzz.h"

#define BYTES(text)                                                                                \
  expr_literal(fixture->context, T_BINARY, (SeracBytes){(const uint8_t *)(text), sizeof(text) - 1})

static SeracBytes input;

void fuzz_make_seeds(Fixture *fixture) {
  static const char *const seeds[] = {"https://u:p@a.b-c.d:80/p%20q?k=1&j=2#r",
                                      "//[::1]:1/?k=[",
                                      "a:b#c",
                                      "<$1,234.5>",
                                      "2024-02-29 12:05",
                                      "20240229Feb"};
  (void)fixture;
  for (size_t i = 0; i < COUNT_OF(seeds); i++) {
    fuzz_add_seed((SeracBytes){(const uint8_t *)seeds[i], strlen(seeds[i])});
  }
}

static void parse_all(void *state) {
  Fixture *fixture = state;
  const Type strings[] = {T_STRING, T_STRING};
  const Type entry = {.kind = TYPE_STRUCT, .child_count = 2, .children = strings};
  const Type entries = {.kind = TYPE_ARRAY, .child_count = 1, .children = &entry};
  Expr *text = COLUMN(T_STRING, 0);
  Expr *layout = CALL("url_layout", T_BINARY, text);
  Expr *lenient = LITERAL(T_BOOLEAN, "false");
  Expr *utc = BYTES("\0\0\0\0\0\0\0\0\0\0\0\0");
  char part[] = {(char)('0' + input.size % 8), 0};
  Expr *calls[] = {
      CALL("url_part", T_STRING, text, layout, lenient, LITERAL(T_INT, part)),
      CALL("url_parameter", T_STRING, text, layout, lenient, LITERAL(T_STRING, "k")),
      CALL("split_pairs", entries, text, LITERAL(T_STRING, "&"), LITERAL(T_STRING, "=1")),
      CALL("parse_by_picture", T_DECIMAL(8, 2), text, BYTES("<C\2\0\3\0\3.\1\0\2>"), lenient),
      CALL("parse_time", T_LONG, text, BYTES("y\4[\4'-M\2'-d\1[\5' H\1[\2':m\2"), utc),
      CALL("parse_legacy_time", T_LONG, text, BYTES("y\4M\2d\2M\3"), utc, LITERAL(T_INT, "1901"),
           LITERAL(T_INT, "9999")),
      CALL("printf_text", T_STRING, text, LITERAL(T_INT, "-9"), LITERAL(T_INT, "5"))};
  Vector column = vector_constant(&fixture->arena, T_STRING, input);
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    expr_evaluate(calls[i], &fixture->arena, &(Batch){&column, 1, 1, NULL});
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input = (SeracBytes){data, size};
  fuzz_run(fuzz_fixture_create(), parse_all);
  return 0;
}
