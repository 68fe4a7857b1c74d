#include "parquet/column_reader.h"

#include "base/cpu_kernel.h"
#include "parquet/format.h"
#include "parquet/transcode.h"

enum {
  SPARSE = 6,         /* below one row in this many, picking indices beats unpacking them all */
  SKIPPED_STEP = 512, /* levels counted at a time */
};

void column_reader_init(ColumnReader *reader, Context *context, Codecs *codecs) {
  *reader = (ColumnReader){.stream = {.codecs = codecs, .window.bytes.context = context},
                           .dictionary_page.context = context,
                           .dictionary_arena.context = context,
                           .page.context = context,
                           .spare.context = context};
}

void column_reader_release(ColumnReader *reader) {
  buffer_release(&reader->stream.window.bytes);
  buffer_release(&reader->dictionary_page);
  arena_release(&reader->dictionary_arena);
  buffer_release(&reader->page);
  buffer_release(&reader->spare);
}

void column_reader_open(ColumnReader *reader, ParquetFile *file, const ParquetField *field,
                        Conversion conversion) {
  page_stream_open(&reader->stream, file, field);
  reader->field = field;
  reader->conversion = conversion;
  reader->started = false;
  reader->dictionary = (Vector){0};
  reader->next_row = 0;
  reader->end_row = 0;
}

static Plain start_plain(const ColumnReader *reader, SeracBytes bytes) {
  return (Plain){reader->stream.source, reader->field, bytes.data, bytes.data + bytes.size};
}

static void load_dictionary(ColumnReader *reader) {
  const PageHeader *header = &reader->stream.page;
  const Source *source = reader->stream.source;
  uint32_t count = header->value_count;
  size_t least_width = reader->field->width == 0 ? 4 : reader->field->width;
  page_stream_read(&reader->stream, &reader->dictionary_page);
  source_require(
      source,
      (header->encoding == ENCODING_PLAIN || header->encoding == ENCODING_PLAIN_DICTIONARY) &&
          reader->field->physical != PHYSICAL_BOOLEAN && count <= header->size / least_width,
      "a dictionary page is malformed");
  Arena *arena = &reader->dictionary_arena;
  arena_reset(arena);
  Plain plain = start_plain(reader, (SeracBytes){reader->dictionary_page.data, header->size});
  const void *stored = plain_read(&plain, arena, pick_all(count));
  reader->dictionary = conversion_apply(reader->conversion, source, arena, stored, count);
  reader->dictionary.form = VECTOR_DICTIONARY;
  reader->dictionary.entry_count = count;
  reader->dictionary.dictionary_id = vector_new_dictionary_id();
}

const Vector *column_reader_dictionary(ColumnReader *reader) {
  if (!reader->started) {
    reader->started = true;
    page_stream_next(&reader->stream);
    if (reader->stream.page.type == PAGE_DICTIONARY &&
        reader->conversion.kind != CONVERT_IMPOSSIBLE) {
      load_dictionary(reader);
    }
  }
  return &reader->dictionary;
}

static void seek(ColumnReader *reader, int64_t row) {
  column_reader_dictionary(reader); /* first, so that the file is read front to back */
  page_stream_seek(&reader->stream, row);
}

int64_t column_reader_page_end(ColumnReader *reader, int64_t row) {
  PageStream *stream = &reader->stream;
  if (stream->locations != NULL) {
    return stream->locations[page_stream_locate(stream, row)].end_row;
  }
  seek(reader, row);
  return stream->end_row;
}

static SeracBytes take(const ColumnReader *reader, SeracBytes *rest, size_t size) {
  source_require(reader->stream.source, size <= rest->size, "a page is cut short");
  *rest = (SeracBytes){rest->data + size, rest->size - size};
  return (SeracBytes){rest->data - size, size};
}

static Hybrid take_sized_runs(const ColumnReader *reader, SeracBytes *rest, uint32_t width) {
  uint32_t size = load32(take(reader, rest, sizeof size).data);
  return hybrid_start(reader->stream.source, take(reader, rest, size), width);
}

/* The deprecated BIT_PACKED levels fill each byte from the top. Eight of them fill whole bytes, so
 * they are turned round eight at a time, in place. A last group that is short keeps its size. */
