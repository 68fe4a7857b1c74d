/* Decodes data pages into cells, a warp for each page. All lanes read each run's header, and share
 * out its values. Nothing outside a page's own bytes and rows is touched, whatever they hold. */
#ifndef SERAC_GPU_KERNELS_DECODE_H
#define SERAC_GPU_KERNELS_DECODE_H

#include "gpu/kernels/dialect.h"

/* Parquet's mix of repeated and bit-packed runs. */
typedef struct {
  Address next;
  Address end;
  uint32_t width;
  Address packed; /* of the current run, or zero if it repeats `value` */
  uint32_t value;
  uint32_t length;
} Runs;

/* Moves to the next run, and cuts it to `wanted` values. It may be empty. */
DEVICE bool next_run(Runs *runs, uint32_t wanted) {
  uint64_t header = 0;
  if (!read_varint(&runs->next, runs->end, &header)) {
    return false;
  }
  bool is_packed = header & 1;
  uint64_t length = is_packed ? header / 2 * 8 : header / 2;
  runs->length = length < wanted ? (uint32_t)length : wanted;
  uint64_t size = ((is_packed ? (uint64_t)runs->length : 1) * runs->width + 7) / 8;
  if (size > runs->end - runs->next) {
    return false;
  }
  runs->packed = is_packed ? runs->next : 0;
  runs->value = is_packed ? 0 : (uint32_t)load_bytes(runs->next, (uint32_t)size);
  runs->next += size;
  return true;
}

DEVICE uint32_t run_value(const Runs *runs, uint32_t index) {
  if (runs->packed == 0) {
    return runs->value;
  }
  uint64_t bit = (uint64_t)index * runs->width;
  uint64_t bits = load_bytes(runs->packed + bit / 8, 5) >> bit % 8;
  return (uint32_t)(bits & (((uint64_t)1 << runs->width) - 1));
}

/* What is left of a page as it is decoded. */
typedef struct {
  Page page;
  Address status;
  Address next;
  Address end;
  uint32_t value_count; /* if below the rows, `places` holds the row of each value */
} Decoder;

DEVICE void store_value(const Decoder *decoder, uint32_t index, Cell value) {
  const Page *page = &decoder->page;
  bool has_nulls = decoder->value_count < page->row_count;
  AT(Cell, page->cells)[has_nulls ? AT(const uint32_t, page->places)[index] : index] = value;
}

/* Takes runs that follow their length. */
DEVICE bool take_runs(Decoder *decoder, Runs *runs) {
  if (decoder->end - decoder->next < 4) {
    return false;
  }
  runs->next = decoder->next + 4;
  runs->end = runs->next + load_bytes(decoder->next, 4);
  decoder->next = runs->end;
  return runs->end <= decoder->end;
}

/* Each lane counts the values in a stretch of rows, and then numbers them. */
DEVICE void place_values(Decoder *decoder) {
  WARP_SHARED uint32_t counts[LANES];
  const Page *page = &decoder->page;
  const uint8_t *nulls = AT(const uint8_t, page->nulls);
  uint32_t stretch = (page->row_count + LANES - 1) / LANES;
  FOR_EACH_LANE(lane) {
    uint32_t count = 0;
    for (uint32_t row = lane * stretch; row < (lane + 1) * stretch && row < page->row_count;
         row++) {
      count += !nulls[row];
    }
    counts[lane] = count;
  }
  FOR_EACH_LANE(lane) {
    uint32_t index = 0;
    for (uint32_t i = 0; i < lane; i++) {
      index += counts[i];
    }
    for (uint32_t row = lane * stretch; row < (lane + 1) * stretch && row < page->row_count;
         row++) {
      if (!nulls[row]) {
        AT(uint32_t, page->places)[index++] = row;
      }
    }
  }
  decoder->value_count = 0;
  for (uint32_t i = 0; i < LANES; i++) {
    decoder->value_count += counts[i];
  }
}

DEVICE bool decode_levels(Decoder *decoder) {
  const Page *page = &decoder->page;
  Runs runs = {page->levels, page->levels + page->levels_size, 0, 0, 0, 0};
  while (page->definition >> runs.width != 0) {
    runs.width++;
  }
  if (page->levels == 0 && !take_runs(decoder, &runs)) {
    return false;
  }
  bool may_have_nulls = false;
  for (uint32_t done = 0; done < page->row_count; done += runs.length) {
    if (!next_run(&runs, page->row_count - done)) {
      return false;
    }
    may_have_nulls |= runs.value != page->definition;
    FOR_EACH_LANE(lane) {
      for (uint32_t i = lane; i < runs.length; i += LANES) {
        AT(uint8_t, page->nulls)[done + i] = run_value(&runs, i) != page->definition;
      }
    }
  }
  if (may_have_nulls) {
    place_values(decoder);
  }
  return true;
}

