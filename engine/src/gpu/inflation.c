#include "gpu/inflation.h"

#include "parquet/format.h"

enum {
  INPUT,
  INPUT_SIZE,
  OUTPUT,
  OUTPUT_SIZE,
  PAGE_WORDS,
  /* The most that nvCOMP takes at once, in any codec. */
  MAX_INFLATED_BYTES = 1 << 24
};

bool inflations_accept(Inflations *inflations, uint32_t codec, bool is_verified) {
  const Inflater *inflater = is_verified ? nvcomp_inflater(codec) : NULL;
  if (inflations->pages.size == 0) {
    inflations->inflater = inflater;
  }
  return inflations->inflater == NULL ? codec == CODEC_SNAPPY : inflater != NULL;
}

Address inflations_add(Inflations *inflations, DeviceSlot *slot, SeracBytes stored, size_t size) {
  uint64_t *words = buffer_extend(&inflations->pages, PAGE_WORDS * sizeof *words);
  words[INPUT] = slot_upload(slot, stored.data, stored.size);
  words[INPUT_SIZE] = stored.size;
  words[OUTPUT] = slot_allocate(slot, &slot->scratch, size);
  words[OUTPUT_SIZE] = size;
  return words[OUTPUT];
}

static uint64_t word_of(const Inflations *inflations, size_t page, size_t word) {
  return ((const uint64_t *)inflations->pages.data)[page * PAGE_WORDS + word];
}

static Address upload_words(const Inflations *inflations, DeviceSlot *slot, Arena *arena,
                            size_t word) {
  size_t count = inflations->pages.size / (PAGE_WORDS * sizeof(uint64_t));
  uint64_t *words = ARENA_NEW(arena, uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    words[i] = word_of(inflations, i, word);
  }
  return slot_upload(slot, words, count * sizeof *words);
}

static void start_with_nvcomp(const Inflations *inflations, DeviceSlot *slot, Inflation batch) {
  static const InflaterOptions defaults;
  size_t largest = 0;
  size_t total = 0;
  for (size_t i = 0; i < batch.count; i++) {
    largest = MAX(largest, word_of(inflations, i, OUTPUT_SIZE));
    total += word_of(inflations, i, OUTPUT_SIZE);
  }
  size_t scratch_size = 0;
  if (largest > MAX_INFLATED_BYTES ||
      !nvcomp_measure(inflations->inflater, batch.count, largest, total, slot->lanes[slot->lane],
                      &scratch_size)) {
    reason_give(slot->failure, "nvCOMP does not take a column's pages");
    return;
  }
  Address scratch = slot_allocate(slot, &slot->scratch, scratch_size);
  batch.actual_sizes = slot_allocate(slot, &slot->scratch, batch.count * sizeof(uint64_t));
  batch.outcomes = slot_allocate(slot, &slot->scratch, batch.count * sizeof(int32_t));
  Handle stream = slot_stream(slot);
  if (slot_works(slot) &&
      inflations->inflater->start(batch.inputs, batch.input_sizes, batch.output_sizes,
                                  batch.actual_sizes, batch.count, scratch, scratch_size,
                                  batch.outputs, defaults, batch.outcomes, stream) != 0) {
    reason_give(slot->failure, "nvCOMP could not start");
  }
  slot_launch(slot, KERNEL_check_inflated, batch.count, &batch);
}

void inflations_start(const Inflations *inflations, DeviceSlot *slot, Arena *arena,
                      Address status) {
  Inflation batch = {.status = status,
                     .count = inflations->pages.size / (PAGE_WORDS * sizeof(uint64_t))};
  if (batch.count == 0) {
    return;
  }
  batch.inputs = upload_words(inflations, slot, arena, INPUT);
  batch.input_sizes = upload_words(inflations, slot, arena, INPUT_SIZE);
  batch.outputs = upload_words(inflations, slot, arena, OUTPUT);
  batch.output_sizes = upload_words(inflations, slot, arena, OUTPUT_SIZE);
  if (inflations->inflater != NULL) {
    start_with_nvcomp(inflations, slot, batch);
  } else {
    slot_launch(slot, KERNEL_inflate_snappy, batch.count, &batch);
  }
}