static void repack_from_bottom(uint8_t *bytes, size_t size, uint32_t width) {
  for (size_t start = 0; start < size; start += width) {
    uint64_t stored = __builtin_bswap64(load64(bytes + start));
    uint64_t repacked = 0;
    for (uint32_t i = 0; i < 8; i++) {
      repacked |= stored << i * width >> (64 - width) << i * width;
    }
    memcpy(bytes + start, &repacked, MIN(width, size - start));
  }
}

/* Levels up to `highest`, which is not zero, as the first version of pages has them. */
static Hybrid take_levels(ColumnReader *reader, SeracBytes *rest, uint32_t encoding,
                          uint32_t highest) {
  const Source *source = reader->stream.source;
  uint32_t width = bit_width(highest);
  if (encoding != ENCODING_BIT_PACKED) {
    source_require(source, encoding == ENCODING_RLE, "unknown encoding of levels");
    return take_sized_runs(reader, rest, width);
  }
  SeracBytes bits = take(reader, rest, ((size_t)reader->stream.page.value_count * width + 7) / 8);
  repack_from_bottom(reader->page.data + (bits.data - reader->page.data), bits.size, width);
  return hybrid_start_bits(source, bits, width);
}

static void start_levels(ColumnReader *reader, SeracBytes *rest) {
  const PageHeader *header = &reader->stream.page;
  const Source *source = reader->stream.source;
  const ParquetField *field = reader->field;
  if (header->type == PAGE_DATA_V2) {
    reader->repetitions = hybrid_start(source, take(reader, rest, header->repetition_bytes),
                                       bit_width(field->repetition));
    reader->levels = hybrid_start(source, take(reader, rest, header->definition_bytes),
                                  bit_width(field->definition));
  } else if (field->definition > 0) {
    if (field->repetition > 0) {
      reader->repetitions =
          take_levels(reader, rest, header->repetition_encoding, field->repetition);
    }
    reader->levels = take_levels(reader, rest, header->definition_encoding, field->definition);
  }
  reader->has_levels = field->definition > 0 &&
                       !hybrid_repeats(&reader->levels, field->definition, header->value_count);
}

static void start_values(ColumnReader *reader, SeracBytes rest) {
  const PageHeader *header = &reader->stream.page;
  const Source *source = reader->stream.source;
  bool boolean = reader->field->physical == PHYSICAL_BOOLEAN;
  reader->indexed = encoding_uses_dictionary(header->encoding);
  if (rest.size == 0) { /* of nulls alone, in any encoding */
    reader->runs = hybrid_start(source, rest, 0);
    reader->plain = start_plain(reader, rest);
  } else if (reader->indexed) {
    uint32_t width = *take(reader, &rest, 1).data;
    reader->runs = hybrid_start(source, rest, width);
  } else if (boolean && header->encoding == ENCODING_PLAIN) {
    reader->runs = hybrid_start_bits(source, rest, 1);
  } else if (boolean && header->encoding == ENCODING_RLE) {
    reader->runs = take_sized_runs(reader, &rest, 1);
  } else if (header->encoding == ENCODING_PLAIN) {
    reader->plain = start_plain(reader, rest);
  } else {
    transcode_to_plain(source, reader->field, header->encoding, rest, header->value_count,
                       &reader->spare);
    reader->plain = start_plain(reader, (SeracBytes){reader->spare.data, reader->spare.size});
  }
}

void column_reader_load_page(ColumnReader *reader, int64_t row) {
  seek(reader, row);
  page_stream_read(&reader->stream, &reader->page);
  SeracBytes rest = {reader->page.data, reader->page.size};
  start_levels(reader, &rest);
  start_values(reader, rest);
  reader->next_row = reader->stream.first_row;
  reader->end_row = reader->stream.end_row;
}

static bool reads_runs(const ColumnReader *reader) {
  return reader->indexed || reader->field->physical == PHYSICAL_BOOLEAN;
}

void column_reader_skip_values(ColumnReader *reader, uint32_t count) {
  if (reads_runs(reader)) {
    hybrid_pick(&reader->runs, count, NULL, 0, NULL);
  } else {
    plain_skip(&reader->plain, count);
  }
}

