/* Bump allocation for things that die together: one batch's scratch, or a store's strings. */
#ifndef SERAC_BASE_ARENA_H
#define SERAC_BASE_ARENA_H

#include "base/context.h"

typedef struct ArenaChunk ArenaChunk;

/* Start one as `(Arena){.context = context}`. */
typedef struct {
  Context *context;
  ArenaChunk *chunks; /* newest first */
  uint8_t *next;      /* the free part of the newest chunk */
  size_t available;
  size_t capacity; /* bytes in all chunks */
  size_t limit;    /* on the capacity, within arena_try; else zero */
} Arena;

/* Returns uninitialized memory, 16-byte aligned. The MEMORY_PADDING bytes after it may be read,
 * and may be written until the arena's next allocation. */
void *arena_allocate(Arena *arena, size_t size);

/* Returns `count` uninitialized elements, whose padding stays writable. */
#define ARENA_NEW(arena, type, count)                                                              \
  ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count) + MEMORY_PADDING))

/* Returns zeroed memory. */
void *arena_allocate_zeroed(Arena *arena, size_t size);

/* Runs `body`, but unwinds it and returns false as soon as the arena would grow by more than
 * `bytes`. What it had allocated is then forgotten. Errors pass. Calls on one arena do not nest. */
bool arena_try(Arena *arena, size_t bytes, void (*body)(void *), void *argument);

/* Within arena_try, unwinds now if allocating `bytes` would. Elsewhere it does nothing. */
void arena_expect(Arena *arena, size_t bytes);

/* Forgets all allocations, and keeps enough memory to repeat them in one chunk. */
void arena_reset(Arena *arena);

/* Forgets all allocations and frees the memory. The arena can be used again. */
void arena_release(Arena *arena);

#endif
