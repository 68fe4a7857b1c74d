#include "parquet/levels.h"

ALWAYS_INLINE uint32_t opens_slot(Slots slots, const LeafEntries *leaf, uint32_t entry) {
  return (leaf->repetitions[entry] <= slots.repetition) &
         (leaf->definitions[entry] >= slots.definition);
}

const uint8_t *levels_nulls(Slots slots, const LeafEntries *leaf, uint8_t definition) {
  uint8_t *restrict nulls = ARENA_NEW(slots.arena, uint8_t, leaf->count);
  LeafEntries entries = *leaf; /* a copy that the stores below cannot alias */
  uint32_t count = 0;
  for (uint32_t i = 0; i < entries.count; i++) {
    count += opens_slot(slots, &entries, i);
  }
  source_require(slots.source, count == slots.count, "the leaves of a nested column disagree");
  if (count == entries.count) {
    for (uint32_t i = 0; i < count; i++) {
      nulls[i] = entries.definitions[i] < definition;
    }
  } else {
    for (uint32_t i = 0, slot = 0; i < entries.count; i++) {
      nulls[slot] = entries.definitions[i] < definition;
      slot += opens_slot(slots, &entries, i);
    }
  }
  return memchr(nulls, 1, count) == NULL ? NULL : nulls;
}

Lists levels_lists(Slots slots, const LeafEntries *leaf, const ParquetField *repeated) {
  const uint8_t *nulls = levels_nulls(slots, leaf, repeated->definition - 1);
  Slots elements = {slots.source, slots.arena, repeated->repetition, repeated->definition, 0};
  uint32_t *offsets = ARENA_NEW(slots.arena, uint32_t, (size_t)slots.count + 1);
  LeafEntries entries = *leaf;
  for (uint32_t i = 0, slot = 0; i < entries.count; i++) {
    offsets[slot] = elements.count;
    slot += opens_slot(slots, &entries, i);
    elements.count += opens_slot(elements, &entries, i);
  }
  offsets[slots.count] = elements.count;
  return (Lists){nulls, offsets, elements};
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
