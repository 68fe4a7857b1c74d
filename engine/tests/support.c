#include "support.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "vector/store.h"

struct FixtureChunk {
  FixtureChunk *next;
  size_t size;
  uint8_t bytes[];
};

struct FixtureFile {
  FixtureFile *next;
  uint32_t number;
  FILE *stream;
  char *bytes;
  size_t size;
};

bool fixture_call_succeeds(Fixture *fixture) {
  return fixture->calls_until_failure == 0 || --fixture->calls_until_failure > 0;
}

static FixtureFile **find_spill_file(Fixture *fixture, uint32_t number) {
  FixtureFile **link = &fixture->spill_files;
  while (*link != NULL && (*link)->number != number) {
    link = &(*link)->next;
  }
  return link;
}

static bool spill_write(void *state, uint32_t number, SeracBytes bytes) {
  Fixture *fixture = state;
  FixtureFile **link = find_spill_file(fixture, number);
  if (*link == NULL) {
    *link = calloc(1, sizeof **link);
    (*link)->number = number;
    (*link)->stream = open_memstream(&(*link)->bytes, &(*link)->size);
  }
  fixture->spilled_bytes += fwrite(bytes.data, 1, bytes.size, (*link)->stream);
  return fflush((*link)->stream) == 0 && fixture_call_succeeds(fixture);
}

static bool spill_read(void *state, uint32_t number, uint64_t offset, size_t size,
                       uint8_t *destination) {
  const FixtureFile *file = *find_spill_file(state, number);
  if (file == NULL || offset + size > file->size) {
    fail_msg("a read outside spill file %u", number);
    return false;
  }
  memcpy(destination, file->bytes + offset, size);
  return fixture_call_succeeds(state);
}

static bool spill_remove(void *state, uint32_t number) {
  FixtureFile **link = find_spill_file(state, number);
  FixtureFile *file = *link;
  assert_non_null(file);
  *link = file->next;
  assert_int_equal(fclose(file->stream), 0);
  free(file->bytes);
  free(file);
  return true;
}

static int64_t reserve(void *state, int64_t bytes) {
  Fixture *fixture = state;
  int64_t granted = MAX(0, MIN(bytes, fixture->budget_bytes - fixture->reserved_bytes));
  fixture->reserved_bytes += granted;
  return granted;
}

static void release(void *state, int64_t bytes) {
  ((Fixture *)state)->reserved_bytes -= bytes;
}

static bool next_chunk(void *state, uint32_t input, int64_t *size) {
  Fixture *fixture = state;
  fixture->announced = fixture->inputs[input];
  *size = -1;
  if (fixture->announced != NULL) {
    fixture->inputs[input] = fixture->announced->next;
    *size = (int64_t)fixture->announced->size;
  }
  return fixture_call_succeeds(fixture);
}

static bool copy_chunk(void *state, uint8_t *destination) {
  const FixtureChunk *chunk = ((Fixture *)state)->announced;
  memcpy(destination, chunk->bytes, chunk->size);
  return true;
}

static bool file_size(void *state, const char *location, uint64_t *size) {
  (void)state;
  struct stat status = {0};
  bool found = stat(location, &status) == 0;
  *size = (uint64_t)status.st_size;
  return found;
}

