#include "exec/aggregate/bag.h"

#include <xxhash.h>

#include "exec/aggregate/bag_entries.h"
#include "exec/aggregate/value_order.h"

enum {
  BAGS,                   /* Bag */
  ROWS_AT_ONCE = 1 << 16, /* between checks for cancellation */
  ROWS_AHEAD = 8,
  FEWEST_COMPACTED = 16
};

static const uint64_t SIGN = (uint64_t)1 << 63;

/* A number as a word in the order of Java's `compare`: -0.0 before 0.0, and all NaNs last. */
ALWAYS_INLINE uint64_t word_of(const Vector *flat, size_t row) {
  if (flat->storage == STORAGE_BOOL) {
    return ((const uint8_t *)flat->values)[row];
  }
  if (flat->storage == STORAGE_INT32 || flat->storage == STORAGE_INT64) {
    return (uint64_t)integer_at(flat, row) ^ SIGN;
  }
  double value = flat->storage == STORAGE_FLOAT ? ((const float *)flat->values)[row]
                                                : ((const double *)flat->values)[row];
  value = isnan(value) ? NAN : value;
  uint64_t bits = load64(&value);
  return bits ^ (-(bits >> 63) | SIGN);
}

/* The reverse. */
ALWAYS_INLINE void store_word(Storage storage, uint64_t word, void *values, size_t row) {
  uint64_t bits = word ^ (((word >> 63) - 1) | SIGN);
  double real;
  memcpy(&real, &bits, sizeof real);
  switch (storage) {
  case STORAGE_BOOL:
    ((uint8_t *)values)[row] = (uint8_t)word;
    break;
  case STORAGE_INT32:
    ((uint32_t *)values)[row] = (uint32_t)word;
    break;
  case STORAGE_INT64:
    ((uint64_t *)values)[row] = word ^ SIGN;
    break;
  case STORAGE_FLOAT:
    ((float *)values)[row] = (float)real;
    break;
  default:
    ((double *)values)[row] = real;
  }
}

static void make_room(Accumulator *self, Bag *bag, Layout *layout) {
  if (bag->entries.count >= FEWEST_COMPACTED || layout->kind == ENTRY_COMPARED) {
    bag_compact(self->strings.context, bag, layout);
  }
  list_reserve(&bag->entries, self, layout->width, MAX((size_t)bag->entries.count * 2, 1));
}

/* Adds an uninitialized entry of `width` bytes, which is the layout's. */
ALWAYS_INLINE void *new_entry(Accumulator *self, Bag *bag, Layout *layout, size_t width) {
  if (UNLIKELY(bag->entries.count == bag->entries.capacity)) {
    make_room(self, bag, layout);
  }
  return (uint8_t *)bag->entries.items + width * bag->entries.count++;
}

/* Adds a copy of an entry, and of the string that it may start with. */
ALWAYS_INLINE void append(Accumulator *self, Bag *bag, Layout *layout, const void *entry,
                          size_t width) {
  StringView *string = memcpy(new_entry(self, bag, layout, width), entry, width);
  if (width >= sizeof *string && layout->storage == STORAGE_STRING &&
      string->size > STRING_INLINE_BYTES) {
    string->pointer =
        memcpy(arena_allocate(&self->strings, string->size), string->pointer, string->size);
  }
}

ALWAYS_INLINE void add_listed(Accumulator *self, Bag *bag, Layout *layout, const void *value) {
  if (layout->width == sizeof(StringView)) {
    append(self, bag, layout, value, sizeof(StringView));
  } else if (layout->width == sizeof(int64_t)) {
    append(self, bag, layout, value, sizeof(int64_t));
  } else {
    append(self, bag, layout, value, layout->width);
  }
}

static void add_hashed(Accumulator *self, Bag *bag, Layout *layout, const StringView *value) {
  Hashed entry = {*value, XXH3_64bits(string_data(value), value->size)};
  if (!bag_has_hashed(bag, &entry)) {
    append(self, bag, layout, &entry, sizeof entry);
  }
}

static void add_compared(Accumulator *self, Bag *bag, Layout *layout, const void *value,
                         int64_t count) {
  _Alignas(16) uint8_t entry[sizeof(StringView) + sizeof(int64_t)] = {0};
  memcpy(entry, value, storage_width(layout->storage));
  if (!layout->is_set) {
    *count_of(layout, entry) = count;
  }
  if (!bag_absorb(bag, layout, entry)) {
    append(self, bag, layout, entry, layout->width);
  }
}

/* Groups come in any order, so their bags are fetched ahead, and then the ends of those. */
ALWAYS_INLINE void fetch_ahead(const Bag *bags, const Layout *layout, const uint32_t *ids) {
  __builtin_prefetch(&bags[ids[2 * (size_t)ROWS_AHEAD]]);
  const List *entries = &bags[ids[ROWS_AHEAD]].entries;
  size_t offset = layout->kind == ENTRY_HASHED ? 0 : layout->width * entries->count;
  if (entries->items != NULL) {
    __builtin_prefetch((const uint8_t *)entries->items + offset);
  }
}

