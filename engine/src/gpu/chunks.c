#include "gpu/chunks.h"

#include "gpu/cells.h"
#include "gpu/inflation.h"
#include "parquet/column_reader.h"
#include "parquet/format.h"

struct ChunkSender {
  Arena arena;
  ColumnReader reader;
  Buffer pages;
  Buffer inflated;
  Inflations inflations;
};

ChunkSender *chunk_sender_create(Context *context) {
  ChunkSender *sender = CONTEXT_NEW(context, ChunkSender, 1);
  *sender = (ChunkSender){.arena.context = context,
                          .pages.context = context,
                          .inflated.context = context,
                          .inflations.pages.context = context};
  column_reader_init(&sender->reader, context, codecs_create(context));
  return sender;
}

void chunk_sender_release(ChunkSender *sender) {
  arena_release(&sender->arena);
  column_reader_release(&sender->reader);
  buffer_release(&sender->pages);
  buffer_release(&sender->inflated);
  buffer_release(&sender->inflations.pages);
}

/* Returns false if the kernels have none for the column's plain pages. */
static bool find_plain_layout(const ColumnReader *reader, uint32_t *layout) {
  PhysicalType physical = reader->field->physical;
  switch (reader->conversion.kind) {
  case CONVERT_NOTHING:
  case CONVERT_WIDEN_INT:
    *layout = physical == PHYSICAL_BOOLEAN ? VALUES_BITS
              : physical == PHYSICAL_INT32 ? VALUES_INT32
              : physical == PHYSICAL_BYTES ? VALUES_STRINGS
                                           : VALUES_64_BITS;
    return physical != PHYSICAL_FIXED;
  case CONVERT_WIDEN_UNSIGNED:
    *layout = VALUES_UINT32;
    return true;
  case CONVERT_WIDEN_FLOAT:
    *layout = VALUES_FLOAT;
    return true;
  default:
    *layout = VALUES_BIG_ENDIAN;
    return reader->conversion.kind == CONVERT_DECIMAL_BYTES && physical == PHYSICAL_FIXED;
  }
}

static bool find_layout(const ColumnReader *reader, uint32_t *layout) {
  const PageHeader *header = &reader->stream.page;
  if (reader->field->definition > 0 && header->definition_encoding != ENCODING_RLE) {
    return false;
  }
  if (header->encoding == ENCODING_PLAIN) {
    return find_plain_layout(reader, layout);
  }
  bool has_bit_runs =
      header->encoding == ENCODING_RLE && reader->field->physical == PHYSICAL_BOOLEAN;
  *layout = has_bit_runs ? VALUES_BIT_RUNS : VALUES_INDICES;
  return has_bit_runs || encoding_uses_dictionary(header->encoding);
}

/* Returns where the values will lie, decompressed. */
static Address send_values(ChunkSender *sender, DeviceSlot *slot, SeracBytes stored, size_t size) {
  const PageStream *stream = &sender->reader.stream;
  uint32_t codec = stream->page.stored_raw ? CODEC_NONE : stream->chunk->codec;
  if (codec == CODEC_NONE && stored.size == size) {
    return slot_upload(slot, stored.data, size);
  }
  if (size > 0 && inflations_accept(&sender->inflations, codec, stream->page.has_checksum)) {
    return inflations_add(&sender->inflations, slot, stored, size);
  }
  sender->inflated.size = 0;
  codecs_decompress(stream->codecs, stream->source, codec, stored, size, &sender->inflated);
  return slot_upload(slot, sender->inflated.data, size);
}

/* `page` describes the chunk's start. */
static void send_page(ChunkSender *sender, DeviceSlot *slot, Page page) {
  PageStream *stream = &sender->reader.stream;
  const PageHeader *header = &stream->page;
  if (!find_layout(&sender->reader, &page.layout)) {
    reason_give(slot->failure, "the GPU does not decode a column's encoding");
    return;
  }
  SeracBytes body = page_stream_stored(stream);
  uint32_t levels = header->repetition_bytes + header->definition_bytes;
  if (header->type == PAGE_DATA_V2) {
    page.levels = slot_upload(slot, body.data + header->repetition_bytes, header->definition_bytes);
    page.levels_size = header->definition_bytes;
  }
  page.size = header->size - levels;
  page.data =
      send_values(sender, slot, (SeracBytes){body.data + levels, body.size - levels}, page.size);
  page.row_count = header->value_count;
  page.cells += (size_t)stream->first_row * sizeof(Cell);
  page.nulls += (size_t)stream->first_row;
  page.places += (size_t)stream->first_row * sizeof(uint32_t);
  *(Page *)buffer_extend(&sender->pages, sizeof page) = page;
}

static Page start_chunk(ChunkSender *sender, DeviceSlot *slot, size_t rows) {
  const ParquetField *field = sender->reader.field;
  const Vector *dictionary = column_reader_dictionary(&sender->reader);
  Page page = {.cells = slot_allocate(slot, &slot->scratch, rows * sizeof(Cell)),
               .entry_count = dictionary->entry_count,
               .definition = field->definition,
               .width = field->width};
  if (field->definition > 0) {
    page.nulls = slot_allocate(slot, &slot->scratch, rows);
    page.places = slot_allocate(slot, &slot->scratch, rows * sizeof(uint32_t));
  }
  if (page.entry_count > 0) {
    Vector entries = vector_entries(dictionary);
    Cell *cells = cells_of_vector(slot, &slot->uploads, &sender->arena, &entries, page.entry_count);
    page.dictionary = slot_upload(slot, cells, page.entry_count * sizeof(Cell));
  }
  return page;
}

Column chunk_send(ChunkSender *sender, DeviceSlot *slot, Address status, ParquetFile *file,
                  const ParquetBinding *binding) {
  arena_reset(&sender->arena);
  if (binding->field == NULL) {
    const Vector *constant = &binding->constant;
    return (Column){.constant = *cells_of_vector(slot, &slot->uploads, &sender->arena, constant, 1),
                    .constant_is_null = vector_is_null(constant, 0)};
  }
  if (binding->shape != SHAPE_VALUE) {
    reason_give(slot->failure, "the GPU does not fill in defaults inside structs");
    return (Column){0};
  }
  PageStream *stream = &sender->reader.stream;
  column_reader_open(&sender->reader, file, binding->field, binding->conversion);
  sender->pages.size = 0;
  sender->inflations.pages.size = 0;
  Page start = start_chunk(sender, slot, (size_t)stream->row_count);
  for (int64_t row = 0; row < stream->row_count && slot_works(slot); row = stream->end_row) {
    context_check_cancelled(sender->arena.context);
    page_stream_seek(stream, row);
    send_page(sender, slot, start);
  }
  Decoding decoding = {status, slot_upload(slot, sender->pages.data, sender->pages.size)};
  inflations_start(&sender->inflations, slot, &sender->arena, status);
  slot_launch(slot, KERNEL_decode_pages, sender->pages.size / sizeof(Page), &decoding);
  return (Column){.cells = start.cells, .nulls = start.nulls};
}
