/* `from_csv`, by the reader of CSV files. Its arguments are a string and a CsvFormat message. It
 * fails on the rows that it leaves to Spark, so it lies beneath "deferred". */
#include "csv/reader.h"
#include "expr/mask.h"
#include "functions/row.h"
#include "vector/nested.h"

static void *allocate(void *context, size_t size) {
  return context_allocate(context, size);
}

static void leave(void *context, void *memory) {
  (void)context;
  (void)memory;
}

/* Spark finds no token in an empty text or a comment, and may drop a byte-order mark. */
static bool is_unusual(const CsvSyntax *syntax, Text text) {
  return text.size > 0 && (text.data[0] == syntax->comment ||
                           text_has_at(text, 0, (Text){(const uint8_t *)"\uFEFF", 3}));
}

static Vector evaluate(Call *call, Arena *arena, const Batch *batch) {
  CsvReader *reader = (CsvReader *)call->state;
  uint32_t count = batch->row_count;
  Vector argument = expr_evaluate(call->expr.arguments[0], arena, batch);
  Vector strings = vector_flatten(arena, &argument, count);
  const StringView *texts = strings.values;
  uint8_t *verdicts = ARENA_NEW(arena, uint8_t, count);
  for (uint32_t i = 0; i < count; i++) {
    Verdict verdict =
        is_unusual(csv_reader_syntax(reader), text_of(&texts[i])) ? RECORD_UNSURE : RECORD_PARSED;
    verdict = texts[i].size == 0 ? csv_reader_malformed(reader) : verdict;
    verdicts[i] = vector_is_null(&strings, i) ? RECORD_SKIPPED : verdict;
  }
  Vector *fields = ARENA_NEW(arena, Vector, call->expr.type.child_count);
  csv_read(reader, arena, (Records){texts, count}, fields, verdicts);
  for (uint32_t i = 0; i < count; i++) {
    if (verdicts[i] != RECORD_PARSED && !vector_is_null(&strings, i)) {
      call_fail(call, arena, batch, i, strings);
    }
  }
  return structs_of(arena, call->expr.type, fields, strings.nulls, count);
}

static void prepare(Call *call) {
  Type type = call->expr.type;
  call_require(call, argument_type(call, 0).kind == TYPE_STRING && type.kind == TYPE_STRUCT);
  Text bytes = literal_text(call, 1);
  ProtobufCAllocator allocator = {allocate, leave, call->context};
  const Serac__CsvFormat *format = serac__csv_format__unpack(&allocator, bytes.size, bytes.data);
  call_require(call, format != NULL);
  call->state = csv_reader_create(call->context, format, (Schema){type.children, type.child_count});
  call->evaluate = evaluate;
}

const Function csv_functions[] = {
    {"from_csv", 2, prepare},
    {0},
};
