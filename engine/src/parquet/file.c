#include "parquet/file.h"

#include "parquet/format.h"

enum {
  MAGIC_BYTES = 4,
  TRAILER_BYTES = 8, /* the footer's size and the magic */
};

/* Far more than any file has, and small enough that sums cannot overflow. */
static const int64_t MAX_ROWS = (int64_t)1 << 48;

static _Noreturn void raise_encrypted(const ParquetFile *file) {
  source_raise(&file->source, "it is encrypted, which Serac does not support");
}

static ParquetStatistics parse_statistics(Thrift *thrift, ThriftType type) {
  ParquetStatistics statistics = {.null_count = -1};
  for (ThriftField field = thrift_struct(thrift, type); thrift_next_field(thrift, &field);) {
    if (field.id == 1 || field.id == 2) {
      statistics.signed_bounds[field.id == 1] = thrift_binary(thrift, field.type);
    } else if (field.id == 3) {
      statistics.null_count = thrift_integer(thrift, field.type);
    } else if (field.id == 5 || field.id == 6) {
      statistics.bounds[field.id == 5] = thrift_binary(thrift, field.type);
    } else {
      thrift_skip(thrift, field.type);
    }
  }
  return statistics;
}

/* From the list of encodings alone. Only old writers' PLAIN_DICTIONARY tells: beside
 * RLE_DICTIONARY, PLAIN may be the dictionary page or a fallback. */
static bool encodings_are_all_dictionary(Thrift *thrift, ThriftType type) {
  ThriftList list = thrift_list(thrift, type);
  bool dictionary = false;
  bool other = false;
  for (uint32_t i = 0; i < list.count; i++) {
    uint32_t encoding = thrift_count(thrift, list.type);
    dictionary |= encoding == ENCODING_PLAIN_DICTIONARY;
    other |= encoding != ENCODING_PLAIN_DICTIONARY && encoding != ENCODING_RLE &&
             encoding != ENCODING_BIT_PACKED;
  }
  return dictionary && !other;
}

static bool pages_are_all_dictionary(Thrift *thrift, ThriftType type) {
  ThriftList list = thrift_list(thrift, type);
  bool dictionary = false;
  bool other = false;
  for (uint32_t i = 0; i < list.count; i++) {
    uint32_t page_type = PAGE_DATA;
    uint32_t encoding = ENCODING_PLAIN;
    for (ThriftField field = thrift_struct(thrift, list.type); thrift_next_field(thrift, &field);) {
      if (field.id == 1) {
        page_type = thrift_count(thrift, field.type);
      } else if (field.id == 2) {
        encoding = thrift_count(thrift, field.type);
      } else {
        thrift_skip(thrift, field.type);
      }
    }
    if (page_type != PAGE_DICTIONARY) {
      dictionary |= encoding_uses_dictionary(encoding);
      other |= !encoding_uses_dictionary(encoding);
    }
  }
  return dictionary && !other;
}

static void parse_chunk_metadata(Thrift *thrift, ThriftType type, ParquetChunk *chunk) {
  uint64_t data_offset = 0;
  uint64_t dictionary_offset = UINT64_MAX;
  for (ThriftField field = thrift_struct(thrift, type); thrift_next_field(thrift, &field);) {
    switch (field.id) {
    case 1:
      chunk->physical = thrift_count(thrift, field.type);
      break;
    case 2:
      chunk->all_dictionary = encodings_are_all_dictionary(thrift, field.type);
      break;
    case 4:
      chunk->codec = thrift_count(thrift, field.type);
      break;
    case 5:
      chunk->value_count = thrift_integer(thrift, field.type);
      break;
    case 6:
      chunk->decompressed_size = (uint64_t)thrift_integer(thrift, field.type);
      break;
    case 7:
      chunk->pages.size = (uint64_t)thrift_integer(thrift, field.type);
      break;
    case 9:
      data_offset = (uint64_t)thrift_integer(thrift, field.type);
      break;
    case 11:
      dictionary_offset = (uint64_t)thrift_integer(thrift, field.type);
      break;
    case 12:
      chunk->statistics = parse_statistics(thrift, field.type);
      break;
    case 13:
      chunk->all_dictionary = pages_are_all_dictionary(thrift, field.type);
      break;
    case 14:
      chunk->bloom_filter_offset = (uint64_t)thrift_integer(thrift, field.type);
      break;
    default:
      thrift_skip(thrift, field.type);
    }
  }
  chunk->first_offset = MIN(data_offset, dictionary_offset);
  chunk->pages.offset = dictionary_offset == 0 ? data_offset : chunk->first_offset;
}

