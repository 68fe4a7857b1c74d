/* Splits a text such as "a=1&b=2" into the entries of a map. */
#include "functions/nested/collections.h"
#include "functions/row.h"
#include "functions/text/search.h"

/* The offset of a delimiter, or else the text's size. */
ALWAYS_INLINE size_t find_delimiter(Text text, Text delimiter) {
  const uint8_t *found = delimiter.size == 1
                             ? memchr(text.data, delimiter.data[0], text.size)
                             : search_bytes(text.data, text.size, delimiter.data, delimiter.size);
  return found == NULL ? text.size : (size_t)(found - text.data);
}

/* The fields of all entries so far. */
typedef struct {
  Writer keys;
  Writer values;
  Writer nulls; /* of the values */
} Entries;

ALWAYS_INLINE void add_view(Writer *views, Text text) {
  StringView view = text_view(text);
  memcpy(writer_extend(views, sizeof view), &view, sizeof view);
}

ALWAYS_INLINE void add_entries(Entries *entries, Text text, Text between, Text within) {
  for (size_t start = 0; start <= text.size;) {
    Text pair = text_slice(text, start, text.size);
    pair.size = find_delimiter(pair, between);
    size_t key_end = find_delimiter(pair, within);
    add_view(&entries->keys, text_slice(pair, 0, key_end));
    add_view(&entries->values, text_slice(pair, MIN(key_end + within.size, pair.size), pair.size));
    write_byte(&entries->nulls, key_end == pair.size);
    start += pair.size + between.size;
  }
}

static void split_pairs_kernel(Invocation *invocation) {
  Arena *arena = invocation->arena;
  uint32_t count = invocation->count;
  Text between = literal_text(invocation->call, 1);
  Text within = literal_text(invocation->call, 2);
  size_t guess = (size_t)count * 4;
  Entries entries = {writer_start(arena, guess * sizeof(StringView)),
                     writer_start(arena, guess * sizeof(StringView)), writer_start(arena, guess)};
  uint32_t *offsets = ARENA_NEW(arena, uint32_t, (size_t)count + 1);
  offsets[0] = 0;
  for (uint32_t row = 0; row < count; row++) {
    if (row_is_live(invocation, row)) {
      Text text = text_of(vector_value(&invocation->operands[0], row));
      add_entries(&entries, utf8_repair(arena, text, REPAIR_AS_JAVA), between, within);
    }
    offsets[row + 1] = (uint32_t)entries.nulls.size;
  }
  Type entry = invocation->result.type.children[0];
  Vector fields[] = {vector_flat(entry.children[0], entries.keys.data, NULL),
                     vector_flat(entry.children[1], entries.values.data, entries.nulls.data)};
  invocation_return_arrays(
      invocation, (Elements){offsets, structs_of(arena, entry, fields, NULL, offsets[count])});
}

/* The arguments are a text, the delimiter of its pairs, and that of each pair's key. */
static void prepare_split_pairs(Call *call) {
  const Type strings[] = {{.kind = TYPE_STRING}, {.kind = TYPE_STRING}};
  Type entry = {.kind = TYPE_STRUCT, .child_count = 2, .children = strings};
  require_alike(call, call->expr.type,
                (Type){.kind = TYPE_ARRAY, .child_count = 1, .children = &entry});
  require_argument(call, 0, TYPE_STRING);
  call_require(call, literal_text(call, 1).size > 0 && literal_text(call, 2).size > 0);
  call->operand_count = 1;
  call->kernel = split_pairs_kernel;
}

const Function pair_functions[] = {
    {"split_pairs", 3, prepare_split_pairs},
    {0},
};
