/* Makes a variant of part of another. As in Spark, it has only the names that it uses, numbered in
 * order of first use, and every number has the least width that will do. */
#include "functions/variant/variant_builder.h"
#include "functions/variant/variant_writer.h"

typedef struct {
  VariantReader *reader;
  Writer *out;
  uint32_t *new_ids; /* for each old one, counted from 1; zero while it is unused */
  Text *names;       /* for each new one */
  uint32_t name_count;
} Copy;

static uint32_t renumber(Copy *self, uint32_t id, Text name) {
  if (self->new_ids[id] == 0) {
    self->names[self->name_count] = name;
    self->new_ids[id] = ++self->name_count;
  }
  return self->new_ids[id] - 1;
}

/* Spark would sort fields that are out of order, so such an object is left to it. */
static void copy_value(Copy *self, const VariantValue *value, uint32_t depth) {
  VariantReader *reader = self->reader;
  if (value->kind != VARIANT_OBJECT && value->kind != VARIANT_ARRAY) {
    write_text(self->out, value->encoded);
    return;
  }
  reader->failed |= depth > VARIANT_MOST_DEPTH;
  VariantMember *members = arena_allocate(self->out->arena, sizeof *members * value->count);
  size_t start = self->out->size;
  Text previous = {0};
  for (uint32_t i = 0; i < value->count; i++) {
    members[i] = (VariantMember){0, (uint32_t)(self->out->size - start)};
    if (value->kind == VARIANT_OBJECT) {
      uint32_t id = variant_field_id(reader, value, i);
      Text name = variant_name(reader, id);
      bool ascends = variant_order_names(reader, name, previous) > 0 || i == 0;
      reader->failed |= !ascends;
      members[i].id = reader->failed ? 0 : renumber(self, id, name);
      previous = name;
    }
    VariantValue member = variant_member(reader, value, i);
    copy_value(self, &member, depth + 1);
    if (reader->failed) {
      return;
    }
  }
  variant_insert_header(self->out, start, value->kind == VARIANT_OBJECT, members, value->count);
}

void variant_write_copy(Writer *out, VariantReader *reader, const VariantValue *value) {
  size_t names = value->count == 0 ? 0 : variant_name_count(reader);
  Copy copy = {.reader = reader,
               .out = out,
               .new_ids = arena_allocate_zeroed(out->arena, sizeof(uint32_t) * names),
               .names = arena_allocate(out->arena, sizeof(Text) * names)};
  variant_start(out);
  copy_value(&copy, value, 0);
  variant_finish(out, copy.names, copy.name_count);
}
