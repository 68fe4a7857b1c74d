#include "parquet/nested_reader.h"

#include "parquet/assembly.h"

enum {
  READ_BYTES = 8 << 20,
  ENTRY_BYTES = 16, /* about what an entry takes while it is packed, besides its stored size */
  LARGE_READS = 4,  /* a row group of more reads than this could not be afforded in one */
};

void nested_reader_init(NestedReader *reader, Context *context, Codecs *codecs) {
  *reader = (NestedReader){.context = context, .codecs = codecs};
}

void nested_reader_release(NestedReader *reader) {
  for (uint32_t i = 0; i < reader->prepared_count; i++) {
    leaf_reader_release(&reader->leaves[i]);
  }
}

static void add_leaf(NestedReader *reader, ParquetFile *file, const ParquetField *field,
                     Conversion conversion) {
  if (reader->leaf_count == reader->prepared_count) {
    uint32_t count = reader->prepared_count * 2 + 1;
    reader->leaves =
        context_reallocate(reader->context, reader->leaves, sizeof(LeafReader) * count);
    while (reader->prepared_count < count) {
      leaf_reader_init(&reader->leaves[reader->prepared_count++], reader->context, reader->codecs);
    }
  }
  leaf_reader_open(&reader->leaves[reader->leaf_count++], file, field, conversion);
}

/* The leaf beneath a group that costs least to read. */
static const ParquetField *choose_witness(const ParquetFile *file, const ParquetField *group) {
  const ParquetChunk *chunks = file->row_group.chunks;
  uint32_t best = group->leaf;
  for (uint32_t leaf = best + 1; leaf < group->leaf + group->leaf_count; leaf++) {
    best = chunks[leaf].pages.size < chunks[best].pages.size ? leaf : best;
  }
  return file->schema.leaves[best];
}

static void add_leaves(NestedReader *reader, ParquetFile *file, const ParquetBinding *binding) {
  if (binding->field == NULL) {
    return;
  }
  if (binding->shape == SHAPE_VALUE) {
    add_leaf(reader, file, binding->field, binding->conversion);
  } else if (assembly_needs_witness(binding)) {
    add_leaf(reader, file, choose_witness(file, binding->field), (Conversion){0});
  }
  for (uint32_t i = 0; i < binding->child_count; i++) {
    add_leaves(reader, file, &binding->children[i]);
  }
}

void nested_reader_open(NestedReader *reader, ParquetFile *file, const ParquetBinding *binding) {
  reader->binding = binding;
  reader->leaf_count = 0;
  add_leaves(reader, file, binding);
  reader->most_rows = 0;
}

/* Packing copies a dictionary's entry for each use. */
static double bytes_per_row(ColumnReader *leaf) {
  const ParquetChunk *chunk = leaf->stream.chunk;
  uint32_t entry_count = column_reader_dictionary(leaf)->entry_count;
  size_t entry_bytes =
      ENTRY_BYTES + (entry_count == 0 ? 0 : leaf->dictionary_page.size / entry_count);
  return ((double)chunk->decompressed_size + (double)chunk->value_count * (double)entry_bytes) /
         (double)leaf->stream.row_count;
}

int64_t nested_reader_reach(NestedReader *reader, int64_t row) {
  if (reader->most_rows == 0) {
    double bytes = 0;
    for (uint32_t i = 0; i < reader->leaf_count; i++) {
      bytes += bytes_per_row(&reader->leaves[i].column);
    }
    reader->most_rows = (uint32_t)(1 + READ_BYTES / bytes);
  }
  int64_t end = row + reader->most_rows;
  /* Neighbours may be far larger than the average, and only their pages tell. */
  bool is_large = reader->leaves->column.stream.row_count / LARGE_READS > reader->most_rows;
  for (uint32_t i = 0; is_large && i < reader->leaf_count; i++) {
    int64_t reach = leaf_reader_reach(&reader->leaves[i], row, READ_BYTES / ENTRY_BYTES);
    end = MIN(end, reach);
  }
  return end;
}

Vector nested_reader_read(NestedReader *reader, Arena *arena, int64_t row, Pick pick) {
  LeafEntries *leaves = ARENA_NEW(arena, LeafEntries, reader->leaf_count);
  for (uint32_t i = 0; i < reader->leaf_count; i++) {
    leaves[i] = leaf_reader_read(&reader->leaves[i], arena, row, pick);
  }
  Slots rows = {
      .source = reader->leaves->column.stream.source, .arena = arena, .count = pick.count};
  return assembly_build(reader->binding, rows, leaves);
}
