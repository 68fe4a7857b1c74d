#include "parquet/write/chunk_writer.h"

#include "parquet/write/hybrid_writer.h"
#include "vector/flag_bits.h"
#include "vector/selection.h"

/* The longest bound in a column index. */
static const size_t INDEX_BOUND_BYTES = 64;

ChunkWriter chunk_writer_start(ParquetLayout *layout, Leaf *leaf) {
  Buffer empty = {.context = layout->context};
  /* Readers of the format's first version expect no dictionary of fixed bytes. */
  bool codable = leaf->physical != PHYSICAL_BOOLEAN &&
                 (leaf->physical != PHYSICAL_FIXED || layout->options.pages_v2);
  return (ChunkWriter){.layout = layout,
                       .leaf = leaf,
                       .open = {.repetitions = empty, .definitions = empty, .values = empty},
                       .coding = codable && !leaf->column->no_dictionary,
                       .dictionary = chunk_dictionary_start(layout->context, leaf),
                       .bloom.blocks = empty,
                       .bounds = {.lowest = empty, .highest = empty},
                       .indexed = !leaf->column->no_statistics};
}

static void count_page(ChunkWriter *chunk, const StoredPage *page, Shrinkage *shrinkage,
                       size_t encoded_bytes) {
  chunk->stored_bytes += page->size;
  chunk->uncompressed_bytes += page->uncompressed_size;
  chunk->page_memory_bytes += page_memory_bytes(page);
  shrinkage->encoded_bytes += encoded_bytes;
  shrinkage->stored_bytes += page->size;
}

/* Stores the entries that finished pages use, and frees the dictionary. */
static void close_dictionary(ChunkWriter *chunk, bool plain_follows) {
  ParquetLayout *layout = chunk->layout;
  if (chunk->coded_page_count > 0) {
    arena_reset(&layout->page_scratch);
    LeafValues used = chunk_dictionary_values(&chunk->dictionary, NULL, chunk->used_entries);
    PlainValues entries = leaf_values_plain(chunk->leaf, &layout->page_scratch, used);
    chunk->dictionary_page = page_store_dictionary(layout, chunk->leaf, entries);
    count_page(chunk, chunk->dictionary_page, &chunk->leaf->plain_shrinkage, entries.bytes.size);
    if (plain_follows) {
      bloom_builder_add(&chunk->bloom, &layout->options, chunk->leaf, entries);
    }
  }
  chunk_dictionary_release(&chunk->dictionary);
  chunk->coding = false;
}

static LeafValues coded_values(const ChunkWriter *chunk) {
  return chunk_dictionary_values(&chunk->dictionary, (const uint32_t *)chunk->open.values.data,
                                 chunk->open.extent.values);
}

/* Makes the open page plain, and all after it. */
static void stop_coding(ChunkWriter *chunk) {
  Buffer plain = {.context = chunk->layout->context};
  leaf_values_write(chunk->leaf, coded_values(chunk),
                    buffer_extend(&plain, chunk->open.extent.plain_bytes));
  buffer_release(&chunk->open.values);
  chunk->open.values = plain;
  close_dictionary(chunk, true);
}

/* The open page's codes, as their width and then their runs. */
static SeracBytes encode_codes(const ChunkWriter *chunk) {
  Buffer *encoded = &chunk->layout->codes;
  uint32_t bits = chunk_dictionary_code_bits(&chunk->dictionary);
  encoded->size = 0;
  *(uint8_t *)buffer_extend(encoded, 1) = (uint8_t)bits;
  hybrid_write(encoded, (uint32_t *)chunk->open.values.data, chunk->open.extent.values, bits);
  return (SeracBytes){encoded->data, encoded->size};
}

/* A dictionary that is smaller than the page gives the bounds from the entries that it uses. */
static Bounds bounds_of_codes(const ChunkWriter *chunk, Arena *arena) {
  const Leaf *leaf = chunk->leaf;
  LeafValues values = coded_values(chunk);
  uint32_t entry_count = chunk->dictionary.count;
  if (entry_count < values.count) {
    uint8_t *used = arena_allocate_zeroed(arena, entry_count);
    for (size_t i = 0; i < values.count; i++) {
      used[values.positions[i]] = 1;
    }
    uint32_t *codes = ARENA_NEW(arena, uint32_t, entry_count);
    LeafValues entries = chunk_dictionary_values(
        &chunk->dictionary, codes, selection_from_mask(used, NULL, entry_count, codes));
    Bounds bounds = bounds_of(leaf, arena, leaf_values_plain(leaf, arena, entries));
    if (bounds.nan_count == 0) {
      return bounds;
    }
  }
  return bounds_of(leaf, arena, leaf_values_plain(leaf, arena, values));
}

