#include "expr/host_request.h"

#include "vector/nested.h"
#include "vector/packed_layout.h"

enum {
  LARGEST_ROOM = 16 << 20
};

static HostArgument host_argument(Arena *arena, const Vector *vector, uint32_t count) {
  Vector packed = vector_pack(arena, vector, count);
  Vector flat = type_is_wide_decimal(vector->type) ? vector_widen(arena, &packed, count)
                                                   : vector_flatten(arena, &packed, count);
  return (HostArgument){flat.values, flat.nulls};
}

static const HostReply *send_request(const HostAsker *asker, Arena *arena, SeracBytes request) {
  const SeracHost *host = context_host(arena->context);
  int64_t size = 0;
  uint8_t *reply = NULL;
  bool served = host->evaluate(host->state, asker->host_expression, request, &size) &&
                size >= (int64_t)sizeof(HostReply);
  if (served) {
    reply = arena_allocate(arena, (size_t)size);
    served = host->copy_chunk(host->state, reply);
  }
  if (!served) {
    context_raise(arena->context, SERAC_ERROR_HOST, "the host could not evaluate an expression");
  }
  return (const HostReply *)reply;
}

static const StringView *view_results(HostAsker *asker, Arena *arena, const HostRequest *request,
                                      const uint8_t *overflow, uint32_t count) {
  const uint64_t *slots = request->values;
  StringView *views = ARENA_NEW(arena, StringView, count);
  size_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    size_t offset = slots[i] >> 32;
    const uint8_t *bytes = offset < request->room_bytes ? request->room + offset
                                                        : overflow + (offset - request->room_bytes);
    views[i] = string_view(bytes, (uint32_t)slots[i]);
    total += round_up(views[i].size, WORD_BYTES);
  }
  asker->row_bytes = total / MAX(count, 1) + WORD_BYTES;
  return views;
}

Batch host_ask(HostAsker *asker, Arena *arena, const Batch *arguments, bool *has_failed) {
  uint32_t count = arguments->row_count;
  Storage storage = type_is_wide_decimal(asker->type) ? STORAGE_INT128 : type_storage(asker->type);
  size_t width = storage == STORAGE_STRING ? WORD_BYTES : storage_width(storage);
  size_t size = sizeof(HostRequest) + sizeof(HostArgument) * arguments->column_count;
  HostRequest *request = arena_allocate(arena, size);
  request->row_count = count;
  request->values = arena_allocate_zeroed(arena, width * count);
  request->nulls = arena_allocate_zeroed(arena, count);
  request->room_bytes = round_up(MIN(asker->row_bytes * count / 8 * 9, LARGEST_ROOM), WORD_BYTES);
  request->room = arena_allocate(arena, request->room_bytes);
  for (uint32_t i = 0; i < arguments->column_count; i++) {
    request->arguments[i] = host_argument(arena, &arguments->columns[i], count);
  }
  const HostReply *reply = send_request(asker, arena, (SeracBytes){(const uint8_t *)request, size});
  uint32_t done = reply->done_rows;
  *has_failed = reply->has_failed != 0;
  Vector *results = ARENA_NEW(arena, Vector, 1);
  *results = (Vector){.type = asker->type,
                      .storage = storage,
                      .values = request->values,
                      .nulls = memchr(request->nulls, 1, done) == NULL ? NULL : request->nulls};
  if (storage == STORAGE_STRING) {
    results->values = view_results(asker, arena, request, reply->overflow, done);
  }
  return (Batch){results, 1, done, NULL};
}
