#include "parquet/plain.h"

static const char TOO_SHORT[] = "a page has too few values";

static const uint8_t *take_fixed(Plain *plain, uint32_t count) {
  size_t size = (size_t)count * plain->field->width;
  source_require(plain->source, size <= (size_t)(plain->end - plain->next), TOO_SHORT);
  plain->next += size;
  return plain->next - size;
}

/* Where the byte array at `next` ends. Its length can be read even at the end, in the padding. */
ALWAYS_INLINE const uint8_t *string_end(const Source *source, const uint8_t *next,
                                        const uint8_t *end) {
  size_t size = (size_t)load32(next) + 4;
  source_require(source, size <= (size_t)(end - next), TOO_SHORT);
  return next + size;
}

void plain_skip(Plain *plain, uint32_t count) {
  if (plain->field->width > 0) {
    take_fixed(plain, count);
    return;
  }
  const uint8_t *next = plain->next;
  for (uint32_t i = 0; i < count; i++) {
    next = string_end(plain->source, next, plain->end);
  }
  plain->next = next;
}

static void read_strings(Plain *plain, uint32_t count, StringView *views) {
  const Source *source = plain->source;
  const uint8_t *next = plain->next;
  const uint8_t *end = plain->end;
  for (uint32_t i = 0; i < count; i++) {
    const uint8_t *start = next;
    next = string_end(source, start, end);
    views[i] = string_view(start + 4, load32(start));
  }
  plain->next = next;
}

/* Notes every start and then picks, which mispredicts less than skipping from pick to pick. */
static void pick_strings(Plain *plain, Arena *arena, Pick pick, StringView *views) {
  const uint8_t **starts = ARENA_NEW(arena, const uint8_t *, pick.span);
  const Source *source = plain->source;
  const uint8_t *next = plain->next;
  const uint8_t *end = plain->end;
  for (uint32_t i = 0; i < pick.span; i++) {
    starts[i] = next;
    next = string_end(source, next, end);
  }
  plain->next = next;
  for (uint32_t i = 0; i < pick.count; i++) {
    const uint8_t *start = starts[pick.positions[i]];
    views[i] = string_view(start + 4, load32(start));
  }
}

static const StringView *read_views(Plain *plain, Arena *arena, Pick pick) {
  StringView *views = ARENA_NEW(arena, StringView, pick.count);
  uint32_t width = plain->field->width;
  if (width > 0) {
    const uint8_t *values = take_fixed(plain, pick.span);
    for (uint32_t i = 0; i < pick.count; i++) {
      size_t position = pick.positions == NULL ? i : pick.positions[i];
      views[i] = string_view(values + position * width, width);
    }
  } else if (pick.positions == NULL) {
    read_strings(plain, pick.count, views);
  } else {
    pick_strings(plain, arena, pick, views);
  }
  return views;
}

const void *plain_read(Plain *plain, Arena *arena, Pick pick) {
  if (plain_gives_views(plain->field)) {
    return read_views(plain, arena, pick);
  }
  size_t width = plain->field->width;
  const uint8_t *values = take_fixed(plain, pick.span);
  if (pick.positions == NULL && (uintptr_t)values % width == 0) {
    return values;
  }
  return pick_values(pick, arena, width, values);
}
