#include "parquet/levels.h"

#include "base/cpu_kernel.h"
#include "vector/selection.h"

ALWAYS_INLINE uint8_t opens_slot(Slots slots, const LeafEntries *leaf, size_t entry) {
  return (leaf->repetitions[entry] <= slots.repetition) &
         (leaf->definitions[entry] >= slots.definition);
}

/* Sets a mask of the entries that open a slot. Returns whether one of them is below `definition`.
 */
ALWAYS_INLINE bool mark_slots_body(Slots slots, LeafEntries leaf, uint8_t definition,
                                   uint8_t *restrict mask, uint32_t *slot_count) {
  uint32_t count = 0;
  uint8_t has_nulls = 0;
  for (size_t i = 0; i < leaf.count; i++) {
    mask[i] = opens_slot(slots, &leaf, i);
    count += mask[i];
    has_nulls |= mask[i] & (leaf.definitions[i] < definition);
  }
  *slot_count = count;
  return has_nulls;
}
CPU_KERNEL(bool, mark_slots,
           (Slots slots, LeafEntries leaf, uint8_t definition, uint8_t *mask, uint32_t *slot_count),
           (slots, leaf, definition, mask, slot_count))

/* Where a leaf's slots start. */
typedef struct {
  const uint8_t *mask;
  const uint32_t *entries; /* NULL until asked for */
  bool has_nulls;
} Openings;

static Openings find_openings(Slots slots, const LeafEntries *leaf, uint8_t definition) {
  uint8_t *mask = ARENA_NEW(slots.arena, uint8_t, leaf->count);
  uint32_t count = 0;
  bool has_nulls = mark_slots(slots, *leaf, definition, mask, &count);
  source_require(slots.source, count == slots.count, "the leaves of a nested column disagree");
  return (Openings){mask, NULL, has_nulls};
}

static const uint32_t *opening_entries(Slots slots, const LeafEntries *leaf, Openings *openings) {
  if (openings->entries == NULL) {
    uint32_t *entries = ARENA_NEW(slots.arena, uint32_t, leaf->count);
    selection_from_mask(openings->mask, NULL, leaf->count, entries);
    openings->entries = entries;
  }
  return openings->entries;
}

static const uint8_t *nulls_at(Slots slots, const LeafEntries *leaf, Openings *openings,
                               uint8_t definition) {
  if (!openings->has_nulls) {
    return NULL;
  }
  uint8_t *nulls = ARENA_NEW(slots.arena, uint8_t, slots.count);
  const uint8_t *definitions = leaf->definitions;
  if (slots.count < leaf->count) {
    values_gather(1, definitions, opening_entries(slots, leaf, openings), slots.count, nulls);
    definitions = nulls;
  }
  for (size_t i = 0; i < slots.count; i++) {
    nulls[i] = definitions[i] < definition;
  }
  return nulls;
}

const uint8_t *levels_nulls(Slots slots, const LeafEntries *leaf, uint8_t definition) {
  Openings openings = find_openings(slots, leaf, definition);
  return nulls_at(slots, leaf, &openings, definition);
}

Lists levels_lists(Slots slots, const LeafEntries *leaf, const ParquetField *repeated) {
  uint8_t definition = repeated->definition - 1;
  Openings openings = find_openings(slots, leaf, definition);
  const uint32_t *starts = opening_entries(slots, leaf, &openings);
  Slots elements = {slots.source, slots.arena, repeated->repetition, repeated->definition, 0};
  uint8_t *is_element = ARENA_NEW(slots.arena, uint8_t, leaf->count);
  mark_slots(elements, *leaf, 0, is_element, &elements.count);
  uint32_t *offsets = ARENA_NEW(slots.arena, uint32_t, (size_t)slots.count + 1);
  /* Mostly, the only entries that are no elements are those of null and empty lists. */
  uint32_t skipped = 0;
  for (size_t slot = 0; slot < slots.count; slot++) {
    offsets[slot] = starts[slot] - skipped;
    skipped += 1 - is_element[starts[slot]];
  }
  if (elements.count + skipped != leaf->count) {
    for (uint32_t i = 0, slot = 0, count = 0; i < leaf->count; i++) {
      offsets[slot] = count;
      slot += openings.mask[i];
      count += is_element[i];
    }
  }
  offsets[slots.count] = elements.count;
  return (Lists){nulls_at(slots, leaf, &openings, definition), offsets, elements};
}

/* Each null takes the value before it, or the first, so one gather spreads them. */
Vector levels_values(Slots slots, const LeafEntries *leaf, const ParquetField *field) {
  const uint8_t *nulls = levels_nulls(slots, leaf, field->definition);
  if (nulls == NULL) {
    return leaf->values;
  }
  if (leaf->value_count == 0) {
    Vector null = vector_constant(slots.arena, leaf->values.type, (SeracBytes){0});
    return vector_flatten(slots.arena, &null, slots.count);
  }
  uint32_t *ranks = ARENA_NEW(slots.arena, uint32_t, slots.count);
  for (uint32_t i = 0, present = 0; i < slots.count; i++) {
    present += 1 - nulls[i];
    ranks[i] = present - (present > 0);
  }
  Vector values = vector_take(slots.arena, &leaf->values, ranks, slots.count);
  values.nulls = nulls;
  return values;
}
