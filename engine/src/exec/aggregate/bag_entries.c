#include "exec/aggregate/bag_entries.h"

#include <stdlib.h>

#include "base/gnu.h"
#include "exec/aggregate/value_order.h"

enum {
  UNCANCELLABLE_ENTRIES = 1 << 17,
  MOST_SCANNED = 32, /* hashed entries, which up to here are kept distinct and never sorted */
  STACK_ITEMS = 512
};

static bool is_real(Storage storage) {
  return storage == STORAGE_FLOAT || storage == STORAGE_DOUBLE;
}

Layout layout_of(const AggregateCall *aggregate) {
  Storage storage = widest_storage(aggregate->value_type);
  size_t width = storage_width(storage);
  bool is_set = aggregate->function == AGGREGATE_SET;
  if (aggregate->function == AGGREGATE_LIST) {
    return (Layout){ENTRY_LISTED, storage, width};
  }
  if (is_set && storage == STORAGE_STRING) {
    return (Layout){ENTRY_HASHED, storage, sizeof(Hashed), true};
  }
  if (width <= sizeof(uint64_t) && !(is_set && is_real(storage))) {
    return (Layout){ENTRY_WORD, storage, sizeof(Worded), is_set};
  }
  return (Layout){ENTRY_COMPARED, storage, is_set ? width : width + sizeof(int64_t), is_set};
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
  return value_is_less(storage, right, left) - value_is_less(storage, left, right);
}

/* Returns whether two entries have one value, and if so adds the second's count to the first. */
static bool absorb(Layout *layout, uint8_t *kept, uint8_t *other) {
  if (compare_values(kept, other, layout) != 0 ||
      (is_real(layout->storage) && isnan(real_of(layout->storage, kept)))) {
    return false;
  }
  if (!layout->is_set) {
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

static uint32_t compact_compared(Context *context, Bag *bag, Layout *layout) {
  sort_entries(context, layout, bag->entries.items, bag->entries.count);
  uint32_t last = 0;
  for (uint32_t i = 1; i < bag->entries.count; i++) {
    uint8_t *entry = entry_at(bag, layout, i);
    if (!absorb(layout, entry_at(bag, layout, last), entry) && ++last != i) {
      memcpy(entry_at(bag, layout, last), entry, layout->width);
    }
  }
  return last + 1;
}

/* Sorts the entries after the sorted ones, and merges the two runs from their ends. */
static uint32_t compact_words(Context *context, Bag *bag, Worded *scratch) {
  Worded *entries = bag->entries.items;
  uint32_t count = bag->entries.count;
  uint32_t older = bag->sorted;
  uint32_t newer = count - older;
  word_sort(context, entries + older, scratch, newer);
  if (older > 0) {
    memcpy(scratch, entries + older, sizeof *entries * newer);
    while (older > 0 && newer > 0) {
      bool takes_older = entries[older - 1].word > scratch[newer - 1].word;
      entries[older + newer - 1] = *(takes_older ? &entries[older - 1] : &scratch[newer - 1]);
      older -= takes_older;
      newer -= !takes_older;
    }
    memcpy(entries, scratch, sizeof *entries * newer);
  }
  uint32_t last = 0;
  Worded run = entries[0];
  for (uint32_t i = 1; i < count; i++) {
    Worded next = entries[i];
    uint64_t repeats = next.word == run.word;
    last += (uint32_t)!repeats;
    run = (Worded){next.word, next.payload + (run.payload & -repeats)};
    entries[last] = run;
  }
  return last + 1;
}

/* Whether a value is among the entries before `end` that have its hash, all of which come last. */
static bool ends_with(const Hashed *entries, uint32_t end, const Hashed *sought) {
  for (; end > 0 && entries[end - 1].hash == sought->hash; end--) {
    if (string_equal(&entries[end - 1].value, &sought->value)) {
      return true;
    }
  }
  return false;
}

/* The scratch has two items for each entry. */
static uint32_t compact_hashed(Context *context, Bag *bag, Worded *scratch) {
  Hashed *entries = bag->entries.items;
  uint32_t count = bag->entries.count;
  for (uint32_t i = 0; i < count; i++) {
    scratch[i] = (Worded){entries[i].hash, i};
  }
  word_sort(context, scratch, scratch + count, count);
  StringView *values = (StringView *)(scratch + count);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = entries[scratch[i].payload].value;
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    entries[kept] = (Hashed){values[i], scratch[i].word};
    kept += !ends_with(entries, kept, &entries[kept]);
  }
  return kept;
}

static bool is_scanned(const Bag *bag) {
  return bag->sorted == 0 && bag->entries.count <= MOST_SCANNED;
}

void bag_compact(Context *context, Bag *bag, Layout *layout) {
  uint32_t count = bag->entries.count;
  if (layout->kind == ENTRY_LISTED || bag->sorted == count ||
      (layout->kind == ENTRY_HASHED && is_scanned(bag))) {
    return;
  }
  if (layout->kind == ENTRY_COMPARED) {
    context_check_cancelled(context);
    count = compact_compared(context, bag, layout);
  } else {
    size_t items = layout->kind == ENTRY_WORD ? count - bag->sorted : 2 * (size_t)count;
    Worded few[STACK_ITEMS];
    Worded *scratch = items <= STACK_ITEMS ? few : context_allocate(context, sizeof *few * items);
    count = (layout->kind == ENTRY_WORD ? compact_words : compact_hashed)(context, bag, scratch);
    if (scratch != few) {
      context_free(context, scratch);
    }
  }
  bag->entries.count = count;
  bag->sorted = count;
}

bool bag_has_hashed(const Bag *bag, const Hashed *sought) {
  const Hashed *entries = bag->entries.items;
  if (is_scanned(bag)) {
    for (uint32_t i = 0; i < bag->entries.count; i++) {
      if (entries[i].hash == sought->hash && string_equal(&entries[i].value, &sought->value)) {
        return true;
      }
    }
    return false;
  }
  uint32_t end = 0;
  for (uint32_t left = bag->sorted; left > 0; left /= 2) {
    end += entries[end + left / 2].hash <= sought->hash ? left - left / 2 : 0;
  }
  return ends_with(entries, end, sought);
}

bool bag_absorb(Bag *bag, Layout *layout, uint8_t *entry) {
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