static bool file_read(void *state, const char *location, uint64_t offset, size_t size,
                      uint8_t *destination) {
  int file = open(location, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  bool whole = pread(file, destination, size, (off_t)offset) == (ssize_t)size;
  close(file);
  return whole && fixture_call_succeeds(state);
}

/* All the digits, so that a test can tell that the host was asked. */
static bool print_real(void *state, double value, bool is_float, char *text) {
  (void)snprintf(text, SERAC_REAL_TEXT_BYTES, "%.*E", is_float ? 8 : 16, value);
  return fixture_call_succeeds(state);
}

/* Whatever the function, it is x less twice y. */
static bool maths(void *state, uint32_t function, double *xs, const double *ys, uint32_t count) {
  (void)function;
  for (uint32_t i = 0; i < count; i++) {
    xs[i] -= 2 * ys[i];
  }
  return fixture_call_succeeds(state);
}

Fixture *fixture_create(void) {
  Fixture *fixture = calloc(1, sizeof *fixture);
  assert_non_null(fixture);
  fixture->host = (SeracHost){.state = fixture,
                              .reserve = reserve,
                              .release = release,
                              .next_chunk = next_chunk,
                              .copy_chunk = copy_chunk,
                              .file_size = file_size,
                              .file_read = file_read,
                              .maths = maths,
                              .print_real = print_real,
                              .spill_write = spill_write,
                              .spill_read = spill_read,
                              .spill_remove = spill_remove};
  fixture->budget_bytes = (int64_t)4 << 30;
  fixture->context = context_create(&fixture->host);
  fixture->execution = (Execution){
      .context = fixture->context, .batch_rows = 1024, .tables = {true, true, true, true}};
  fixture->arena.context = fixture->context;
  return fixture;
}

void fixture_destroy(Fixture *fixture) {
  context_destroy(fixture->context);
  assert_int_equal(fixture->reserved_bytes, 0);
  while (fixture->spill_files != NULL) {
    spill_remove(fixture, fixture->spill_files->number);
  }
  free(fixture);
}

int fixture_setup(void **state) {
  *state = fixture_create();
  return 0;
}

int fixture_teardown(void **state) {
  fixture_destroy(*state);
  return 0;
}

void fixture_add_chunk(Fixture *fixture, uint32_t input, SeracBytes chunk) {
  FixtureChunk **last = &fixture->inputs[input];
  while (*last != NULL) {
    last = &(*last)->next;
  }
  *last = arena_allocate_zeroed(&fixture->arena, sizeof(FixtureChunk) + chunk.size);
  (*last)->size = chunk.size;
  memcpy((*last)->bytes, chunk.data, chunk.size);
}

uint64_t fixture_random(Fixture *fixture) {
  fixture->random += 0x9E3779B97F4A7C15;
  UInt128 product = (UInt128)fixture->random * (fixture->random ^ 0xD1B54A32D192ED03);
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static Int128 parse_integer(const char *text, size_t size) {
  bool negative = text[0] == '-';
  Int128 value = 0;
  for (size_t i = negative; i < size; i++) {
    value = value * 10 + (text[i] - '0');
  }
  return negative ? -value : value;
}

static Vector parse_value(Arena *arena, Type type, const char *text, size_t size) {
  Storage storage = type_storage(type);
  union {
    Int128 integer;
    double real;
    float single;
  } value = {0};
  SeracBytes bytes = {(const uint8_t *)&value, storage_width(storage)};
  if (size == 4 && memcmp(text, "null", 4) == 0) {
    bytes.data = NULL;
  } else if (storage == STORAGE_STRING) {
    bytes = (SeracBytes){(const uint8_t *)text, size};
  } else if (storage == STORAGE_DOUBLE) {
    value.real = strtod(text, NULL);
  } else if (storage == STORAGE_FLOAT) {
    value.single = strtof(text, NULL);
  } else {
    value.integer = parse_integer(text, size);
    bytes.size = type.kind == TYPE_DECIMAL ? sizeof(Int128) : bytes.size;
  }
  return vector_constant(arena, type, bytes);
}

Batch fixture_batch(Fixture *fixture, Schema schema, const char *table) {
  RowStore store;
  row_store_init(&store, fixture->context, schema);
  Vector *row = ARENA_NEW(&fixture->arena, Vector, schema.count);
  while (*table != '\0') {
    for (uint32_t i = 0; i < schema.count; i++) {
      size_t size = strcspn(table, "|;");
      row[i] = parse_value(&fixture->arena, schema.types[i], table, size);
      table += size + (table[size] != '\0');
    }
    row_store_append(&store, &(Batch){row, schema.count, 1, NULL});
  }
  return row_store_batch(&store);
}

typedef struct {
  Operator base;
  Batch rows;
  uint32_t position;
  RowStore copy;
} Source;

static bool source_step(Operator *self, Batch *batch) {
  Source *source = (Source *)self;
  uint32_t count = MIN(source->rows.row_count - source->position, self->execution->batch_rows);
  Batch slice = batch_slice(&self->scratch, &source->rows, source->position, count);
  source->position += count;
  row_store_clear(&source->copy);
  row_store_append(&source->copy, &slice);
  *batch = row_store_batch(&source->copy);
  return count > 0;
}

Operator *fixture_source(Fixture *fixture, Batch rows) {
  Type *types = ARENA_NEW(&fixture->arena, Type, rows.column_count);
  for (uint32_t i = 0; i < rows.column_count; i++) {
    types[i] = rows.columns[i].type;
  }
  Schema schema = {types, rows.column_count};
  Source *source = operator_create(&fixture->execution, sizeof *source, schema, source_step);
  source->rows = rows;
  row_store_init(&source->copy, fixture->context, schema);
  return &source->base;
}

static void append_text(Buffer *text, const void *bytes, size_t size) {
  memcpy(buffer_extend(text, size), bytes, size);
}

static void append_integer(Buffer *text, Int128 value) {
  char digits[41];
  size_t start = sizeof digits;
  UInt128 rest = value < 0 ? -(UInt128)value : (UInt128)value;
  do {
    digits[--start] = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest > 0);
  if (value < 0) {
    digits[--start] = '-';
  }
  append_text(text, digits + start, sizeof digits - start);
}

static void append_value(Buffer *text, const Vector *vector, uint32_t row) {
  SeracBytes bytes = vector_value_bytes(vector, row);
  const void *value = bytes.data;
  char real[32];
  if (value == NULL) {
    append_text(text, "null", 4);
  } else if (vector->storage == STORAGE_STRING) {
    append_text(text, value, bytes.size);
  } else if (vector->storage == STORAGE_DOUBLE || vector->storage == STORAGE_FLOAT) {
    double number = bytes.size == sizeof(double) ? *(const double *)value : *(const float *)value;
    append_text(text, real, (size_t)snprintf(real, sizeof real, "%.17g", number));
  } else {
    Int128 integer = bytes.data[bytes.size - 1] >= 128 ? -1 : 0;
    memcpy(&integer, value, bytes.size);
    append_integer(text, integer);
  }
}

/* Appends each live row as a C string. */
static void append_rows(Buffer *text, const Batch *batch) {
  for (uint32_t row = 0; row < batch->row_count; row++) {
    for (uint32_t i = 0; i < batch->column_count; i++) {
      append_text(text, "|", i > 0);
      append_value(text, &batch->columns[i], batch->selection ? batch->selection[row] : row);
    }
    append_text(text, "", 1);
  }
}

static int compare_lines(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *join_rows(Buffer *rows, size_t count, bool sorted) {
  const char **lines = CONTEXT_NEW(rows->context, const char *, count);
  for (size_t i = 0, start = 0; i < count; i++) {
    lines[i] = (const char *)rows->data + start;
    start += strlen(lines[i]) + 1;
  }
  if (sorted) {
    qsort(lines, count, sizeof *lines, compare_lines);
  }
  Buffer text = {.context = rows->context};
  for (size_t i = 0; i < count; i++) {
    append_text(&text, ";", i > 0);
    append_text(&text, lines[i], strlen(lines[i]));
  }
  append_text(&text, "", 1);
  context_free(rows->context, lines);
  buffer_release(rows);
  return (const char *)text.data;
}

const char *fixture_format(Fixture *fixture, const Batch *batch) {
  Buffer rows = {.context = fixture->context};
  append_rows(&rows, batch);
  return join_rows(&rows, batch->row_count, false);
}

const char *fixture_drain(Fixture *fixture, Operator *source, bool sorted) {
  Buffer rows = {.context = fixture->context};
  size_t count = 0;
  for (const Batch *batch = operator_next(source); batch != NULL; batch = operator_next(source)) {
    assert_in_range(batch->row_count, 1, source->execution->batch_rows);
    assert_int_equal(batch->column_count, source->schema.count);
    append_rows(&rows, batch);
    count += batch->row_count;
  }
  return join_rows(&rows, count, sorted);
}

void fixture_fail_each_allocation(void (*body)(void *fixture)) {
  bool passed = false;
  for (uint64_t nth = 1; !passed; nth++) {
    Fixture *fixture = fixture_create();
    context_fail_allocation(fixture->context, nth);
    passed = context_try(fixture->context, body, fixture);
    if (passed) {
      assert_true(nth > 1);
    } else {
      assert_int_equal(context_error(fixture->context)->kind, SERAC_ERROR_MEMORY);
    }
    fixture_destroy(fixture);
  }
}

void fixture_fail_each_call(void (*body)(void *fixture)) {
  for (uint64_t nth = 1;; nth++) {
    Fixture *fixture = fixture_create();
    fixture->calls_until_failure = nth;
    bool passed = context_try(fixture->context, body, fixture);
    bool reached = fixture->calls_until_failure == 0;
    SeracErrorKind kind = context_error(fixture->context)->kind;
    fixture_destroy(fixture);
    assert_true(passed != reached);
    if (passed) {
      assert_true(nth > 1);
      return;
    }
    assert_true(kind == SERAC_ERROR_HOST || kind == SERAC_ERROR_FILE);
  }
}
