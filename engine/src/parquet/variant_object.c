/* Objects, from their shredded fields and the rest. */
#include <stdlib.h>

#include "base/buffer.h"
#include "parquet/variant_format.h"

static const char MALFORMED[] = "a variant is malformed";
static const uint32_t NO_ID = UINT32_MAX;

/* Numbers of one size, end to end. */
typedef struct {
  const uint8_t *bytes;
  uint32_t size;
} Numbers;

/* The names in a variant's metadata. */
typedef struct {
  SeracBytes metadata;
  uint32_t count;
  Numbers offsets;
  SeracBytes text;
} Names;

/* A field of the object that is being encoded. */
typedef struct {
  SeracBytes name;
  uint32_t id;
  SeracBytes value;
} Member;

typedef struct {
  Slots slots;
  ShreddedObjects objects;
  Names names;    /* of the latest row, since neighbours mostly share them */
  uint32_t *ids;  /* of the shredded fields among those names */
  Buffer members; /* of Member */
} Encoder;

/* UTF-16 puts the characters of four bytes before those whose first byte is EE or EF. */
static int byte_rank(uint8_t byte) {
  return byte == 0xEE || byte == 0xEF ? byte + 256 : byte;
}

int variant_compare_names(SeracBytes left, SeracBytes right) {
  for (size_t i = 0; i < MIN(left.size, right.size); i++) {
    if (left.data[i] != right.data[i]) {
      return byte_rank(left.data[i]) - byte_rank(right.data[i]);
    }
  }
  return (left.size > right.size) - (left.size < right.size);
}

/* Orders anything that starts with a name. */
static int compare_named(const void *left, const void *right) {
  return variant_compare_names(*(const SeracBytes *)left, *(const SeracBytes *)right);
}

static int compare_places(const void *left, const void *right) {
  const uint8_t *left_place = ((const Member *)left)->value.data;
  const uint8_t *right_place = ((const Member *)right)->value.data;
  return (left_place > right_place) - (left_place < right_place);
}

static Numbers take_numbers(const Encoder *encoder, SeracBytes *rest, uint64_t count,
                            uint32_t size) {
  source_require(encoder->slots.source, count * size <= rest->size, MALFORMED);
  Numbers numbers = {rest->data, size};
  *rest = (SeracBytes){rest->data + count * size, rest->size - count * size};
  return numbers;
}

static uint32_t number_at(Numbers numbers, uint32_t index) {
  uint32_t number = 0;
  for (uint32_t i = 0; i < numbers.size; i++) {
    number |= (uint32_t)numbers.bytes[(size_t)index * numbers.size + i] << 8 * i;
  }
  return number;
}

static uint32_t take_number(const Encoder *encoder, SeracBytes *rest, uint32_t size) {
  return number_at(take_numbers(encoder, rest, 1, size), 0);
}

static SeracBytes name_of(const Encoder *encoder, uint32_t id) {
  const Names *names = &encoder->names;
  source_require(encoder->slots.source, id < names->count, MALFORMED);
  uint32_t start = number_at(names->offsets, id);
  uint32_t end = number_at(names->offsets, id + 1);
  source_require(encoder->slots.source, start <= end && end <= names->text.size, MALFORMED);
  return (SeracBytes){names->text.data + start, end - start};
}

static const ShreddedField *find_shredded(const Encoder *encoder, SeracBytes name) {
  return bsearch(&name, encoder->objects.fields, encoder->objects.field_count,
                 sizeof(ShreddedField), compare_named);
}

static void use_metadata(Encoder *encoder, SeracBytes metadata) {
  Names *names = &encoder->names;
  source_require(encoder->slots.source, metadata.size > 0, MALFORMED);
  if (metadata.size == names->metadata.size &&
      (metadata.data == names->metadata.data ||
       memcmp(metadata.data, names->metadata.data, metadata.size) == 0)) {
    return;
  }
  names->metadata = metadata;
  names->text = metadata;
  uint32_t size = take_number(encoder, &names->text, 1) / 64 + 1;
  names->count = take_number(encoder, &names->text, size);
  names->offsets = take_numbers(encoder, &names->text, (uint64_t)names->count + 1, size);
  memset(encoder->ids, 255, sizeof(uint32_t) * encoder->objects.field_count);
  for (uint32_t id = names->count; id > 0; id--) {
    const ShreddedField *field = find_shredded(encoder, name_of(encoder, id - 1));
    if (field != NULL) {
      encoder->ids[field - encoder->objects.fields] = id - 1;
    }
  }
}

/* Starts the members with an encoded object's. Its values may lie in any order, and each reaches
 * to the next. */