static void parse_chunk(ParquetFile *file, ThriftType type, ParquetChunk *chunk) {
  Thrift *thrift = &file->row_groups;
  *chunk = (ParquetChunk){.value_count = -1, .statistics.null_count = -1};
  for (ThriftField field = thrift_struct(thrift, type); thrift_next_field(thrift, &field);) {
    if (field.id == 3) {
      parse_chunk_metadata(thrift, field.type, chunk);
    } else if (field.id >= 4 && field.id <= 7) {
      ByteRange *index = field.id <= 5 ? &chunk->offset_index : &chunk->column_index;
      *(field.id % 2 == 0 ? &index->offset : &index->size) =
          (uint64_t)thrift_integer(thrift, field.type);
    } else {
      thrift_skip(thrift, field.type);
    }
  }
  thrift_require(thrift, chunk->value_count >= 0);
}

/* Returns the size of all the chunks. */
static uint64_t parse_chunks(ParquetFile *file, ThriftType type) {
  ThriftList list = thrift_list(&file->row_groups, type);
  thrift_require(&file->row_groups, list.count == file->schema.leaf_count);
  uint64_t size = 0;
  for (uint32_t i = 0; i < list.count && !file->row_groups.failed; i++) {
    parse_chunk(file, list.type, &file->row_group.chunks[i]);
    size += file->row_group.chunks[i].pages.size;
  }
  return size;
}

/* A scan of no columns has only the row count to go by, and each row has a value in every chunk. */
static bool row_count_is_possible(const ParquetFile *file) {
  const ParquetRowGroup *group = &file->row_group;
  int64_t most = 0;
  for (uint32_t i = 0; i < file->schema.leaf_count; i++) {
    most = MAX(most, group->chunks[i].value_count);
  }
  return group->row_count >= 0 && group->row_count <= MIN(most, MAX_ROWS - group->first_row);
}

bool parquet_file_next_row_group(ParquetFile *file) {
  if (file->row_groups_left == 0) {
    return false;
  }
  file->row_groups_left--;
  Thrift *thrift = &file->row_groups;
  ParquetRowGroup *group = &file->row_group;
  group->first_row += group->row_count;
  group->row_count = -1;
  bool has_chunks = false;
  uint64_t size = 0;
  for (ThriftField field = {0}; thrift_next_field(thrift, &field);) {
    if (field.id == 1) {
      size = parse_chunks(file, field.type);
      has_chunks = true;
    } else if (field.id == 3) {
      group->row_count = thrift_integer(thrift, field.type);
    } else if (field.id == 6) {
      size = (uint64_t)thrift_integer(thrift, field.type);
    } else {
      thrift_skip(thrift, field.type);
    }
  }
  source_require(&file->source, !thrift->failed && has_chunks && row_count_is_possible(file),
                 "a row group's metadata is malformed");
  group->midpoint = (file->schema.leaf_count == 0 ? 0 : group->chunks[0].first_offset) + size / 2;
  /* No split would claim it, and its rows would be lost in silence. */
  source_require(&file->source, group->midpoint < file->source.size || group->row_count == 0,
                 "a row group lies past the end");
  return true;
}

static Thrift read_footer(ParquetFile *file) {
  Source *source = &file->source;
  if (source->size < MAGIC_BYTES + TRAILER_BYTES) {
    source_raise(source, "it is too short to be a Parquet file");
  }
  const uint8_t *trailer = source_tail(source, TRAILER_BYTES);
  uint64_t size = load32(trailer);
  if (memcmp(trailer + 4, "PARE", MAGIC_BYTES) == 0) {
    raise_encrypted(file);
  }
  if (memcmp(trailer + 4, "PAR1", MAGIC_BYTES) != 0) {
    source_raise(source, "it is cut short, or is not a Parquet file");
  }
  source_require(source, size <= source->size - MAGIC_BYTES - TRAILER_BYTES,
                 "its footer is larger than the file");
  if (size > MAX_FOOTER_BYTES) {
    source_raise(source, "its footer passes the limit of 256 MiB");
  }
  const uint8_t *footer = source_tail(source, size + TRAILER_BYTES);
  return (Thrift){footer, footer + size, false};
}

