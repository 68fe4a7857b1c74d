#include "exec/aggregate/bag.h"

#include <stdlib.h>

#include "exec/aggregate/value_order.h"

enum {
  BAGS /* Bag */
};

typedef struct {
  StringView value; /* or any other in the type's widest storage */
  int64_t count;
} Entry;

typedef struct {
  List entries;
  uint32_t sorted; /* this many of the first are distinct and ascending */
} Bag;

/* As in Spark, a set takes the two zeros for one value, and no NaN for another. */
typedef struct {
  Storage storage;
  bool is_set;
} Likeness;

static Likeness likeness_of(const Measure *measure) {
  return (Likeness){widest_storage(measure->value_type), measure->function == MEASURE_SET};
}

static bool is_real(Storage storage) {
  return storage == STORAGE_FLOAT || storage == STORAGE_DOUBLE;
}

static double real_of(Storage storage, const void *value) {
  return storage == STORAGE_FLOAT ? *(const float *)value : *(const double *)value;
}

static int compare_values(const void *left, const void *right, void *argument) {
  const Likeness *likeness = argument;
  Storage storage = likeness->storage;
  if (storage == STORAGE_STRING) {
    return string_compare(left, right);
  }
  if (is_real(storage) && !likeness->is_set) {
    return java_compare(real_of(storage, left), real_of(storage, right));
  }
  return value_is_less(storage, right, left) - value_is_less(storage, left, right);
}

static bool are_alike(Likeness likeness, const Entry *left, const Entry *right) {
  return compare_values(left, right, &likeness) == 0 &&
         !(likeness.is_set && is_real(likeness.storage) && isnan(real_of(likeness.storage, left)));
}

static void compact(Bag *bag, Likeness likeness) {
  Entry *entries = bag->entries.items;
  if (bag->sorted == bag->entries.count) {
    return;
  }
  qsort_r(entries, bag->entries.count, sizeof *entries, compare_values, &likeness);
  uint32_t last = 0;
  for (uint32_t i = 1; i < bag->entries.count; i++) {
    if (are_alike(likeness, &entries[last], &entries[i])) {
      entries[last].count += entries[i].count;
    } else {
      entries[++last] = entries[i];
    }
  }
  bag->entries.count = last + 1;
  bag->sorted = last + 1;
}

static bool count_if_known(Bag *bag, Likeness likeness, const Entry *entry) {
  Entry *entries = bag->entries.items;
  uint32_t low = 0;
  for (uint32_t high = bag->sorted; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (compare_values(&entries[middle], entry, &likeness) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  bool is_known = low < bag->sorted && are_alike(likeness, &entries[low], entry);
  if (is_known) {
    entries[low].count += entry->count;
  }
  return is_known;
}

static void append(Accumulator *self, Bag *bag, Likeness likeness, Entry entry) {
  List *entries = &bag->entries;
  if (entries->count == entries->capacity) {
    if (self->measure->function != MEASURE_LIST) {
      compact(bag, likeness);
    }
    list_reserve(entries, &self->strings, sizeof entry, MAX((size_t)entries->count * 2, 1));
  }
  if (likeness.storage == STORAGE_STRING && entry.value.size > STRING_INLINE_BYTES) {
    entry.value.pointer = memcpy(arena_allocate(&self->strings, entry.value.size),
                                 entry.value.pointer, entry.value.size);
  }
  ((Entry *)entries->items)[entries->count++] = entry;
}

void bags_add(Accumulator *self, const Grouping *rows, const Vector *values,
              const int64_t *counts) {
  Likeness likeness = likeness_of(self->measure);
  Bag *bags = GROUP_ARRAY(&self->arrays[BAGS], Bag, rows->group_count);
  Vector flat = widest_vector(rows->arena, values, rows->count);
  for (uint32_t i = 0; i < rows->count; i++) {
    if (vector_is_null(&flat, i)) {
      continue;
    }
    Entry entry = {.count = counts == NULL ? 1 : counts[i]};
    memcpy(&entry.value, vector_value(&flat, i), storage_width(likeness.storage));
    if (!count_if_known(&bags[rows->ids[i]], likeness, &entry)) {
      append(self, &bags[rows->ids[i]], likeness, entry);
    }
  }
}

BagContents bags_contents(Accumulator *self, GroupRange groups) {
  Likeness likeness = likeness_of(self->measure);
  Bag *bags = GROUP_ARRAY(&self->arrays[BAGS], Bag, groups.first + groups.count) + groups.first;
  uint32_t *offsets = ARENA_NEW(groups.arena, uint32_t, groups.count + 1);
  size_t total = 0;
  for (size_t i = 0; i < groups.count; i++) {
    if (self->measure->function != MEASURE_LIST) {
      compact(&bags[i], likeness);
    }
    offsets[i] = (uint32_t)total;
    total += bags[i].entries.count;
  }
  offsets[groups.count] = (uint32_t)total;
  if (total > INT32_MAX) {
    context_raise(groups.arena->context, SERAC_ERROR_MEMORY,
                  "one batch of groups cannot return %zu values", total);
  }
  size_t width = storage_width(likeness.storage);
  uint8_t *values = arena_allocate(groups.arena, width * total);
  int64_t *counts = ARENA_NEW(groups.arena, int64_t, total);
  for (size_t i = 0; i < groups.count; i++) {
    const Entry *entry = bags[i].entries.items;
    for (size_t place = offsets[i]; place < offsets[i + 1]; place++, entry++) {
      memcpy(values + width * place, &entry->value, width);
      counts[place] = entry->count;
    }
  }
  Vector flat = {.type = self->measure->value_type, .storage = likeness.storage, .values = values};
  return (BagContents){{offsets, flat}, counts};
}
