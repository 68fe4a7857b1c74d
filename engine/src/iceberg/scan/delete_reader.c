#include "iceberg/scan/delete_reader.h"

#include "iceberg/deletion_vector.h"
#include "iceberg/reserved_ids.h"
#include "iceberg/scan/field_ids.h"
#include "parquet/binding.h"

enum {
  BATCH_ROWS = 4096,
  POSITION_COLUMNS = 2,
};

/* One Parquet reader serves every kind of file: its columns are the path, the position and all
 * keys, and those that a file is not asked for are bound to a constant. */
struct DeleteReader {
  KeyColumns keys;
  Projection projection;
  ParquetFile *file;
  ParquetReader *rows;
  KeyIds wanted;
  SourceWindow blob;
  Arena arena; /* of the latest batch */
};

uint32_t key_ids_find(KeyIds keys, int32_t id) {
  uint32_t place = 0;
  while (place < keys.count && keys.ids[place] != id) {
    place++;
  }
  return place;
}

DeleteReader *delete_reader_create(Context *context, KeyColumns keys) {
  uint32_t count = POSITION_COLUMNS + keys.ids.count;
  ScanColumn *columns = CONTEXT_NEW(context, ScanColumn, count);
  columns[0] = (ScanColumn){.field_id = FIELD_DELETED_PATH,
                            .type.kind = TYPE_STRING,
                            .name = "file_path",
                            .required = true};
  columns[1] = (ScanColumn){
      .field_id = FIELD_DELETED_POSITION, .type.kind = TYPE_LONG, .name = "pos", .required = true};
  Type *types = CONTEXT_NEW(context, Type, count);
  uint32_t *output = CONTEXT_NEW(context, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    if (i >= POSITION_COLUMNS) {
      columns[i] = keys.columns[i - POSITION_COLUMNS];
    }
    types[i] = columns[i].type;
    output[i] = i;
  }
  ReadRequest request = {.schema = {types, count}, .output = output, .output_count = count};
  DeleteReader *reader = CONTEXT_NEW(context, DeleteReader, 1);
  reader->keys = keys;
  reader->projection = (Projection){columns, count, iceberg_field_finder(false)};
  reader->file = parquet_file_create(context);
  reader->rows = parquet_reader_create(context, &request,
                                       (ParquetReadOptions){.late_decoding = true}, BATCH_ROWS);
  reader->blob.bytes.context = context;
  reader->arena.context = context;
  return reader;
}

Type delete_reader_key_type(const DeleteReader *reader, int32_t id) {
  return reader->keys.columns[key_ids_find(reader->keys.ids, id)].type;
}

static bool is_wanted(const DeleteReader *reader, uint32_t column) {
  KeyIds wanted = reader->wanted;
  if (column < POSITION_COLUMNS) {
    return wanted.count == 0;
  }
  return key_ids_find(wanted, reader->keys.ids.ids[column - POSITION_COLUMNS]) < wanted.count;
}

void delete_reader_open(DeleteReader *reader, const DeleteFile *file, KeyIds keys) {
  reader->wanted = keys;
  parquet_file_open(reader->file, file->location, file->local_path);
  SplitConstant *nulls = ARENA_NEW(&reader->file->arena, SplitConstant, reader->projection.count);
  Split split = {.location = file->location, .range = {0, UINT64_MAX}, .constants = nulls};
  for (uint32_t i = 0; i < reader->projection.count; i++) {
    if (!is_wanted(reader, i)) {
      nulls[split.constant_count++] = (SplitConstant){.column = i};
    }
  }
  parquet_reader_start(reader->rows, reader->file,
                       parquet_bind(&reader->projection, &split, reader->file), split.range);
}

bool delete_reader_next(DeleteReader *reader, Batch *rows) {
  arena_reset(&reader->arena);
  FileRows all;
  if (!parquet_reader_next(reader->rows, &reader->arena, &all)) {
    return false;
  }
  KeyIds wanted = reader->wanted;
  *rows = (Batch){all.batch.columns, POSITION_COLUMNS, all.batch.row_count, NULL};
  if (wanted.count > 0) {
    Vector *keys = ARENA_NEW(&reader->arena, Vector, wanted.count);
    for (uint32_t i = 0; i < wanted.count; i++) {
      keys[i] = all.batch.columns[POSITION_COLUMNS + key_ids_find(reader->keys.ids, wanted.ids[i])];
    }
    rows->columns = keys;
    rows->column_count = wanted.count;
  }
  return true;
}

void delete_reader_vector(DeleteReader *reader, const DeleteFile *file, PositionSet *positions) {
  Source *source = &reader->file->source;
  ByteRange range = file->vector;
  source_open(source, file->location, file->local_path);
  if (range.size > DELETION_VECTOR_MAX_BYTES) {
    source_raise(source, "a deletion vector is larger than the limit of 2 GiB");
  }
  source_require(source, range.size > 0 && source_holds(source, range),
                 "it does not hold the deletion vector that the manifest places in it");
  reader->blob.bytes.size = 0;
  const uint8_t *bytes = source_view(source, &reader->blob, range, range.offset + range.size);
  deletion_vector_parse(source, (SeracBytes){bytes, range.size}, file->cardinality, positions);
}

const Source *delete_reader_source(const DeleteReader *reader) {
  return &reader->file->source;
}

void delete_reader_release(DeleteReader *reader) {
  parquet_reader_release(reader->rows);
  parquet_file_close(reader->file);
  buffer_release(&reader->blob.bytes);
  arena_release(&reader->arena);
}