static bool starts_with(SeracBytes text, const char *start) {
  return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

/* Arrow's C++ writer changed its name in release 4, which fixed its order of decimals. Release 6
 * fixed its counts of nested nulls. */
static void note_writer(ParquetFile *file, SeracBytes writer) {
  file->writer = writer;
  file->misorders_decimals = starts_with(writer, "parquet-cpp version");
  file->miscounts_nulls = file->misorders_decimals ||
                          starts_with(writer, "parquet-cpp-arrow version 4.") ||
                          starts_with(writer, "parquet-cpp-arrow version 5.");
}

bool parquet_file_property(const ParquetFile *file, const char *key, SeracBytes *value) {
  Thrift thrift = file->properties;
  ThriftList list = thrift_list(&thrift, THRIFT_LIST);
  bool found = false;
  for (uint32_t i = 0; i < list.count; i++) {
    SeracBytes pair[2] = {{0}};
    for (ThriftField field = thrift_struct(&thrift, list.type);
         thrift_next_field(&thrift, &field);) {
      if (field.id == 1 || field.id == 2) {
        pair[field.id - 1] = thrift_binary(&thrift, field.type);
      } else {
        thrift_skip(&thrift, field.type);
      }
    }
    if (pair[0].data != NULL && pair[0].size == strlen(key) && starts_with(pair[0], key)) {
      *value = pair[1];
      found = true;
    }
  }
  return found;
}

void parquet_file_rewind(ParquetFile *file) {
  file->row_groups = file->row_group_list;
  file->row_groups_left = thrift_list(&file->row_groups, THRIFT_LIST).count;
  file->row_group.first_row = 0;
  file->row_group.row_count = 0;
}

void parquet_file_open(ParquetFile *file, const char *location, const char *local_path) {
  arena_reset(&file->arena);
  source_open(&file->source, location, local_path);
  Thrift footer = read_footer(file);
  Thrift schema = {footer.end, footer.end, true};
  Thrift orders = schema;
  file->row_group_list = schema;
  file->properties = schema;
  note_writer(file, (SeracBytes){0});
  for (ThriftField field = {0}; thrift_next_field(&footer, &field);) {
    if (field.id == 6) {
      note_writer(file, thrift_binary(&footer, field.type));
      continue;
    }
    if (field.id == 8 && field.type == THRIFT_STRUCT) {
      raise_encrypted(file);
    }
    if (field.type == THRIFT_LIST && (field.id == 2 || field.id == 4 || field.id == 7)) {
      *(field.id == 2 ? &schema : field.id == 4 ? &file->row_group_list : &orders) = footer;
    }
    if (field.type == THRIFT_LIST && field.id == 5) {
      file->properties = footer;
    }
    thrift_skip(&footer, field.type);
  }
  parquet_file_rewind(file);
  source_require(&file->source, !footer.failed && !file->row_groups.failed,
                 "its footer is malformed");
  file->schema = parquet_schema_parse(&schema, &file->arena);
  source_require(&file->source, !schema.failed,
                 "its schema is malformed, has over 100,000 fields, or nests over 250 deep");
  parquet_schema_parse_orders(&orders, &file->schema);
  file->row_group =
      (ParquetRowGroup){.chunks = ARENA_NEW(&file->arena, ParquetChunk, file->schema.leaf_count)};
}

ParquetFile *parquet_file_create(Context *context) {
  ParquetFile *file = CONTEXT_NEW(context, ParquetFile, 1);
  file->arena.context = context;
  source_init(&file->source, context);
  return file;
}

void parquet_file_close(ParquetFile *file) {
  source_close(&file->source);
  arena_release(&file->arena);
  file->row_groups_left = 0;
}
