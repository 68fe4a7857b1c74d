#include "exec/aggregate/saved_states.h"

#include <xxhash.h>

enum {
  HAS_PIECES = 1 << ACCUMULATOR_ARRAYS,
  MOST_INLINE_BYTES = 64 << 10,
  CHUNK_BYTES = 256 << 10 /* of large pieces, written, read and checksummed at once */
};

/* What an accumulator knows of all its groups. */
typedef struct StateShape {
  size_t widths[ACCUMULATOR_ARRAYS];
  UInt128 total_bound;
  uint64_t recent_bound;
} StateShape;

/* Where large pieces went. */
typedef struct {
  uint64_t offset;
  uint64_t checksum;
} Place;

void saved_states_init(SavedStates *saved, const Operator *owner, uint32_t aggregate_count) {
  *saved = (SavedStates){CONTEXT_NEW(owner->context, StateShape, aggregate_count),
                         {.execution = owner->execution, .owner = owner}};
}

void saved_states_destroy(SavedStates *saved) {
  spill_file_remove(&saved->large_pieces);
  context_free(saved->large_pieces.execution->context, saved->shapes);
}

typedef struct {
  Visitor base;
  Buffer *bytes;
  SpillFile *file; /* if set, `bytes` is a chunk on its way there */
  uint64_t checksum;
} Saver;

static void write_chunk(Saver *saver) {
  Buffer *chunk = saver->bytes;
  saver->checksum = XXH3_64bits_withSeed(chunk->data, chunk->size, saver->checksum);
  spill_file_append(saver->file, (SeracBytes){chunk->data, chunk->size});
  chunk->size = 0;
}

static void save_bytes(Saver *saver, const uint8_t *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    if (saver->file != NULL && saver->bytes->size == CHUNK_BYTES) {
      write_chunk(saver);
    }
    size_t taken = saver->file == NULL ? size : MIN(size - done, CHUNK_BYTES - saver->bytes->size);
    buffer_append(saver->bytes, bytes + done, taken);
    done += taken;
  }
}

static void *save_piece(Visitor *visitor, void *piece, size_t size) {
  static const uint8_t padding[PIECE_ALIGNMENT];
  save_bytes((Saver *)visitor, piece, size);
  save_bytes((Saver *)visitor, padding, round_up(size, PIECE_ALIGNMENT) - size);
  return piece;
}

static Place save_large_pieces(SpillFile *file, Accumulator *accumulator, uint32_t group) {
  uint64_t offset = file->size;
  Buffer chunk = {.context = file->execution->context};
  Saver saver = {.base.visit = save_piece, .bytes = &chunk, .file = file};
  accumulator->functions->visit(accumulator, group, &saver.base);
  write_chunk(&saver);
  buffer_release(&chunk);
  return (Place){offset, saver.checksum};
}

static void save_state(SavedStates *saved, uint32_t aggregate, Accumulator *accumulator,
                       uint32_t group, Buffer *value) {
  uint64_t piece_bytes = accumulator_piece_bytes(accumulator, group);
  size_t start = value->size;
  uint8_t contents = piece_bytes > 0 ? HAS_PIECES : 0;
  buffer_extend(value, sizeof contents);
  for (uint32_t i = 0; i < ACCUMULATOR_ARRAYS; i++) {
    GroupArray *array = &accumulator->arrays[i];
    if (array->bytes.size > 0 && (accumulator->functions->room_arrays & 1 << i) == 0) {
      const uint8_t *elements = group_array(array, array->width, (size_t)group + 1);
      buffer_append(value, elements + array->width * group, array->width);
      saved->shapes[aggregate].widths[i] = array->width;
      contents |= 1 << i;
    }
  }
  value->data[start] = contents;
  if (piece_bytes == 0) {
    return;
  }
  buffer_append(value, &piece_bytes, sizeof piece_bytes);
  if (piece_bytes > MOST_INLINE_BYTES) {
    Place place = save_large_pieces(&saved->large_pieces, accumulator, group);
    buffer_append(value, &place, sizeof place);
  } else {
    Saver saver = {.base.visit = save_piece, .bytes = value};
    accumulator->functions->visit(accumulator, group, &saver.base);
  }
}

