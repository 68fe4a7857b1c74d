/* What a source asks a host to fetch ahead, for row groups that are lists of ranges. */
#include "source/source.h"
#include "support.h"

enum {
  MIB = 1 << 20,
  PAGE = 100 << 10,
  MAX_HELD = 64,
  FILE_BYTES = 200 * MIB,
};

/* A store of one file, whose bytes follow from their offsets. */
static struct {
  ByteRange held[MAX_HELD];
  size_t held_count;
  uint64_t room;
  uint64_t request_bytes;
  uint64_t fetched_bytes;
  uint32_t fetches;
  uint32_t misses; /* reads that began outside all held ranges */
  uint32_t closes;
  bool failing;
} store;

static uint8_t byte_at(uint64_t offset) {
  return (uint8_t)(offset * 31 + (offset >> 13));
}

static ByteRange *held_at(uint64_t offset) {
  for (size_t i = 0; i < store.held_count; i++) {
    if (offset - store.held[i].offset < store.held[i].size) {
      return &store.held[i];
    }
  }
  return NULL;
}

static bool store_size(void *state, const char *location, uint64_t *size) {
  (void)state, (void)location;
  *size = FILE_BYTES;
  return true;
}

static bool store_request_size(void *state, const char *location, uint64_t *size) {
  (void)state, (void)location;
  *size = store.request_bytes;
  return true;
}

static bool store_read(void *state, const char *location, uint64_t offset, size_t size,
                       uint8_t *destination) {
  (void)state, (void)location;
  store.misses += held_at(offset) == NULL;
  for (size_t i = 0; i < size; i++) {
    destination[i] = byte_at(offset + i);
  }
  return true;
}

static bool store_fetch(void *state, const char *location, uint64_t offset, size_t size,
                        bool *held) {
  (void)state, (void)location;
  assert_in_range(size, 1, store.request_bytes);
  assert_true(offset + size <= FILE_BYTES);
  if (held_at(offset) == NULL && size <= store.room && store.held_count < MAX_HELD) {
    store.held[store.held_count++] = (ByteRange){offset, size};
    store.room -= size;
    store.fetched_bytes += size;
    store.fetches++;
  }
  *held = held_at(offset) != NULL;
  return !store.failing;
}

static bool store_drop(void *state, const char *location, uint64_t offset, size_t size) {
  (void)state, (void)location;
  ByteRange *range = held_at(offset);
  if (range != NULL) {
    assert_int_equal(range->size, size);
    store.room += size;
    *range = store.held[--store.held_count];
  }
  return true;
}

static bool store_close(void *state, const char *location) {
  (void)state;
  assert_string_equal(location, "file");
  store.closes++;
  return true;
}

static Source *open_source(Fixture *fixture, uint64_t room) {
  memset(&store, 0, sizeof store);
  store.room = room;
  store.request_bytes = (uint64_t)4 * MIB;
  fixture->host.file_request_size = store_request_size;
  fixture->host.file_size = store_size;
  fixture->host.file_read = store_read;
  fixture->host.file_fetch = store_fetch;
  fixture->host.file_drop = store_drop;
  fixture->host.file_close = store_close;
  Source *source = CONTEXT_NEW(fixture->context, Source, 1);
  source_init(source, fixture->context);
  source_open(source, "file", NULL);
  return source;
}

/* Row groups of two columns, each followed by a gap. */
typedef struct {
  uint64_t sizes[2];
  uint64_t gap;
} Shape;

static ByteRange column_of(Shape shape, uint32_t group, uint32_t column) {
  uint64_t start = 4 + group * (shape.sizes[0] + shape.sizes[1] + 2 * shape.gap);
  return (ByteRange){start + column * (shape.sizes[0] + shape.gap), shape.sizes[column]};
}

static void plan(Source *source, Shape shape, uint32_t group) {
  source_plan(source, (ByteRange[]){column_of(shape, group, 1), column_of(shape, group, 0)}, 2);
}

static void expect(Source *source, Shape shape, uint32_t groups) {
  for (uint32_t group = 0; group < groups; group++) {
    plan(source, shape, group);
    source_expect(source);
  }
}

static void begin(Source *source, Shape shape, uint32_t group) {
  plan(source, shape, group);
  source_begin(source);
}

/* Reads both columns in step, as rows need them. */
static void read_group(Source *source, Shape shape, uint32_t group) {
  SourceWindow windows[] = {{.bytes.context = source->context}, {.bytes.context = source->context}};
  uint64_t steps = MAX(shape.sizes[0], shape.sizes[1]) / PAGE + 1;
  for (uint64_t step = 0; step < steps; step++) {
    for (uint32_t column = 0; column < 2; column++) {
      ByteRange whole = column_of(shape, group, column);
      ByteRange page = {whole.offset + whole.size * step / steps, whole.size / steps};
      const uint8_t *bytes = source_view(source, &windows[column], page, whole.offset + whole.size);
      assert_int_equal(bytes[0], byte_at(page.offset));
      assert_int_equal(bytes[page.size - 1], byte_at(page.offset + page.size - 1));
    }
  }
  buffer_release(&windows[0].bytes);
  buffer_release(&windows[1].bytes);
}

