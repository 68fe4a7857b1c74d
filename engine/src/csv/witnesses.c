#include "csv/witnesses.h"

#include "csv/file_parser.h"

enum {
  FEWEST_LINES = 4 /* that are tested after the types have changed; the number then doubles */
};

static const Type LINE_TYPE = {.kind = TYPE_STRING};

typedef struct {
  RecordParser base;
  CsvReader *reader;
  Expr *host_types;
  Arena scratch; /* for one test, of which a batch may need many */
  uint32_t column_count;
  Type *inferred;
  Type *read_as;    /* by the reader: null for a string, and a string for what it cannot test */
  uint32_t reach;   /* how many lines are tested next */
  bool keeps_every; /* the host has failed, as Spark is about to */
} Witnesses;

static bool is_tested_as_text(Type type) {
  return type.kind == TYPE_NULL || type.kind == TYPE_DECIMAL;
}

/* Returns whether that is a change. */
static bool set_type(Witnesses *self, uint32_t column, Type type) {
  Type before = self->inferred[column];
  self->inferred[column] = type;
  self->read_as[column] = type.kind == TYPE_STRING ? (Type){.kind = TYPE_NULL} : type;
  if (is_tested_as_text(type)) {
    self->read_as[column] = LINE_TYPE;
  }
  return before.kind != type.kind || before.precision != type.precision;
}

/* Only whole numbers are inferred to be decimals. The null type has no digits. */
static bool text_keeps_type(Text text, Type type) {
  size_t first = text.size > 1 && text.data[0] == '-';
  size_t end = first;
  while (end < text.size && (uint8_t)(text.data[end] - '0') <= 9) {
    end++;
  }
  return end == text.size && end - first <= type.precision;
}

/* Leaves RECORD_PARSED for the witnesses, and skips the other lines. */
static void test_lines(Witnesses *self, Arena *arena, Records lines, uint8_t *verdicts) {
  const CsvSyntax *syntax = csv_reader_syntax(self->reader);
  for (uint32_t i = 0; i < lines.count; i++) {
    verdicts[i] =
        csv_line_is_skipped(syntax, text_of(&lines.texts[i])) ? RECORD_SKIPPED : RECORD_PARSED;
  }
  Vector *fields = ARENA_NEW(arena, Vector, self->column_count);
  csv_read(self->reader, arena, lines, fields, verdicts);
  for (uint32_t column = 0; column < self->column_count; column++) {
    Type type = self->inferred[column];
    for (uint32_t i = 0; is_tested_as_text(type) && i < lines.count; i++) {
      if (!text_keeps_type(text_of(vector_value(&fields[column], i)), type)) {
        verdicts[i] = RECORD_UNSURE;
      }
    }
  }
  for (uint32_t i = 0; i < lines.count; i++) {
    verdicts[i] = verdicts[i] == RECORD_UNSURE ? RECORD_PARSED : RECORD_SKIPPED;
  }
}

/* Returns whether the types have changed. */
static bool tell_host(Witnesses *self, Arena *arena, Records lines) {
  Vector texts = vector_flat(LINE_TYPE, lines.texts, NULL);
  Vector answers = expr_evaluate(self->host_types, arena, &(Batch){&texts, 1, lines.count});
  Text types = vector_value_bytes(&answers, lines.count - 1);
  self->keeps_every = types.data == NULL || types.size != 2 * (size_t)self->column_count;
  bool changed = self->keeps_every;
  for (size_t i = 0; !self->keeps_every && i < self->column_count; i++) {
    Type type = {.kind = MIN(types.data[2 * i], TYPE_STRING), .precision = types.data[2 * i + 1]};
    changed |= set_type(self, (uint32_t)i, type);
  }
  return changed;
}

/* Returns how many lines' verdicts stand: those after a change of the types do not. */
static uint32_t fold_witnesses(Witnesses *self, Arena *arena, Records lines,
                               const uint8_t *verdicts) {
  for (uint32_t first = 0, end = 0; first < lines.count; first = ++end) {
    while (end < lines.count && verdicts[end] == RECORD_PARSED) {
      end++;
    }
    if (end > first && tell_host(self, arena, (Records){lines.texts + first, end - first})) {
      self->reach = FEWEST_LINES;
      return end;
    }
  }
  self->reach = MAX(self->reach, 2 * lines.count);
  return lines.count;
}

static void parse(RecordParser *base, Arena *arena, Records records, Vector *fields,
                  uint8_t *verdicts) {
  Witnesses *self = (Witnesses *)base;
  (void)arena;
  uint32_t done = 0;
  while (done < records.count && !self->keeps_every) {
    Records lines = {records.texts + done, MIN(records.count - done, self->reach)};
    test_lines(self, &self->scratch, lines, verdicts + done);
    done += fold_witnesses(self, &self->scratch, lines, verdicts + done);
    arena_reset(&self->scratch);
  }
  memset(verdicts + done, RECORD_PARSED, records.count - done);
  fields[0] = vector_flat(LINE_TYPE, records.texts, NULL);
}

RecordParser *csv_witnesses_create(Context *context, const Serac__CsvFormat *format,
                                   Expr *host_types) {
  uint32_t count = (uint32_t)format->n_columns;
  Witnesses *self = CONTEXT_NEW(context, Witnesses, 1);
  *self = (Witnesses){.base = {.parse = parse},
                      .host_types = host_types,
                      .scratch.context = context,
                      .column_count = count,
                      .inferred = CONTEXT_NEW(context, Type, count),
                      .read_as = CONTEXT_NEW(context, Type, count),
                      .reach = FEWEST_LINES};
  for (uint32_t i = 0; i < count; i++) {
    set_type(self, i, (Type){.kind = TYPE_NULL});
  }
  self->reader = csv_reader_create(context, format, (Schema){self->read_as, count});
  return &self->base;
}
