#include "exec/write/output.h"

#include "write.pb-c.h"

/* A host's buffer holds less than 2 GiB. */
static const size_t LARGEST_WRITE = 1 << 30;

static ProtobufCBinaryData binary(SeracBytes bytes) {
  return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

static Buffer pack(Context *context, const ProtobufCMessage *message) {
  Buffer bytes = {.context = context};
  size_t size = protobuf_c_message_get_packed_size(message);
  protobuf_c_message_pack(message, buffer_extend(&bytes, size));
  return bytes;
}

static void require_host(const Outputs *outputs, bool succeeded, const char *action) {
  if (!succeeded) {
    context_raise(outputs->context, SERAC_ERROR_HOST, "the host could not %s a table's new file",
                  action);
  }
}

Buffer output_describe(Context *context, const OutputPurpose *purpose) {
  Arena arena = {.context = context};
  Serac__OutputStart start = SERAC__OUTPUT_START__INIT;
  start.kind = (Serac__OutputStart__Kind)purpose->kind;
  start.has_spec_id = purpose->data_file_count > 0;
  start.spec_id = purpose->spec_id;
  start.n_partition = purpose->partition_count;
  start.partition = ARENA_NEW(&arena, Serac__OutputStart__Value *, start.n_partition);
  for (size_t i = 0; i < start.n_partition; i++) {
    SeracBytes bytes = vector_value_bytes(&purpose->partition[i], purpose->partition_row);
    Serac__OutputStart__Value *value = ARENA_NEW(&arena, Serac__OutputStart__Value, 1);
    serac__output_start__value__init(value);
    value->has_value = bytes.data != NULL;
    value->value = binary(bytes);
    start.partition[i] = value;
  }
  start.n_data_files = purpose->data_file_count;
  start.data_files = ARENA_NEW(&arena, ProtobufCBinaryData, start.n_data_files);
  for (size_t i = 0; i < start.n_data_files; i++) {
    start.data_files[i] = binary(purpose->data_files[i]);
  }
  Buffer description = pack(context, &start.base);
  arena_release(&arena);
  return description;
}

OutputFile output_open(Outputs *outputs, const Buffer *description) {
  const SeracHost *host = context_host(outputs->context);
  OutputFile file = {outputs, outputs->file_count++};
  SeracBytes message = {description->data, description->size};
  require_host(outputs, host->output_open(host->state, file.number, message), "create");
  return file;
}

void output_write(OutputFile file, SeracBytes bytes) {
  const SeracHost *host = context_host(file.outputs->context);
  for (size_t done = 0; done < bytes.size; done += LARGEST_WRITE) {
    SeracBytes part = {bytes.data + done, MIN(bytes.size - done, LARGEST_WRITE)};
    require_host(file.outputs, host->output_write(host->state, file.number, part), "write");
  }
}

static Serac__OutputEnd__Leaf *describe_leaf(Arena *arena, const ParquetLeafMetrics *metrics) {
  Serac__OutputEnd__Leaf *leaf = ARENA_NEW(arena, Serac__OutputEnd__Leaf, 1);
  serac__output_end__leaf__init(leaf);
  leaf->field_id = metrics->column->id;
  leaf->bytes = metrics->bytes;
  if (metrics->repeated) {
    return leaf;
  }
  leaf->has_value_count = leaf->has_null_count = leaf->has_nan_count = true;
  leaf->value_count = metrics->value_count;
  leaf->null_count = metrics->null_count;
  leaf->nan_count = metrics->nan_count;
  leaf->has_lowest = leaf->has_highest =
      metrics->lowest.data != NULL && metrics->column->type.kind != TYPE_VARIANT;
  leaf->lowest = binary(metrics->lowest);
  leaf->highest = binary(metrics->highest);
  return leaf;
}

void output_close(OutputFile file, const ParquetFileMetrics *metrics) {
  Context *context = file.outputs->context;
  Arena arena = {.context = context};
  Serac__OutputEnd end = SERAC__OUTPUT_END__INIT;
  end.row_count = metrics->row_count;
  end.n_split_offsets = metrics->row_group_count;
  end.split_offsets = (uint64_t *)metrics->row_group_offsets;
  end.n_leaves = metrics->leaf_count;
  end.leaves = ARENA_NEW(&arena, Serac__OutputEnd__Leaf *, end.n_leaves);
  for (size_t i = 0; i < end.n_leaves; i++) {
    end.leaves[i] = describe_leaf(&arena, &metrics->leaves[i]);
  }
  Buffer bytes = pack(context, &end.base);
  const SeracHost *host = context_host(context);
  SeracBytes message = {bytes.data, bytes.size};
  require_host(file.outputs, host->output_close(host->state, file.number, message), "complete");
  buffer_release(&bytes);
  arena_release(&arena);
}
