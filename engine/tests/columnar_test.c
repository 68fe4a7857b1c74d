/* Random nested vectors, of every form and kind at every depth, against the text of their rows. */
#include <stdio.h>

#include "drawn_rows.h"
#include "scan_text.h"
#include "vector/batch_bytes.h"
#include "vector/nested.h"

enum {
  ROUNDS = 400,
  MOST_ROWS = 12
};

/* A vector, and its rows as scan_text.h writes them. */
typedef struct {
  Vector vector;
  const char **texts;
} Drawn;

static Type draw_type(Fixture *fixture, uint32_t depth) {
  static const TypeKind kinds[] = {TYPE_STRUCT, TYPE_ARRAY, TYPE_MAP, TYPE_INT, TYPE_STRING};
  TypeKind kind =
      kinds[depth == 3 ? 3 + random_below(fixture, 2) : random_below(fixture, depth == 0 ? 3 : 5)];
  uint16_t count = kind == TYPE_STRUCT ? (uint16_t)(1 + random_below(fixture, 3))
                                       : (kind == TYPE_ARRAY) + 2 * (kind == TYPE_MAP);
  Type *children = ARENA_NEW(&fixture->arena, Type, count);
  for (uint32_t i = 0; i < count; i++) {
    children[i] = draw_type(fixture, depth + 1);
  }
  return (Type){.kind = kind, .child_count = count, .children = children};
}

static Drawn draw_leaves(Fixture *fixture, Type type, uint32_t count) {
  Arena *arena = &fixture->arena;
  const char **texts = ARENA_NEW(arena, const char *, count);
  int32_t *numbers = ARENA_NEW(arena, int32_t, count);
  StringView *strings = ARENA_NEW(arena, StringView, count);
  for (uint32_t i = 0; i < count; i++) {
    numbers[i] = (int32_t)random_below(fixture, 1000);
    int width = type.kind == TYPE_INT ? 1 : (int)random_below(fixture, 20);
    char *text = arena_allocate(arena, 32);
    strings[i] =
        string_view((uint8_t *)text, (uint32_t)snprintf(text, 32, "%0*d", width, numbers[i]));
    texts[i] = text;
  }
  return (Drawn){vector_flat(type, type.kind == TYPE_INT ? (void *)numbers : strings, NULL), texts};
}

static const char *span_text(Fixture *fixture, Type type, const Drawn *children, Span span) {
  const char *marks = type.kind == TYPE_STRUCT ? "{,}" : type.kind == TYPE_MAP ? "<:>" : "[,]";
  Buffer text = {.context = fixture->context};
  buffer_append(&text, marks, 1);
  for (uint32_t i = 0; i < span.length * type.child_count; i++) {
    const char *part = children[i % type.child_count].texts[span.start + i / type.child_count];
    buffer_append(&text, i % type.child_count == 0 ? "," : marks + 1, i > 0);
    buffer_append(&text, part, strlen(part));
  }
  buffer_append(&text, marks + 2, 2);
  return (const char *)text.data;
}

static Drawn draw(Fixture *fixture, Type type, uint32_t count);

/* Spans follow one another, repeat, or lie anywhere. */
static Drawn draw_columnar(Fixture *fixture, Type type, uint32_t count) {
  uint32_t extent = 1 + random_below(fixture, MOST_ROWS);
  Drawn children[3];
  Vector vectors[3];
  for (uint32_t i = 0; i < type.child_count; i++) {
    children[i] = draw(fixture, type.children[i], extent);
    vectors[i] = children[i].vector;
  }
  Span *spans = ARENA_NEW(&fixture->arena, Span, count);
  const char **texts = ARENA_NEW(&fixture->arena, const char *, count);
  bool follow = random_below(fixture, 2);
  Span span = {0};
  for (uint32_t i = 0; i < count; i++) {
    if (i == 0 || follow || random_below(fixture, 3) > 0) {
      span.start = follow ? (span.start + span.length) % extent : random_below(fixture, extent);
      uint32_t most = MIN(extent - span.start, 3);
      span.length = type.kind == TYPE_STRUCT ? 1 : random_below(fixture, most + 1);
    }
    spans[i] = span;
    texts[i] = span_text(fixture, type, children, span);
  }
  return (Drawn){nested_of_spans(&fixture->arena, type, spans, vectors, NULL), texts};
}

static Drawn draw(Fixture *fixture, Type type, uint32_t count) {
  Arena *arena = &fixture->arena;
  Drawn stored = (type_is_packed(type) ? draw_columnar : draw_leaves)(fixture, type, count);
  if (random_below(fixture, 3) == 0) {
    stored.vector = vector_pack(arena, &stored.vector, count);
  }
  uint32_t *indices = ARENA_NEW(arena, uint32_t, count);
  uint8_t *nulls = arena_allocate_zeroed(arena, count);
  Drawn drawn = {stored.vector, ARENA_NEW(arena, const char *, count)};
  VectorForm form = random_below(fixture, 2) ? VECTOR_FLAT : (VectorForm)random_below(fixture, 3);
  bool has_nulls = random_below(fixture, 2);
  for (uint32_t i = 0; i < count; i++) {
    indices[i] = form == VECTOR_FLAT       ? i
                 : form == VECTOR_CONSTANT ? 0
                                           : random_below(fixture, count);
    nulls[i] = form == VECTOR_CONSTANT && i > 0 ? nulls[0] : has_nulls && !random_below(fixture, 4);
    drawn.texts[i] = nulls[i] ? "null" : stored.texts[indices[i]];
  }
  drawn.vector.form = form;
  drawn.vector.nulls = has_nulls ? nulls : NULL;
  if (form == VECTOR_DICTIONARY) {
    drawn.vector.indices = indices;
    drawn.vector.entry_count = count;
  }
  return drawn;
}

