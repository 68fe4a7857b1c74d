/* Functions of any number of strings. */
#include "expr/merge.h"
#include "functions/row.h"
#include "vector/nested.h"

enum {
  SHORT_BYTES = 32
};

/* Most parts are short, and a copy of fixed size into the padding beats a call. */
ALWAYS_INLINE void write_part(Writer *writer, Text part) {
  if (part.size <= SHORT_BYTES && writer->capacity - writer->size >= SHORT_BYTES) {
    memcpy(writer_extend(writer, part.size), part.data, SHORT_BYTES);
  } else {
    write_text(writer, part);
  }
}

static Outcome concat(Row *row, StringView *result) {
  for (uint32_t i = 0; i < row->invocation->operand_count; i++) {
    write_part(&row->out, row_text(row, i));
  }
  return row_written(row, result);
}

KERNEL(concat, STRING, LIVE_ROWS)

static void require_strings_from(const Call *call, uint32_t first) {
  call_require(call, call->expr.type.kind == TYPE_STRING || call->expr.type.kind == TYPE_BINARY);
  for (uint32_t i = first; i < call->expr.argument_count; i++) {
    call_require(call, types_match(argument_type(call, i), call->expr.type));
  }
}

static void prepare_concat(Call *call) {
  call_require(call, call->operand_count <= KERNEL_OPERANDS);
  require_strings_from(call, 0);
  call->kernel = concat_kernel;
}

static StringView join_row(Writer *out, Text separator, const Elements *parts, uint32_t part_count,
                           uint32_t row) {
  bool first = true;
  for (const Elements *part = parts; part < parts + part_count; part++) {
    uint32_t end = part->offsets == NULL ? row + 1 : part->offsets[row + 1];
    for (uint32_t i = part->offsets == NULL ? row : part->offsets[row]; i < end; i++) {
      if (vector_is_null(&part->values, i)) {
        continue;
      }
      if (!first) {
        write_part(out, separator);
      }
      write_part(out, text_of(vector_value(&part->values, i)));
      first = false;
    }
  }
  return writer_finish(out);
}

/* The arguments are a separator, then strings and arrays of them. Null ones are skipped. */
static Vector concat_ws(Call *call, Arena *arena, const Batch *batch) {
  uint32_t count = batch->row_count;
  uint32_t part_count = call->expr.argument_count - 1;
  Vector separators = expr_evaluate(call->expr.arguments[0], arena, batch);
  Elements *parts = ARENA_NEW(arena, Elements, part_count);
  for (uint32_t i = 0; i < part_count; i++) {
    Vector values = expr_evaluate_columnar(call->expr.arguments[i + 1], arena, batch);
    parts[i] = values.type.kind == TYPE_ARRAY ? array_elements(arena, &values, count)
                                              : (Elements){NULL, values};
  }
  StringView *results = ARENA_NEW(arena, StringView, count);
  Writer out = writer_start(arena, SHORT_BYTES);
  for (uint32_t i = 0; i < count; i++) {
    results[i] = vector_is_null(&separators, i)
                     ? (StringView){0}
                     : join_row(&out, text_of(vector_value(&separators, i)), parts, part_count, i);
  }
  return vector_flat(call->expr.type, results, mask_of_nulls(arena, &separators, count));
}

static void prepare_concat_ws(Call *call) {
  call_require(call, call->expr.type.kind == TYPE_STRING);
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    Type type = argument_type(call, i);
    call_require(call, type.kind == TYPE_STRING || (i > 0 && is_array_of_strings(type)));
  }
  call->evaluate = concat_ws;
}

/* The argument that each row chooses, or zero for none. */
static const uint32_t *read_choices(Call *call, Arena *arena, const Batch *batch) {
  Vector indices = expr_evaluate(call->expr.arguments[0], arena, batch);
  uint32_t *choices = arena_allocate_zeroed(arena, sizeof *choices * batch->row_count);
  for (uint32_t i = 0; i < batch->row_count; i++) {
    if (vector_is_null(&indices, i)) {
      continue;
    }
    uint32_t choice = load32(vector_value(&indices, i));
    if (choice > 0 && choice < call->expr.argument_count) {
      choices[i] = choice;
    } else if (call->expr.mode == EVAL_ANSI) {
      call_fail(call, arena, batch, i, indices);
    }
  }
  return choices;
}

static Vector elt(Call *call, Arena *arena, const Batch *batch) {
  const uint32_t *choices = read_choices(call, arena, batch);
  Merge merge = {arena, batch->row_count, {.type = call->expr.type}};
  for (uint32_t choice = 0; choice < call->expr.argument_count; choice++) {
    uint8_t *chosen = ARENA_NEW(arena, uint8_t, batch->row_count);
    for (uint32_t i = 0; i < batch->row_count; i++) {
      chosen[i] = choices[i] == choice;
    }
    Subset rows = subset_where(arena, &(Subset){*batch, NULL}, chosen);
    Vector values = choice == 0 ? vector_constant(arena, call->expr.type, (SeracBytes){0})
                                : expr_evaluate(call->expr.arguments[choice], arena, &rows.batch);
    if (rows.batch.row_count == batch->row_count) {
      return values;
    }
    merge_add(&merge, &rows, &values);
  }
  return merge.result;
}

static void prepare_elt(Call *call) {
  call_require(call, argument_type(call, 0).kind == TYPE_INT);
  require_strings_from(call, 1);
  call->evaluate = elt;
}

const Function concat_functions[] = {
    {"concat", 0, prepare_concat},
    {"concat_ws", 0, prepare_concat_ws},
    {"elt", 0, prepare_elt},
    {0},
};