Vector saved_states_save(SavedStates *saved, GroupTable *table, GroupRange groups) {
  uint32_t aggregate_count = table->spec->aggregate_count;
  for (uint32_t i = 0; i < aggregate_count; i++) {
    StateShape *shape = &saved->shapes[i];
    shape->total_bound = MAX(shape->total_bound, table->accumulators[i].total_bound);
    shape->recent_bound = MAX(shape->recent_bound, table->accumulators[i].recent_bound);
  }
  StringView *states = ARENA_NEW(groups.arena, StringView, groups.count);
  Buffer value = {.context = groups.arena->context};
  buffer_reserve(&value, 0);
  for (uint32_t group = groups.first; group < groups.first + groups.count; group++) {
    value.size = 0;
    if (table->counts_rows) {
      buffer_append(&value, GROUP_ARRAY(&table->row_counts, int64_t, group + 1) + group,
                    sizeof(int64_t));
    }
    for (uint32_t i = 0; i < aggregate_count; i++) {
      save_state(saved, i, &table->accumulators[i], group, &value);
    }
    const uint8_t *copy = memcpy(arena_allocate(groups.arena, value.size), value.data, value.size);
    states[group - groups.first] = string_view(copy, (uint32_t)value.size);
  }
  buffer_release(&value);
  return vector_flat((Type){.kind = TYPE_BINARY}, states, NULL);
}

/* Copies the next bytes of a value, and returns what follows them. */
static const uint8_t *take(const uint8_t *next, void *destination, size_t size) {
  memcpy(destination, next, size);
  return next + size;
}

static void read_large_pieces(const SpillFile *file, Place place, uint8_t *pieces, size_t size) {
  uint64_t checksum = 0;
  for (size_t done = 0; done < size; done += CHUNK_BYTES) {
    SpillExtent chunk = {place.offset + done, MIN(size - done, CHUNK_BYTES)};
    spill_file_read(file, chunk, pieces + done);
    checksum = XXH3_64bits_withSeed(pieces + done, chunk.size, checksum);
  }
  if (checksum != place.checksum) {
    context_raise(file->execution->context, SERAC_ERROR_FILE,
                  "a spill file on the local disk is damaged");
  }
}

typedef struct {
  Visitor base;
  uint8_t *pieces;
  size_t offset;
} Restorer;

static void *restore_piece(Visitor *visitor, void *piece, size_t size) {
  (void)piece;
  Restorer *restorer = (Restorer *)visitor;
  size_t offset = restorer->offset;
  restorer->offset += round_up(size, PIECE_ALIGNMENT);
  return size == 0 ? NULL : restorer->pieces + offset;
}

/* Returns the end of the state. */
static const uint8_t *restore_state(const SavedStates *saved, uint32_t aggregate,
                                    Accumulator *accumulator, uint32_t group, const uint8_t *next) {
  uint8_t contents = *next++;
  for (uint32_t i = 0; i < ACCUMULATOR_ARRAYS; i++) {
    if ((contents & 1 << i) != 0) {
      size_t width = saved->shapes[aggregate].widths[i];
      uint8_t *elements = group_array(&accumulator->arrays[i], width, (size_t)group + 1);
      next = take(next, elements + width * group, width);
    }
  }
  Restorer restorer = {.base = {restore_piece, true}};
  if ((contents & HAS_PIECES) != 0) {
    uint64_t size = 0;
    next = take(next, &size, sizeof size);
    restorer.pieces = arena_allocate(&accumulator->strings, size);
    if (size > MOST_INLINE_BYTES) {
      Place place;
      next = take(next, &place, sizeof place);
      read_large_pieces(&saved->large_pieces, place, restorer.pieces, size);
    } else {
      next = take(next, restorer.pieces, size);
    }
  }
  if (accumulator->functions->visit != NULL) {
    accumulator->functions->visit(accumulator, group, &restorer.base);
  }
  return next;
}

void saved_states_restore(SavedStates *saved, GroupTable *table, const uint32_t *groups,
                          const Vector *states, uint32_t count) {
  uint32_t aggregate_count = table->spec->aggregate_count;
  for (uint32_t i = 0; i < aggregate_count; i++) {
    table->accumulators[i].total_bound = saved->shapes[i].total_bound;
    table->accumulators[i].recent_bound = saved->shapes[i].recent_bound;
  }
  for (uint32_t row = 0; row < count; row++) {
    uint32_t group = groups[row];
    const uint8_t *next = string_data(vector_value(states, row));
    if (table->counts_rows) {
      next =
          take(next, GROUP_ARRAY(&table->row_counts, int64_t, group + 1) + group, sizeof(int64_t));
    }
    for (uint32_t i = 0; i < aggregate_count; i++) {
      next = restore_state(saved, i, &table->accumulators[i], group, next);
    }
  }
}