static void neighbours_share_a_request(void **state) {
  Source *source = open_source(*state, FILE_BYTES);
  Shape near = {{PAGE, PAGE}, PAGE};
  expect(source, near, 1);
  assert_int_equal(store.fetches, 0);
  begin(source, near, 0);
  read_group(source, near, 0);
  assert_int_equal(store.fetches, 1);
  assert_int_equal(store.misses, 0);
  source_close(source);
  source_close(source);
  assert_int_equal(store.closes, 1);
}

static void the_lead_grows_until_a_row_group_is_passed_over(void **state) {
  Source *source = open_source(*state, FILE_BYTES);
  Shape shape = {{PAGE, PAGE}, 0};
  expect(source, shape, 40);
  const uint32_t groups[] = {0, 1, 2, 20, 21};
  const size_t held[] = {2, 4, 8, 1, 2};
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    begin(source, shape, groups[i]);
    read_group(source, shape, groups[i]);
    assert_int_equal(store.held_count, held[i]);
  }
  assert_int_equal(store.misses, 0);
}

static void a_row_group_larger_than_the_room_streams_through_it(void **state) {
  Source *source = open_source(*state, (uint64_t)16 * MIB);
  Shape shape = {{(uint64_t)30 * MIB, (uint64_t)9 * MIB}, MIB};
  expect(source, shape, 2);
  for (uint32_t group = 0; group < 2; group++) {
    begin(source, shape, group);
    read_group(source, shape, group);
  }
  assert_int_equal(store.misses, 0);
  assert_int_equal(store.fetched_bytes, 78 * MIB);
  assert_true(context_peak_bytes(source->context) < MIB);
}

static void a_host_that_likes_long_requests_gets_few(void **state) {
  const Shape shapes[] = {{{(uint64_t)20 * MIB, (uint64_t)11 * MIB}, PAGE},
                          {{(uint64_t)20 * MIB, (uint64_t)11 * MIB}, MIB},
                          {{(uint64_t)60 * MIB, (uint64_t)20 * MIB}, MIB},
                          {{(uint64_t)60 * MIB, MIB}, 0}};
  const uint32_t fetches[] = {1, 2, 6, 3};
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    Source *source = open_source(*state, (uint64_t)64 * MIB);
    store.request_bytes = (uint64_t)32 * MIB;
    source_open(source, "file", NULL);
    expect(source, shapes[i], 1);
    begin(source, shapes[i], 0);
    read_group(source, shapes[i], 0);
    assert_int_equal(store.fetches, fetches[i]);
    assert_int_equal(store.misses, 0);
  }
}

static void reads_are_large_once_the_host_gives_its_memory_up(void **state) {
  Source *source = open_source(*state, FILE_BYTES);
  Shape shape = {{(uint64_t)7 * MIB, (uint64_t)6 * MIB}, MIB};
  expect(source, shape, 1);
  begin(source, shape, 0);
  store.held_count = 0;
  store.room = 0;
  read_group(source, shape, 0);
  assert_int_equal(store.misses, 2);
}

static void impossible_ranges_are_not_fetched(void **state) {
  Source *source = open_source(*state, FILE_BYTES);
  ByteRange ranges[] = {
      {9, 0}, {10, (uint64_t)5 * MIB}, {20, 30}, {FILE_BYTES - 1, 2}, {7, UINT64_MAX}};
  source_plan(source, ranges, COUNT_OF(ranges));
  source_expect(source);
  source_begin(source);
  assert_int_equal(store.fetched_bytes, 5 * MIB);
}

static void begin_planned(void *source) {
  source_begin(source);
}

static void a_failing_host_stops_the_scan(void **state) {
  Source *source = open_source(*state, FILE_BYTES);
  expect(source, (Shape){{PAGE, PAGE}, 0}, 1);
  store.failing = true;
  assert_false(context_try(source->context, begin_planned, source));
  assert_int_equal(context_error(source->context)->kind, SERAC_ERROR_HOST);
}

static void read_two_row_groups(void *fixture) {
  Source *source = open_source(fixture, MIB);
  Shape shape = {{PAGE, PAGE}, MIB};
  expect(source, shape, 2);
  for (uint32_t group = 0; group < 2; group++) {
    begin(source, shape, group);
    read_group(source, shape, group);
  }
}

static void any_allocation_may_fail(void **state) {
  (void)state;
  fixture_fail_each_allocation(read_two_row_groups);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(neighbours_share_a_request),
      FIXTURE_TEST(the_lead_grows_until_a_row_group_is_passed_over),
      FIXTURE_TEST(a_row_group_larger_than_the_room_streams_through_it),
      FIXTURE_TEST(a_host_that_likes_long_requests_gets_few),
      FIXTURE_TEST(reads_are_large_once_the_host_gives_its_memory_up),
      FIXTURE_TEST(impossible_ranges_are_not_fetched),
      FIXTURE_TEST(a_failing_host_stops_the_scan),
      cmocka_unit_test(any_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