/* Sets the encoded values of the open page, and their exact bounds. */
static void encode_values(ChunkWriter *chunk, PageContents *contents) {
  ParquetLayout *layout = chunk->layout;
  Arena *arena = &layout->page_scratch;
  if (chunk->coding) {
    contents->values = encode_codes(chunk);
    if (chunk->page_count > 0 ||
        contents->values.size + chunk->dictionary.plain_bytes < contents->extent.plain_bytes) {
      contents->encoding = page_code_encoding(&layout->options);
      contents->bounds = bounds_of_codes(chunk, arena);
      chunk->used_entries = chunk->dictionary.count;
      chunk->coded_page_count++;
      return;
    }
    stop_coding(chunk);
  }
  PlainValues plain = {{chunk->open.values.data, chunk->open.values.size}, contents->extent.values};
  contents->encoding = ENCODING_PLAIN;
  contents->values = plain.bytes;
  contents->bounds = bounds_of(chunk->leaf, arena, plain);
  bloom_builder_add(&chunk->bloom, &layout->options, chunk->leaf, plain);
  if (chunk->leaf->physical == PHYSICAL_BOOLEAN) {
    uint8_t *bits = arena_allocate(arena, flag_bits_size(plain.count));
    flag_bits_pack(plain.bytes.data, plain.count, bits);
    contents->values = (SeracBytes){bits, flag_bits_size(plain.count)};
  }
}

/* About what the open page would take before compression, as codes or plain. */
static size_t open_page_bytes(const ChunkWriter *chunk, bool coded) {
  const OpenPage *open = &chunk->open;
  size_t value_bits = chunk->leaf->physical == PHYSICAL_BOOLEAN ? open->extent.values
                                                                : open->extent.plain_bytes * 8;
  if (coded) {
    value_bits = (size_t)open->extent.values * chunk_dictionary_code_bits(&chunk->dictionary);
  }
  return (value_bits + open->definitions.size + open->repetitions.size) / 8;
}

static void end_page(ChunkWriter *chunk) {
  ParquetLayout *layout = chunk->layout;
  Leaf *leaf = chunk->leaf;
  OpenPage *open = &chunk->open;
  context_check_cancelled(layout->context);
  arena_reset(&layout->page_scratch);
  PageContents contents = {.extent = open->extent,
                           .repetitions = open->repetitions.data,
                           .definitions =
                               open->definitions.size > 0 ? open->definitions.data : NULL};
  encode_values(chunk, &contents);
  chunk->entry_count += open->extent.entries;
  chunk->null_count += open->extent.entries - open->extent.values;
  kept_bounds_include(&chunk->bounds, leaf, contents.bounds);
  if (chunk->indexed && open->extent.values > 0) {
    chunk->indexed =
        bounds_publish(leaf, &layout->page_scratch, INDEX_BOUND_BYTES, &contents.bounds);
  }
  if (!chunk->indexed) {
    contents.bounds = (Bounds){0};
  }

  StoredPage *page = page_store_data(layout, leaf, &contents);
  *(chunk->page_count++ == 0 ? &chunk->first_page : &chunk->last_page->next) = page;
  chunk->last_page = page;
  count_page(chunk, page, chunk->coding ? &leaf->code_shrinkage : &leaf->plain_shrinkage,
             open_page_bytes(chunk, chunk->coding));
  open->extent = (Extent){0};
  open->weight = 0;
  open->repetitions.size = 0;
  open->definitions.size = 0;
  open->values.size = 0;
}

static size_t weight_of(const LeafEntries *entries, Extent extent) {
  return extent.plain_bytes + (entries->definitions == NULL ? 0 : extent.entries);
}

/* The first rows that fill the open page, or all of them. */
static Extent measure_front(const ChunkWriter *chunk, const LeafEntries *entries, Extent all) {
  const ParquetOptions *options = &chunk->layout->options;
  uint32_t most_rows = options->page_rows - chunk->open.extent.rows;
  size_t most_weight = options->page_bytes - chunk->open.weight;
  if (all.rows <= most_rows && weight_of(entries, all) <= most_weight) {
    return all;
  }
  Extent front = {0};
  for (; front.entries < all.entries; front.entries++) {
    if (entries->repetitions == NULL || entries->repetitions[front.entries] == 0) {
      if (front.rows == most_rows || weight_of(entries, front) >= most_weight) {
        break;
      }
      front.rows++;
    }
    if (entries->definitions == NULL ||
        entries->definitions[front.entries] == chunk->leaf->definition) {
      front.plain_bytes += leaf_values_size_of(chunk->leaf, &entries->values, front.values++);
    }
  }
  return front;
}