static void check_row(Fixture *fixture, const Vector *packed, uint32_t row, const char *expected) {
  assert_false(vector_is_columnar(packed));
  Buffer text = {.context = fixture->context};
  nested_text(&fixture->arena, packed, row, &text);
  buffer_append(&text, "", 1);
  assert_string_equal((const char *)text.data, expected);
  buffer_release(&text);
}

static void check(Fixture *fixture, Vector vector, const char **texts, uint32_t count) {
  Vector packed = vector_pack(&fixture->arena, &vector, count);
  for (uint32_t i = 0; i < count; i++) {
    check_row(fixture, &packed, i, texts[i]);
  }
}

static void values_survive_packing_copying_and_unpacking(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    uint32_t count = 1 + random_below(fixture, MOST_ROWS);
    Drawn drawn = draw(fixture, draw_type(fixture, 0), count);
    check(fixture, drawn.vector, drawn.texts, count);
    check(fixture, vector_copy(&fixture->arena, &drawn.vector, count), drawn.texts, count);
    if (drawn.vector.type.kind != TYPE_STRUCT) {
      check(fixture, collections_unpack(&fixture->arena, &drawn.vector, count), drawn.texts, count);
    }
  }
}

static void a_batch_keeps_its_positions(void **state) {
  Fixture *fixture = *state;
  static const uint32_t selection[] = {1, 2, 7, 11};
  for (uint32_t round = 0; round < ROUNDS; round++) {
    Drawn drawn = draw(fixture, draw_type(fixture, 0), MOST_ROWS);
    Batch batch = {&drawn.vector, 1, COUNT_OF(selection), selection};
    Batch packed = batch_pack(&fixture->arena, &batch);
    for (size_t i = 0; i < COUNT_OF(selection); i++) {
      check_row(fixture, packed.columns, packed.selection[i], drawn.texts[selection[i]]);
    }
  }
}

static void rows_are_picked_from_several_vectors(void **state) {
  Fixture *fixture = *state;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    Type type = draw_type(fixture, 0);
    uint32_t counts[] = {5, 0, 7};
    Drawn parts[] = {draw(fixture, type, 5), draw(fixture, type, 1), draw(fixture, type, 7)};
    Vector vectors[] = {parts[0].vector, parts[1].vector, parts[2].vector};
    Vector all = vectors_concatenate(&fixture->arena, type, vectors, counts, COUNT_OF(counts));
    uint32_t rows[MOST_ROWS];
    const char *texts[MOST_ROWS];
    for (uint32_t i = 0; i < MOST_ROWS; i++) {
      uint32_t row = round % 2 ? i : random_below(fixture, MOST_ROWS + 1);
      rows[i] = row == MOST_ROWS ? NO_ELEMENT : row;
      texts[i] = row == MOST_ROWS ? "null"
                 : row < 5        ? parts[0].texts[row]
                                  : parts[2].texts[row - 5];
    }
    check(fixture, vector_pick(&fixture->arena, &all, rows, MOST_ROWS), texts, MOST_ROWS);
  }
}

static void a_shared_array_counts_for_each_row_but_is_packed_once(void **state) {
  Fixture *fixture = *state;
  Arena *arena = &fixture->arena;
  const uint32_t length = 100000;
  const Type type = {.kind = TYPE_ARRAY, .child_count = 1, .children = &T_LONG};
  Vector zeros = vector_flat(T_LONG, arena_allocate_zeroed(arena, sizeof(int64_t) * length), NULL);
  Vector one = arrays_of(arena, type, (Elements){(uint32_t[]){0, length}, zeros}, NULL, 1);
  Vector many = vector_take(arena, &one, arena_allocate_zeroed(arena, 4000), 1000);
  assert_int_equal(batch_rows_within(&(Batch){&many, 1, 1000, NULL}, 0, 1000, BATCH_MAX_BYTES), 10);
  Vector packed = vector_pack(arena, &many, 1000);
  Vector unpacked = collections_unpack(arena, &packed, 1000);
  assert_int_equal(array_lengths(arena, &unpacked, 1000)[999], length);
  assert_in_range(context_peak_bytes(fixture->context), 0, BATCH_MAX_BYTES);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(values_survive_packing_copying_and_unpacking),
      FIXTURE_TEST(a_batch_keeps_its_positions),
      FIXTURE_TEST(rows_are_picked_from_several_vectors),
      FIXTURE_TEST(a_shared_array_counts_for_each_row_but_is_packed_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
