#include "functions/variant/variant_builder.h"

#include "functions/variant/variant_reader.h"

enum {
  SIZE_BYTES = 4
};

void variant_start(Writer *out) {
  writer_extend(out, SIZE_BYTES);
}

void variant_insert_header(Writer *out, size_t start, bool is_object, const VariantMember *members,
                           uint32_t count) {
  uint32_t greatest_id = 0;
  for (uint32_t i = 0; is_object && i < count; i++) {
    greatest_id = MAX(greatest_id, members[i].id);
  }
  size_t size = out->size - start;
  bool large = count > SMALL_COUNT;
  size_t count_width = large ? SIZE_BYTES : 1;
  size_t id_width = is_object ? variant_number_bytes(greatest_id) : 0;
  size_t offset_width = variant_number_bytes(size);
  size_t header_size = 1 + count_width + (id_width + offset_width) * count + offset_width;
  writer_extend(out, header_size);
  uint8_t *next = out->data + start;
  memmove(next + header_size, next, size);
  size_t shape = is_object ? (size_t)large << 6 | (id_width - 1) << 4 | BASIC_OBJECT
                           : (size_t)large << 4 | BASIC_ARRAY;
  next = variant_put_number(next, shape | (offset_width - 1) << 2, 1);
  next = variant_put_number(next, count, count_width);
  for (uint32_t i = 0; i < count; i++) {
    next = variant_put_number(next, members[i].id, id_width);
  }
  for (uint32_t i = 0; i < count; i++) {
    next = variant_put_number(next, members[i].offset, offset_width);
  }
  variant_put_number(next, size, offset_width);
}

void variant_finish(Writer *out, const Text *names, uint32_t name_count) {
  variant_put_number(out->data, out->size - SIZE_BYTES, SIZE_BYTES);
  size_t name_bytes = 0;
  for (uint32_t i = 0; i < name_count; i++) {
    name_bytes += names[i].size;
  }
  size_t width = variant_number_bytes(MAX(name_bytes, name_count));
  size_t offsets_size = width * ((size_t)name_count + 1);
  uint8_t *next = writer_extend(out, 1 + width + offsets_size + name_bytes);
  next = variant_put_number(next, VARIANT_VERSION | (width - 1) << 6, 1);
  next = variant_put_number(next, name_count, width);
  uint8_t *characters = next + offsets_size;
  size_t offset = 0;
  for (uint32_t i = 0; i < name_count; i++) {
    next = variant_put_number(next, offset, width);
    memcpy(characters + offset, names[i].data, names[i].size);
    offset += names[i].size;
  }
  variant_put_number(next, offset, width);
}