void bags_add(Accumulator *self, const Grouping *rows, const Vector *values,
              const int64_t *counts) {
  Layout layout = layout_of(self->aggregate);
  Bag *bags = GROUP_ARRAY(&self->arrays[BAGS], Bag, rows->group_count);
  const Vector flat = widest_vector(rows->arena, values, rows->count);
  size_t width = storage_width(flat.storage);
  for (size_t i = 0; i < rows->count; i++) {
    if (UNLIKELY((i + 1) % ROWS_AT_ONCE == 0)) {
      context_check_cancelled(self->strings.context);
    }
    if (rows->group_count > FEW_GROUPS && i + 2 * (size_t)ROWS_AHEAD < rows->count) {
      fetch_ahead(bags, &layout, rows->ids + i);
    }
    if (flat.nulls != NULL && flat.nulls[i]) {
      continue;
    }
    Bag *bag = &bags[rows->ids[i]];
    const void *value = (const uint8_t *)flat.values + width * i;
    int64_t count = counts == NULL ? 1 : counts[i];
    if (layout.kind == ENTRY_WORD) {
      *(Worded *)new_entry(self, bag, &layout, sizeof(Worded)) =
          (Worded){word_of(&flat, i), (uint64_t)count};
    } else if (layout.kind == ENTRY_LISTED) {
      add_listed(self, bag, &layout, value);
    } else if (layout.kind == ENTRY_HASHED) {
      add_hashed(self, bag, &layout, value);
    } else {
      add_compared(self, bag, &layout, value, count);
    }
  }
}

/* Copies out a bag's values, and their counts unless that is NULL. */
static void copy_entries(const Bag *bag, const Layout *layout, uint8_t *values, int64_t *counts) {
  size_t width = storage_width(layout->storage);
  size_t count = bag->entries.count;
  if (layout->kind == ENTRY_WORD) {
    for (size_t i = 0; i < count; i++) {
      store_word(layout->storage, ((const Worded *)bag->entries.items)[i].word, values, i);
    }
  } else if (layout->width == width && count > 0) {
    memcpy(values, bag->entries.items, width * count);
  } else {
    for (size_t i = 0; i < count; i++) {
      memcpy(values + sizeof(StringView) * i, entry_at(bag, layout, i), sizeof(StringView));
    }
  }
  for (size_t i = 0; counts != NULL && i < count; i++) {
    counts[i] = *count_of(layout, entry_at(bag, layout, i));
  }
}

BagContents bags_contents(Accumulator *self, GroupRange groups) {
  Layout layout = layout_of(self->aggregate);
  Bag *bags = GROUP_ARRAY(&self->arrays[BAGS], Bag, groups.first + groups.count) + groups.first;
  uint32_t *offsets = ARENA_NEW(groups.arena, uint32_t, groups.count + 1);
  size_t total = 0;
  for (size_t i = 0; i < groups.count; i++) {
    bag_compact(self->strings.context, &bags[i], &layout);
    offsets[i] = (uint32_t)total;
    total += bags[i].entries.count;
  }
  offsets[groups.count] = (uint32_t)total;
  if (total > INT32_MAX) {
    context_raise(groups.arena->context, SERAC_ERROR_MEMORY,
                  "one batch of groups cannot return %zu values", total);
  }
  size_t width = storage_width(layout.storage);
  Vector flat = {.type = self->aggregate->value_type, .storage = layout.storage};
  if (groups.count == 1 && total > 0 && layout.kind == ENTRY_LISTED) {
    flat.values = bags->entries.items; /* a large group comes alone */
    return (BagContents){{offsets, flat}, NULL};
  }
  uint8_t *values = arena_allocate(groups.arena, width * total);
  bool is_counted = layout.kind != ENTRY_LISTED && !layout.is_set;
  int64_t *counts = is_counted ? ARENA_NEW(groups.arena, int64_t, total) : NULL;
  for (size_t i = 0; i < groups.count; i++) {
    copy_entries(&bags[i], &layout, values + width * offsets[i],
                 is_counted ? counts + offsets[i] : NULL);
  }
  flat.values = values;
  return (BagContents){{offsets, flat}, counts};
}

void bags_visit(Accumulator *self, uint32_t group, Visitor *visitor) {
  Layout layout = layout_of(self->aggregate);
  Bag *bag = GROUP_ARRAY(&self->arrays[BAGS], Bag, group + 1) + group;
  list_visit(&bag->entries, layout.width, visitor);
  for (size_t i = 0; layout.storage == STORAGE_STRING && i < bag->entries.count; i++) {
    visit_string(visitor, (StringView *)entry_at(bag, &layout, i));
  }
}