static void take_rest(Encoder *encoder, SeracBytes rest) {
  const Source *source = encoder->slots.source;
  uint32_t header = take_number(encoder, &rest, 1);
  source_require(source, header % 4 == BASIC_OBJECT,
                 "a variant has shredded fields beside a value that is not an object");
  uint32_t count = take_number(encoder, &rest, header & 64 ? 4 : 1);
  Numbers ids = take_numbers(encoder, &rest, count, header / 16 % 4 + 1);
  Numbers offsets = take_numbers(encoder, &rest, (uint64_t)count + 1, header / 4 % 4 + 1);
  uint32_t end = number_at(offsets, count);
  Member *members = buffer_extend(&encoder->members, sizeof(Member) * count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t id = number_at(ids, i);
    uint32_t offset = number_at(offsets, i);
    source_require(source, offset < end && end <= rest.size, MALFORMED);
    members[i] = (Member){name_of(encoder, id), id, {rest.data + offset, end - offset}};
  }
  qsort(members, count, sizeof *members, compare_places);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (i + 1 < count) {
      members[i].value.size = (size_t)(members[i + 1].value.data - members[i].value.data);
    }
    source_require(source, members[i].value.size > 0, MALFORMED);
    members[kept] = members[i];
    kept += find_shredded(encoder, members[i].name) == NULL;
  }
  encoder->members.size = sizeof(Member) * kept;
}

static void add_shredded(Encoder *encoder, uint32_t row) {
  for (uint32_t i = 0; i < encoder->objects.field_count; i++) {
    const ShreddedField *field = &encoder->objects.fields[i];
    SeracBytes value = variant_value_at(encoder->slots.source, &field->values, row);
    if (value.data != NULL) {
      source_require(encoder->slots.source, encoder->ids[i] != NO_ID,
                     "a variant's metadata lacks the name of a shredded field");
      *(Member *)buffer_extend(&encoder->members, sizeof(Member)) =
          (Member){field->name, encoder->ids[i], value};
    }
  }
}

static StringView put_object(const Encoder *encoder, const Member *members, size_t count) {
  uint64_t data_size = 0;
  for (size_t i = 0; i < count; i++) {
    data_size += members[i].value.size;
  }
  bool large = count > SMALL_COUNT;
  uint32_t id_bytes = variant_number_bytes(encoder->names.count);
  uint32_t offset_bytes = variant_number_bytes(data_size);
  uint64_t head_size = (large ? 5 : 2) + count * id_bytes + (count + 1) * offset_bytes;
  uint8_t *start = variant_allocate(encoder->slots, head_size + data_size);
  *start = (uint8_t)(large << 6 | (id_bytes - 1) << 4 | (offset_bytes - 1) << 2 | BASIC_OBJECT);
  uint8_t *ids = variant_put_number(start + 1, count, large ? 4 : 1);
  uint8_t *offsets = ids + count * id_bytes;
  size_t offset = 0;
  for (size_t i = 0; i < count; i++) {
    ids = variant_put_number(ids, members[i].id, id_bytes);
    offsets = variant_put_number(offsets, offset, offset_bytes);
    memcpy(start + head_size + offset, members[i].value.data, members[i].value.size);
    offset += members[i].value.size;
  }
  variant_put_number(offsets, offset, offset_bytes);
  return string_view(start, (uint32_t)(head_size + data_size));
}

static StringView encode_object(Encoder *encoder, uint32_t row, SeracBytes rest) {
  use_metadata(encoder, vector_value_bytes(encoder->objects.metadata, row));
  encoder->members.size = 0;
  if (rest.data != NULL) {
    take_rest(encoder, rest);
  }
  add_shredded(encoder, row);
  Member *members = buffer_reserve(&encoder->members, 0);
  size_t count = encoder->members.size / sizeof *members;
  if (rest.data != NULL) {
    qsort(members, count, sizeof *members, compare_named);
  }
  return put_object(encoder, members, count);
}

Vector variant_objects(Slots slots, ShreddedObjects objects) {
  Encoder encoder = {.slots = slots,
                     .objects = objects,
                     .ids = ARENA_NEW(slots.arena, uint32_t, objects.field_count),
                     .members.context = slots.arena->context};
  StringView *views = variant_views(slots);
  for (uint32_t i = 0; i < slots.count; i++) {
    SeracBytes rest = variant_value_at(slots.source, objects.rest, i);
    if (objects.nulls == NULL || !objects.nulls[i]) {
      views[i] = encode_object(&encoder, i, rest);
    } else if (rest.data != NULL) {
      views[i] = *(const StringView *)vector_value(objects.rest, i);
    }
  }
  buffer_release(&encoder.members);
  return variant_vector(slots, views);
}
