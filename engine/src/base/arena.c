#include "base/arena.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

/* Chunks double between these sizes. The largest, with its headers, fills whole huge pages. */
static const size_t SMALLEST_CHUNK = 4 << 10;
static const size_t LARGEST_CHUNK = (8 << 20) - 256;

struct ArenaChunk {
  ArenaChunk *next;
  size_t size;
  _Alignas(16) uint8_t bytes[];
};

static void rewind_chunk(Arena *arena) {
  arena->next = arena->chunks->bytes;
  arena->available = arena->chunks->size;
  ASAN_POISON_MEMORY_REGION(arena->next, arena->available);
}

static void add_chunk(Arena *arena, size_t size) {
  ArenaChunk *chunk = context_allocate(arena->context, sizeof *chunk + size);
  chunk->next = arena->chunks;
  chunk->size = size;
  arena->chunks = chunk;
  arena->capacity += size;
  rewind_chunk(arena);
}

void *arena_allocate(Arena *arena, size_t size) {
  size_t taken = round_up(size, 16);
  if (UNLIKELY(taken > arena->available || arena->chunks == NULL)) {
    size_t usual = MIN(MAX(arena->capacity, SMALLEST_CHUNK), LARGEST_CHUNK);
    arena_expect(arena, MAX(taken, usual));
    add_chunk(arena, MAX(taken, usual));
  }
  void *memory = arena->next;
  arena->next += taken;
  arena->available -= taken;
  ASAN_UNPOISON_MEMORY_REGION(memory, size + MEMORY_PADDING);
  return memory;
}

void *arena_allocate_zeroed(Arena *arena, size_t size) {
  return memset(ARENA_NEW(arena, uint8_t, size), 0, size);
}

void arena_expect(Arena *arena, size_t bytes) {
  if (arena->limit != 0 && arena->capacity + bytes > arena->limit) {
    arena->limit = 0; /* tells arena_try whose error this is */
    context_raise(arena->context, SERAC_ERROR_MEMORY, "an arena has reached its limit");
  }
}

static void free_chunks_after(Arena *arena, const ArenaChunk *kept) {
  while (arena->chunks != kept) {
    ArenaChunk *chunk = arena->chunks;
    arena->chunks = chunk->next;
    context_free(arena->context, chunk);
  }
}

bool arena_try(Arena *arena, size_t bytes, void (*body)(void *), void *argument) {
  assert(arena->limit == 0);
  Arena before = *arena;
  arena->limit = arena->capacity + bytes;
  bool finished = context_try(arena->context, body, argument);
  bool reached_limit = arena->limit == 0;
  arena->limit = 0;
  if (reached_limit) {
    free_chunks_after(arena, before.chunks);
    *arena = before;
  } else if (!finished) {
    context_raise_again(arena->context);
  }
  return finished;
}

void arena_reset(Arena *arena) {
  if (arena->chunks == NULL) {
    return;
  }
  if (arena->chunks->next == NULL) {
    rewind_chunk(arena);
    return;
  }
  size_t capacity = arena->capacity;
  arena_release(arena);
  add_chunk(arena, MIN(capacity, LARGEST_CHUNK));
}

void arena_release(Arena *arena) {
  free_chunks_after(arena, NULL);
  *arena = (Arena){.context = arena->context};
}