DEVICE bool decode_runs(Decoder *decoder) {
  const Page *page = &decoder->page;
  Runs runs = {decoder->next + 1, decoder->end, 1, 0, 0, 0};
  if (page->layout == VALUES_INDICES) {
    runs.width = (uint32_t)load_bytes(decoder->next, 1);
  } else if (!take_runs(decoder, &runs)) {
    return false;
  }
  for (uint32_t done = 0; done < decoder->value_count; done += runs.length) {
    if (runs.width > 32 || !next_run(&runs, decoder->value_count - done)) {
      return false;
    }
    FOR_EACH_LANE(lane) {
      for (uint32_t i = lane; i < runs.length; i += LANES) {
        uint32_t value = run_value(&runs, i);
        if (page->layout != VALUES_INDICES) {
          store_value(decoder, done + i, value != 0);
        } else if (value < page->entry_count) {
          store_value(decoder, done + i, AT(const Cell, page->dictionary)[value]);
        } else {
          give_up(decoder->status, TROUBLE_PAGE);
        }
      }
    }
  }
  return true;
}

/* Each string's length leads to the next, so the lanes can only take turns at storing. */
DEVICE bool decode_strings(Decoder *decoder) {
  Address next = decoder->next;
  for (uint32_t done = 0; done < decoder->value_count; done++) {
    Address string = next;
    next += 4 + load_bytes(string, 4);
    if (next > decoder->end) {
      return false;
    }
    FOR_EACH_LANE(lane) {
      if (lane == 0) {
        store_value(decoder, done, (Cell)string);
      }
    }
  }
  return true;
}

DEVICE Cell big_endian_value(const Decoder *decoder, Address address) {
  const uint8_t *bytes = AT(const uint8_t, address);
  Cell value = bytes[0] < 128 ? 0 : -1;
  for (uint32_t i = 0; i < decoder->page.width; i++) {
    Cell next = (Cell)((uint64_t)value << 8 | bytes[i]);
    if (next >> 8 != value) {
      give_up(decoder->status, TROUBLE_VALUE);
    }
    value = next;
  }
  return value;
}

DEVICE Cell plain_value(const Decoder *decoder, uint32_t index) {
  Address address = decoder->next + (uint64_t)index * decoder->page.width;
  switch (decoder->page.layout) {
  case VALUES_INT32:
    return (int32_t)load_bytes(address, 4);
  case VALUES_UINT32:
    return (Cell)load_bytes(address, 4);
  case VALUES_FLOAT: {
    uint32_t bits = (uint32_t)load_bytes(address, 4);
    float value;
    memcpy(&value, &bits, sizeof value);
    return cell_of(value);
  }
  case VALUES_BIG_ENDIAN:
    return big_endian_value(decoder, address);
  case VALUES_BITS:
    return (Cell)(load_bytes(decoder->next + index / 8, 1) >> index % 8 & 1);
  default:
    return (Cell)load_bytes(address, 8);
  }
}

DEVICE bool decode_values(Decoder *decoder) {
  const Page *page = &decoder->page;
  uint64_t count = decoder->value_count;
  if (count == 0) {
    return true;
  }
  if (page->layout == VALUES_INDICES || page->layout == VALUES_BIT_RUNS) {
    return decode_runs(decoder);
  }
  if (page->layout == VALUES_STRINGS) {
    return decode_strings(decoder);
  }
  uint64_t size = page->layout == VALUES_BITS ? (count + 7) / 8 : count * page->width;
  if (size > decoder->end - decoder->next) {
    return false;
  }
  FOR_EACH_LANE(lane) {
    for (uint32_t i = lane; i < count; i += LANES) {
      store_value(decoder, i, plain_value(decoder, i));
    }
  }
  return true;
}

/* Warp-wise. */
DEVICE void decode_pages(Decoding decoding, uint32_t number) {
  Page page = AT(const Page, decoding.pages)[number];
  Decoder decoder = {page, decoding.status, page.data, page.data + page.size, page.row_count};
  if ((page.definition > 0 && !decode_levels(&decoder)) || !decode_values(&decoder)) {
    give_up(decoding.status, TROUBLE_PAGE);
  }
}

#endif
