/* Makes a variant of part of another. As in Spark, it has only the names that it uses, numbered in
 * order of first use, and every number has the least width that will do. */
#include "functions/variant/variant_writer.h"

enum {
  SIZE_BYTES = 4
};

typedef struct {
  VariantReader *reader;
  Writer *out;
  uint32_t *new_ids; /* for each old one, counted from 1; zero while it is unused */
  uint32_t *old_ids; /* for each new one */
  uint32_t name_count;
  size_t name_bytes;
} Copy;

static uint32_t renumber(Copy *self, uint32_t id, Text name) {
  if (self->new_ids[id] == 0) {
    self->old_ids[self->name_count] = id;
    self->new_ids[id] = ++self->name_count;
    self->name_bytes += name.size;
  }
  return self->new_ids[id] - 1;
}

typedef struct {
  uint32_t id;
  uint32_t offset;
} Member;

/* Puts the header in front of the members, which were written from `start` on. */
static void insert_header(Writer *out, size_t start, const VariantValue *value,
                          const Member *members, uint32_t greatest_id) {
  size_t size = out->size - start;
  bool large = value->count > SMALL_COUNT;
  size_t count_width = large ? SIZE_BYTES : 1;
  size_t id_width = value->kind == VARIANT_OBJECT ? variant_number_bytes(greatest_id) : 0;
  size_t offset_width = variant_number_bytes(size);
  size_t header_size = 1 + count_width + (id_width + offset_width) * value->count + offset_width;
  writer_extend(out, header_size);
  uint8_t *next = out->data + start;
  memmove(next + header_size, next, size);
  size_t shape = value->kind == VARIANT_OBJECT
                     ? (size_t)large << 6 | (id_width - 1) << 4 | BASIC_OBJECT
                     : (size_t)large << 4 | BASIC_ARRAY;
  next = variant_put_number(next, shape | (offset_width - 1) << 2, 1);
  next = variant_put_number(next, value->count, count_width);
  for (uint32_t i = 0; i < value->count; i++) {
    next = variant_put_number(next, members[i].id, id_width);
  }
  for (uint32_t i = 0; i < value->count; i++) {
    next = variant_put_number(next, members[i].offset, offset_width);
  }
  variant_put_number(next, size, offset_width);
}

/* Spark would sort fields that are out of order, so such an object is left to it. */
static void copy_value(Copy *self, const VariantValue *value, uint32_t depth) {
  VariantReader *reader = self->reader;
  if (value->kind != VARIANT_OBJECT && value->kind != VARIANT_ARRAY) {
    write_text(self->out, value->encoded);
    return;
  }
  reader->failed |= depth > VARIANT_MOST_DEPTH;
  Member *members = arena_allocate(self->out->arena, sizeof *members * value->count);
  size_t start = self->out->size;
  uint32_t greatest_id = 0;
  Text previous = {0};
  for (uint32_t i = 0; i < value->count; i++) {
    members[i] = (Member){0, (uint32_t)(self->out->size - start)};
    if (value->kind == VARIANT_OBJECT) {
      uint32_t id = variant_field_id(reader, value, i);
      Text name = variant_name(reader, id);
      bool ascends = variant_order_names(reader, name, previous) > 0 || i == 0;
      reader->failed |= !ascends;
      members[i].id = reader->failed ? 0 : renumber(self, id, name);
      greatest_id = MAX(greatest_id, members[i].id);
      previous = name;
    }
    VariantValue member = variant_member(reader, value, i);
    copy_value(self, &member, depth + 1);
    if (reader->failed) {
      return;
    }
  }
  insert_header(self->out, start, value, members, greatest_id);
}

static void write_metadata(const Copy *self) {
  size_t width = variant_number_bytes(MAX(self->name_bytes, self->name_count));
  size_t offsets_size = width * ((size_t)self->name_count + 1);
  uint8_t *next = writer_extend(self->out, 1 + width + offsets_size + self->name_bytes);
  next = variant_put_number(next, VARIANT_VERSION | (width - 1) << 6, 1);
  next = variant_put_number(next, self->name_count, width);
  uint8_t *names = next + offsets_size;
  size_t offset = 0;
  for (uint32_t i = 0; i < self->name_count; i++) {
    Text name = variant_name(self->reader, self->old_ids[i]);
    next = variant_put_number(next, offset, width);
    memcpy(names + offset, name.data, name.size);
    offset += name.size;
  }
  variant_put_number(next, offset, width);
}

void variant_write_copy(Writer *out, VariantReader *reader, const VariantValue *value) {
  size_t names = value->count == 0 ? 0 : variant_name_count(reader);
  size_t size = 2 * names * sizeof(uint32_t);
  uint32_t *ids = memset(arena_allocate(out->arena, size), 0, size);
  Copy copy = {.reader = reader, .out = out, .new_ids = ids, .old_ids = ids + names};
  writer_extend(out, SIZE_BYTES);
  copy_value(&copy, value, 0);
  variant_put_number(out->data, out->size - SIZE_BYTES, SIZE_BYTES);
  if (!reader->failed) {
    write_metadata(&copy);
  }
}
