#include "stream_support.h"

typedef struct {
  uint32_t state;
  SeracBytes key;
  SeracBytes subkey;
  SeracBytes value; /* its data is NULL once it is removed */
} Stored;

static bool emit(void *state, SeracBytes rows, uint32_t count) {
  StreamHost *host = state;
  buffer_append(&host->results, rows.data, rows.size);
  for (; count > 0; count--) {
    bytes_take_run(host->fixture->context, &rows);
  }
  assert_int_equal(rows.size, 0);
  return true;
}

static Stored *next_entry(const StreamHost *host, const Stored *wanted, size_t *place) {
  Stored *entries = (Stored *)host->entries.data;
  while (*place < host->entries.size / sizeof(Stored)) {
    Stored *entry = &entries[(*place)++];
    if (entry->state == wanted->state && bytes_equal(entry->key, wanted->key) &&
        (wanted->subkey.data == NULL || bytes_equal(entry->subkey, wanted->subkey))) {
      return entry;
    }
  }
  return NULL;
}

static bool load(void *state, uint32_t which, SeracBytes key, SeracBytes subkey, size_t most_bytes,
                 SeracBytes *entries) {
  StreamHost *host = state;
  host->loads++;
  host->reply.size = 0;
  buffer_extend(&host->reply, 0);
  size_t place = 0;
  for (const Stored *entry;
       (entry = next_entry(host, &(Stored){which, key, subkey}, &place)) != NULL;) {
    if (entry->value.data != NULL) {
      buffer_append_run(&host->reply, entry->subkey);
      buffer_append_run(&host->reply, entry->value);
    }
  }
  *entries =
      (SeracBytes){host->reply.size > most_bytes ? NULL : host->reply.data, host->reply.size};
  return true;
}

static SeracBytes take_copy(StreamHost *host, SeracBytes *changes) {
  if (load32(changes->data) == UINT32_MAX) {
    *changes = (SeracBytes){changes->data + SIZE_BYTES, changes->size - SIZE_BYTES};
    return (SeracBytes){0};
  }
  SeracBytes run = bytes_take_run(host->fixture->context, changes);
  run.data = memcpy(arena_allocate(&host->fixture->arena, run.size), run.data, run.size);
  return run;
}

static bool store(void *state, SeracBytes changes) {
  StreamHost *host = state;
  Stored change = {0};
  while (changes.size > 0) {
    change.state = load32(changes.data);
    changes = (SeracBytes){changes.data + sizeof change.state, changes.size - sizeof change.state};
    SeracBytes key = take_copy(host, &changes);
    change.key = key.data == NULL ? change.key : key;
    change.subkey = take_copy(host, &changes);
    change.value = take_copy(host, &changes);
    if (change.key.data == NULL) {
      return false;
    }
    Stored *entry = next_entry(host, &change, &(size_t){0});
    *(entry != NULL ? entry : (Stored *)buffer_extend(&host->entries, sizeof change)) = change;
  }
  return true;
}

void stream_host_start(StreamHost *host, Fixture *fixture) {
  Buffer empty = {.context = fixture->context};
  *host = (StreamHost){{host, emit, NULL, load, store}, fixture, NULL, empty, empty, empty};
}

void stream_host_open(StreamHost *host, const Serac__StreamOperator *message) {
  serac_stream_close(host->stream);
  uint8_t *bytes =
      arena_allocate(&host->fixture->arena, serac__stream_operator__get_packed_size(message));
  SeracError error;
  host->stream = serac_stream_open(
      (SeracBytes){bytes, serac__stream_operator__pack(message, bytes)}, &host->callbacks, &error);
  if (host->stream == NULL) {
    fail_msg("%s", error.message);
  }
}

bool stream_host_push(StreamHost *host, uint32_t input, SeracBytes rows, SeracError *error) {
  uint8_t *place = serac_stream_input(host->stream, rows.size, error);
  if (place == NULL) {
    return false;
  }
  memcpy(place, rows.data, rows.size);
  return serac_stream_process(host->stream, input, &(uint32_t){0}, error);
}

uint64_t stream_host_checksum(const StreamHost *host) {
  uint64_t sum = 0;
  for (SeracBytes rows = {host->results.data, host->results.size}; rows.size > 0;) {
    BinaryRow row = bytes_take_run(host->fixture->context, &rows);
    uint64_t hash = state_hash((SeracBytes){row.data + 1, row.size - 1});
    sum += row_retracts(row) ? -hash : hash;
  }
  return sum;
}

void write_event(Buffer *out, Change change, int32_t key, int64_t value, int64_t time) {
  static const uint8_t slots[] = {EVENT_SLOTS};
  static const uint8_t letters[] = "the quick brown fox jumps over the lazy dog";
  Shape shape = shape_of(slots, EVENT_FIELDS);
  RowWriter writer = row_begin(out, &shape, change);
  row_put_scalar(&writer, (Scalar){.number = key});
  row_put_scalar(&writer, (Scalar){.number = value});
  if (value % 7 == 0) {
    row_put_null(&writer);
  } else {
    row_put_scalar(&writer, (Scalar){.text = {letters + value % 11, (size_t)value % 29}});
  }
  row_put_scalar(&writer, (Scalar){.number = time});
  row_end(&writer);
}
