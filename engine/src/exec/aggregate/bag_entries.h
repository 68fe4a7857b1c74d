/* How a bag's entries are laid out, found and compacted. Only bag.c needs this. */
#ifndef SERAC_EXEC_AGGREGATE_BAG_ENTRIES_H
#define SERAC_EXEC_AGGREGATE_BAG_ENTRIES_H

#include "base/word_sort.h"
#include "exec/aggregate/holistic.h"

/* One group's values. */
typedef struct {
  List entries;
  uint32_t sorted; /* this many of the first are distinct and in order */
} Bag;

/* What an entry is. Values are in their type's widest storage. */
typedef enum {
  ENTRY_LISTED,  /* a value, in a LIST */
  ENTRY_WORD,    /* a Worded: a number as a word of the same order, and how often it came */
  ENTRY_HASHED,  /* a Hashed, in a SET of strings or nested values. The order is the hashes' */
  ENTRY_COMPARED /* a value, and then except in a SET 8 bytes for how often it came */
} EntryKind;

/* A string with its hash. */
typedef struct {
  StringView value;
  uint64_t hash;
} Hashed;

/* The entries of one aggregate function. */
typedef struct {
  EntryKind kind;
  Storage storage;
  size_t width;
  bool is_set; /* as in Spark, a set takes the two zeros for one value, and no NaN for another */
} Layout;

/* Those that suit an aggregate function. */
Layout layout_of(const AggregateCall *aggregate);

/* Where an entry lies. */
static inline uint8_t *entry_at(const Bag *bag, const Layout *layout, size_t index) {
  return (uint8_t *)bag->entries.items + index * layout->width;
}

/* The count of an entry that has one. */
static inline int64_t *count_of(const Layout *layout, uint8_t *entry) {
  return (int64_t *)(entry + layout->width) - 1;
}

/* Whether a bag of ENTRY_HASHED is sure to have a value. */
bool bag_has_hashed(const Bag *bag, const Hashed *sought);

/* Whether a bag of ENTRY_COMPARED is sure to have an entry's value, which is then counted. */
bool bag_absorb(Bag *bag, Layout *layout, uint8_t *entry);

/* Rids a bag of repeats, unless it is a list. Words and compared entries are then in order. */
void bag_compact(Context *context, Bag *bag, Layout *layout);

#endif
