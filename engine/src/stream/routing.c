/* Flink's choice of a task for each row: by the key's group, from two rounds of Murmur3. */
#include "plan/run.h"
#include "serac_stream.h"
#include "stream/operator.h"

typedef struct {
  Run run;
  const SeracRouting *routing;
  SeracBytes rows;
  uint8_t *destination;
  uint32_t *totals;
} Routing;

static uint32_t rotate(uint32_t word, int bits) {
  return word << bits | word >> (32 - bits);
}

static uint32_t murmur(const uint8_t *bytes, size_t size, uint32_t hash) {
  for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
    hash ^= rotate(load32(bytes + i) * 0xcc9e2d51, 15) * 0x1b873593;
    hash = rotate(hash, 13) * 5 + 0xe6546b64;
  }
  hash ^= (uint32_t)size;
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return hash ^ hash >> 16;
}

static uint32_t channel_of(const SeracRouting *routing, BinaryRow key) {
  uint32_t code = murmur(key.data, key.size, 42);
  uint32_t mixed = murmur((const uint8_t *)&code, sizeof code, 0);
  uint32_t magnitude = (mixed >> 31 ? -mixed : mixed) & INT32_MAX;
  return magnitude % routing->key_groups * routing->channels / routing->key_groups;
}

static void route(void *argument) {
  Routing *self = argument;
  const SeracRouting *routing = self->routing;
  Context *context = self->run.execution.context;
  Arena arena = {.context = context};
  Buffer key = {.context = context};
  Shape shape = shape_checked(context, routing->shape.data, routing->shape.size);
  Fields keys = fields_of(context, &shape, routing->keys, routing->key_count);
  uint32_t count = 0;
  const BinaryRow *rows = rows_index(&arena, &shape, self->rows, &count);
  uint32_t *channels = ARENA_NEW(&arena, uint32_t, count);
  memset(self->totals, 0, 2 * sizeof(uint32_t) * routing->channels);
  for (uint32_t i = 0; i < count; i++) {
    key.size = 0;
    channels[i] = channel_of(routing, row_write_key(&key, &keys, &shape, rows[i]));
    uint32_t *totals = &self->totals[(size_t)2 * channels[i]];
    totals[0] += SIZE_BYTES + (uint32_t)rows[i].size;
    totals[1]++;
  }
  uint8_t **places = ARENA_NEW(&arena, uint8_t *, routing->channels);
  uint8_t *next = self->destination;
  for (size_t i = 0; i < routing->channels; i++) {
    places[i] = next;
    next += self->totals[2 * i];
  }
  for (uint32_t i = 0; i < count; i++) {
    memcpy(places[channels[i]], rows[i].data - SIZE_BYTES, SIZE_BYTES + rows[i].size);
    places[channels[i]] += SIZE_BYTES + rows[i].size;
  }
}

bool serac_stream_route(const SeracRouting *routing, SeracBytes rows, uint8_t *destination,
                        uint32_t *totals, SeracError *error) {
  Routing *self = run_create(sizeof *self, &UNBUDGETED_HOST, error);
  if (self == NULL) {
    return false;
  }
  self->routing = routing;
  self->rows = rows;
  self->destination = destination;
  self->totals = totals;
  bool routed = run_guarded(&self->run, route, self, error);
  run_free(&self->run);
  return routed;
}
