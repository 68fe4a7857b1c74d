#include "parquet/stored_column.h"

void stored_column_init(StoredColumn *column, Context *context, Codecs *codecs) {
  column_reader_init(&column->leaf, context, codecs);
  nested_reader_init(&column->nested, context, codecs);
}

void stored_column_release(StoredColumn *column) {
  column_reader_release(&column->leaf);
  nested_reader_release(&column->nested);
}

void stored_column_open(StoredColumn *column, ParquetFile *file, const ParquetBinding *binding) {
  column->flat = binding->field != NULL && binding->shape == SHAPE_VALUE;
  column->nested.leaf_count = 0;
  if (column->flat) {
    column_reader_open(&column->leaf, file, binding->field, binding->conversion);
  } else if (binding->field != NULL) {
    nested_reader_open(&column->nested, file, binding);
  }
}

uint32_t stored_column_chunk_count(const StoredColumn *column) {
  return column->flat ? 1 : column->nested.leaf_count;
}

PageStream *stored_column_stream(StoredColumn *column, uint32_t chunk) {
  return column->flat ? &column->leaf.stream : &column->nested.leaves[chunk].column.stream;
}

int64_t stored_column_reach(StoredColumn *column, int64_t row) {
  return column->flat ? column_reader_page_end(&column->leaf, row)
                      : nested_reader_reach(&column->nested, row);
}

Vector stored_column_read(StoredColumn *column, Arena *arena, int64_t row, Pick pick) {
  return column->flat ? column_reader_read(&column->leaf, arena, row, pick)
                      : nested_reader_read(&column->nested, arena, row, pick);
}