/* Moves `count` levels from the front of the entries to the open page. */
static void add_levels(ChunkWriter *chunk, LeafEntries *entries, uint32_t count) {
  OpenPage *open = &chunk->open;
  if (entries->repetitions != NULL) {
    buffer_append(&open->repetitions, entries->repetitions, count);
    entries->repetitions += count;
  }
  if (entries->definitions != NULL) {
    size_t implied = open->extent.entries - open->definitions.size;
    uint8_t *levels = buffer_extend(&open->definitions, implied + count);
    memset(levels, chunk->leaf->definition, implied);
    memcpy(levels + implied, entries->definitions, count);
    entries->definitions += count;
  } else if (open->definitions.size > 0) {
    memset(buffer_extend(&open->definitions, count), chunk->leaf->definition, count);
  }
}

/* Moves rows from the front of the entries to the open page. */
static void add_front(ChunkWriter *chunk, LeafEntries *entries, Extent front) {
  OpenPage *open = &chunk->open;
  add_levels(chunk, entries, front.entries);
  LeafValues values = leaf_values_take(chunk->leaf, &entries->values, front.values);
  if (chunk->coding) {
    chunk_dictionary_encode(&chunk->dictionary, values,
                            buffer_extend(&open->values, sizeof(uint32_t) * values.count));
  } else {
    leaf_values_write(chunk->leaf, values, buffer_extend(&open->values, front.plain_bytes));
  }
  open->extent.rows += front.rows;
  open->extent.entries += front.entries;
  open->extent.values += front.values;
  open->extent.plain_bytes += front.plain_bytes;
  open->weight += weight_of(entries, front);
}

void chunk_writer_append(ChunkWriter *chunk, LeafEntries entries) {
  const ParquetOptions *options = &chunk->layout->options;
  Extent left = {entries.row_count, entries.count, entries.values.count,
                 leaf_values_size(chunk->leaf, entries.values)};
  chunk->weight += weight_of(&entries, left);
  while (left.rows > 0) {
    Extent front = measure_front(chunk, &entries, left);
    add_front(chunk, &entries, front);
    left = (Extent){left.rows - front.rows, left.entries - front.entries,
                    left.values - front.values, left.plain_bytes - front.plain_bytes};
    if (chunk->coding && chunk->dictionary.plain_bytes > options->dictionary_bytes) {
      stop_coding(chunk);
    }
    if (chunk->open.extent.rows == options->page_rows ||
        chunk->open.weight >= options->page_bytes) {
      end_page(chunk);
    }
  }
}

static void release_open_page(OpenPage *open) {
  buffer_release(&open->repetitions);
  buffer_release(&open->definitions);
  buffer_release(&open->values);
}

void chunk_writer_finish(ChunkWriter *chunk) {
  if (chunk->open.extent.rows > 0) {
    end_page(chunk);
  }
  if (chunk->coding) {
    close_dictionary(chunk, false);
  }
  release_open_page(&chunk->open);
}

static uint64_t shrunk(size_t bytes, Shrinkage shrinkage) {
  if (shrinkage.stored_bytes >= shrinkage.encoded_bytes) {
    return bytes;
  }
  return (uint64_t)((double)bytes * (double)shrinkage.stored_bytes /
                    (double)shrinkage.encoded_bytes);
}

uint64_t chunk_writer_estimate(const ChunkWriter *chunk) {
  const Leaf *leaf = chunk->leaf;
  size_t plain_bytes = open_page_bytes(chunk, false);
  size_t code_bytes = open_page_bytes(chunk, true);
  size_t entry_bytes = chunk->dictionary.plain_bytes;
  if (chunk->coding && (chunk->page_count > 0 || code_bytes + entry_bytes < plain_bytes)) {
    return chunk->stored_bytes + shrunk(code_bytes, leaf->code_shrinkage) +
           shrunk(entry_bytes, leaf->plain_shrinkage);
  }
  return chunk->stored_bytes + shrunk(plain_bytes, leaf->plain_shrinkage);
}

size_t chunk_writer_memory_bytes(const ChunkWriter *chunk) {
  const OpenPage *open = &chunk->open;
  return sizeof *chunk + open->repetitions.capacity + open->definitions.capacity +
         open->values.capacity + chunk_dictionary_memory_bytes(&chunk->dictionary) +
         chunk->bloom.blocks.capacity + chunk->page_memory_bytes + chunk->bounds.lowest.capacity +
         chunk->bounds.highest.capacity;
}

void chunk_writer_release(ChunkWriter *chunk) {
  Context *context = chunk->layout->context;
  release_open_page(&chunk->open);
  chunk_dictionary_release(&chunk->dictionary);
  buffer_release(&chunk->bloom.blocks);
  kept_bounds_release(&chunk->bounds);
  context_free(context, chunk->dictionary_page);
  chunk->dictionary_page = NULL;
  while (chunk->first_page != NULL) {
    StoredPage *page = chunk->first_page;
    chunk->first_page = page->next;
    context_free(context, page);
  }
}
