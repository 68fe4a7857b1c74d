#include "exec/aggregate/bag.h"

#include <stdlib.h>

#include "base/gnu.h"
#include "exec/aggregate/value_order.h"

enum {
  BAGS, /* Bag */
  UNCANCELLABLE_ENTRIES = 1 << 17
};

typedef struct {
  List entries;
  uint32_t sorted; /* this many of the first are distinct and ascending */
} Bag;

/* An entry is a value in its type's widest storage. If it is counted, its last 8 bytes say how
 * often it came. */
typedef struct {
  Storage storage;
  size_t width;
  bool is_counted;
  bool is_list;
  bool is_set; /* as in Spark, a set takes the two zeros for one value, and no NaN for another */
} Layout;

static Layout layout_of(const AggregateCall *aggregate) {
  Storage storage = widest_storage(aggregate->value_type);
  bool is_counted = aggregate->function > AGGREGATE_SET;
  size_t width = storage_width(storage);
  return (Layout){storage, is_counted ? round_up(width, sizeof(int64_t)) + sizeof(int64_t) : width,
                  is_counted, aggregate->function == AGGREGATE_LIST,
                  aggregate->function == AGGREGATE_SET};
}

static uint8_t *entry_at(const Bag *bag, const Layout *layout, size_t index) {
  return (uint8_t *)bag->entries.items + index * layout->width;
}

static int64_t *count_of(const Layout *layout, uint8_t *entry) {
  return (int64_t *)(entry + layout->width) - 1;
}

static bool is_real(Storage storage) {
  return storage == STORAGE_FLOAT || storage == STORAGE_DOUBLE;
}

static double real_of(Storage storage, const void *value) {
  return storage == STORAGE_FLOAT ? *(const float *)value : *(const double *)value;
}

static int compare_values(const void *left, const void *right, void *argument) {
  const Layout *layout = argument;
  Storage storage = layout->storage;
  if (storage == STORAGE_STRING) {
    return string_compare(left, right);
  }
  if (is_real(storage) && !layout->is_set) {
    return java_compare(real_of(storage, left), real_of(storage, right));
  }
  return value_is_less(storage, right, left) - value_is_less(storage, left, right);
}

/* Returns whether two entries have one value, and if so adds the second's count to the first. */
static bool absorb(Layout *layout, uint8_t *kept, uint8_t *other) {
  if (compare_values(kept, other, layout) != 0 ||
      (layout->is_set && is_real(layout->storage) && isnan(real_of(layout->storage, kept)))) {
    return false;
  }
  if (layout->is_counted) {
    *count_of(layout, kept) += *count_of(layout, other);
  }
  return true;
}

/* The library's sort can be neither cancelled nor made to book its scratch, so it gets parts. */
static void sort_entries(Context *context, Layout *layout, uint8_t *entries, size_t count) {
  size_t width = layout->width;
  if (count <= UNCANCELLABLE_ENTRIES) {
    qsort_r(entries, count, width, compare_values, layout);
    return;
  }
  size_t half = count / 2;
  uint8_t *right = entries + half * width;
  sort_entries(context, layout, entries, half);
  sort_entries(context, layout, right, count - half);
  uint8_t *copy = memcpy(context_allocate(context, half * width), entries, half * width);
  uint8_t *left = copy;
  for (size_t done = 0; left < copy + half * width; done++) {
    if (done % UNCANCELLABLE_ENTRIES == 0) {
      context_check_cancelled(context);
    }
    bool takes_right = right < entries + count * width && compare_values(right, left, layout) < 0;
    memcpy(entries + done * width, takes_right ? right : left, width);
    *(takes_right ? &right : &left) += width;
  }
  context_free(context, copy);
}

static void compact(const Accumulator *self, Bag *bag, Layout *layout) {
  if (layout->is_list || bag->sorted == bag->entries.count) {
    return;
  }
  context_check_cancelled(self->strings.context);
  sort_entries(self->strings.context, layout, bag->entries.items, bag->entries.count);
  uint32_t last = 0;
  for (uint32_t i = 1; i < bag->entries.count; i++) {
    uint8_t *entry = entry_at(bag, layout, i);
    if (!absorb(layout, entry_at(bag, layout, last), entry) && ++last != i) {
      memcpy(entry_at(bag, layout, last), entry, layout->width);
    }
  }
  bag->entries.count = last + 1;
  bag->sorted = last + 1;
}

static bool absorb_if_known(Bag *bag, Layout *layout, uint8_t *entry) {
  uint32_t low = 0;
  for (uint32_t high = bag->sorted; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (compare_values(entry_at(bag, layout, middle), entry, layout) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < bag->sorted && absorb(layout, entry_at(bag, layout, low), entry);
}

static void append(Accumulator *self, Bag *bag, Layout *layout, const uint8_t *entry) {
  List *entries = &bag->entries;
  if (entries->count == entries->capacity) {
    compact(self, bag, layout);
    list_reserve(entries, self, layout->width, MAX((size_t)entries->count * 2, 1));
  }
  void *place = memcpy(entry_at(bag, layout, entries->count++), entry, layout->width);
  if (layout->storage == STORAGE_STRING && ((StringView *)place)->size > STRING_INLINE_BYTES) {
    StringView *string = place;
    string->pointer =
        memcpy(arena_allocate(&self->strings, string->size), string->pointer, string->size);
  }
}

void bags_add(Accumulator *self, const Grouping *rows, const Vector *values,
              const int64_t *counts) {
  Layout layout = layout_of(self->aggregate);
  Bag *bags = GROUP_ARRAY(&self->arrays[BAGS], Bag, rows->group_count);
  Vector flat = widest_vector(rows->arena, values, rows->count);
  _Alignas(16) uint8_t entry[sizeof(StringView) + sizeof(int64_t)] = {0};
  for (uint32_t i = 0; i < rows->count; i++) {
    if (UNLIKELY((i + 1) % UNCANCELLABLE_ENTRIES == 0)) {
      context_check_cancelled(self->strings.context);
    }
    if (vector_is_null(&flat, i)) {
      continue;
    }
    memcpy(entry, vector_value(&flat, i), storage_width(layout.storage));
    if (layout.is_counted) {
      *count_of(&layout, entry) = counts == NULL ? 1 : counts[i];
    }
    if (!absorb_if_known(&bags[rows->ids[i]], &layout, entry)) {
      append(self, &bags[rows->ids[i]], &layout, entry);
    }
  }
}

BagContents bags_contents(Accumulator *self, GroupRange groups) {
  Layout layout = layout_of(self->aggregate);
  Bag *bags = GROUP_ARRAY(&self->arrays[BAGS], Bag, groups.first + groups.count) + groups.first;
  uint32_t *offsets = ARENA_NEW(groups.arena, uint32_t, groups.count + 1);
  size_t total = 0;
  for (size_t i = 0; i < groups.count; i++) {
    compact(self, &bags[i], &layout);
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
  if (groups.count == 1 && total > 0 && !layout.is_counted) {
    flat.values = bags->entries.items; /* a large group comes alone */
    return (BagContents){{offsets, flat}, NULL};
  }
  uint8_t *values = arena_allocate(groups.arena, width * total);
  int64_t *counts = layout.is_counted ? ARENA_NEW(groups.arena, int64_t, total) : NULL;
  for (size_t i = 0; i < groups.count; i++) {
    for (size_t place = offsets[i]; place < offsets[i + 1]; place++) {
      uint8_t *entry = entry_at(&bags[i], &layout, place - offsets[i]);
      memcpy(values + width * place, entry, width);
      if (counts != NULL) {
        counts[place] = *count_of(&layout, entry);
      }
    }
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