static void skip_rows(ColumnReader *reader, uint32_t count) {
  uint32_t value_count = reader->has_levels ? 0 : count;
  for (uint32_t done = 0; reader->has_levels && done < count; done += SKIPPED_STEP) {
    uint32_t levels[SKIPPED_STEP + MEMORY_PADDING / sizeof(uint32_t)];
    uint32_t step = MIN(count - done, SKIPPED_STEP);
    hybrid_read(&reader->levels, step, levels);
    for (uint32_t i = 0; i < step; i++) {
      value_count += levels[i] == reader->field->definition;
    }
  }
  column_reader_skip_values(reader, value_count);
}

static const uint32_t *read_runs(Hybrid *runs, Arena *arena, Pick pick) {
  if (pick.count < pick.span / SPARSE) {
    uint32_t *picked = ARENA_NEW(arena, uint32_t, pick.count);
    hybrid_pick(runs, pick.span, pick.positions, pick.count, picked);
    return picked;
  }
  uint32_t *all = ARENA_NEW(arena, uint32_t, pick.span);
  hybrid_read(runs, pick.span, all);
  return pick.positions == NULL ? all : pick_values(pick, arena, sizeof *all, all);
}

ALWAYS_INLINE uint32_t largest_of_body(const uint32_t *values, uint32_t count) {
  uint32_t largest = 0;
  for (uint32_t i = 0; i < count; i++) {
    largest = MAX(largest, values[i]);
  }
  return largest;
}
CPU_KERNEL(uint32_t, largest_of, (const uint32_t *values, uint32_t count), (values, count))

Vector column_reader_read_values(ColumnReader *reader, Arena *arena, Pick pick) {
  const Source *source = reader->stream.source;
  if (!reads_runs(reader)) {
    const void *stored = plain_read(&reader->plain, arena, pick);
    return conversion_apply(reader->conversion, source, arena, stored, pick.count);
  }
  const uint32_t *values = read_runs(&reader->runs, arena, pick);
  if (reader->indexed) {
    source_require(source, largest_of(values, pick.count) < reader->dictionary.entry_count,
                   "a page points outside its dictionary");
    Vector vector = reader->dictionary;
    vector.indices = values;
    return vector;
  }
  uint8_t *booleans = ARENA_NEW(arena, uint8_t, pick.count);
  for (uint32_t i = 0; i < pick.count; i++) {
    booleans[i] = values[i] != 0;
  }
  return vector_flat(reader->conversion.type, booleans, NULL);
}

/* Each null picks the value before it, or the first, so one gather both selects and spreads. */
static Vector read_with_nulls(ColumnReader *reader, Arena *arena, Pick pick) {
  uint32_t *ranks = ARENA_NEW(arena, uint32_t, pick.span);
  uint8_t *nulls = ARENA_NEW(arena, uint8_t, pick.span);
  hybrid_read(&reader->levels, pick.span, ranks);
  uint32_t definition = reader->field->definition;
  uint32_t value_count = 0;
  for (uint32_t i = 0; i < pick.span; i++) {
    uint32_t present = ranks[i] == definition;
    value_count += present;
    nulls[i] = (uint8_t)(1 - present);
    ranks[i] = value_count - (value_count > 0);
  }
  if (value_count == pick.span) {
    return column_reader_read_values(reader, arena, pick);
  }
  if (value_count == 0) {
    return vector_constant(arena, reader->conversion.type, (SeracBytes){0});
  }
  for (uint32_t i = 0; pick.positions != NULL && i < pick.count; i++) {
    nulls[i] = nulls[pick.positions[i]];
    ranks[i] = ranks[pick.positions[i]];
  }
  Vector vector =
      column_reader_read_values(reader, arena, (Pick){value_count, ranks, pick.count, true});
  vector.nulls = nulls;
  return vector;
}

Vector column_reader_read(ColumnReader *reader, Arena *arena, int64_t row, Pick pick) {
  if (row >= reader->end_row) {
    column_reader_load_page(reader, row);
  }
  assert(row >= reader->next_row && row + pick.span <= reader->end_row);
  skip_rows(reader, (uint32_t)(row - reader->next_row));
  reader->next_row = row + pick.span;
  return reader->has_levels ? read_with_nulls(reader, arena, pick)
                            : column_reader_read_values(reader, arena, pick);
}
