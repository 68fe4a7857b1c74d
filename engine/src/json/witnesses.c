#include "json/witnesses.h"

#include <utf8proc.h>

#include "base/buffer.h"
#include "functions/json/json_values.h"

enum {
  SLOT_BITS = 16,
  MOST_PATHS = 1 << (SLOT_BITS - 1), /* after which every line is kept */
  MOST_NAME_BYTES = 4 << 20,         /* in all of them; likewise */
  LONG_DIGITS = 19
};

/* A place in the documents. They are known by their numbers, of which zero is the root's. */
typedef struct {
  Text name;
  uint32_t parent;
  uint32_t elements;    /* the path of its arrays' elements, or zero */
  uint64_t kinds;       /* a bit for each that it has had */
  uint64_t last_object; /* in which its name came */
  uint64_t folded_hash;
  bool has_twin; /* whose name differs only in case, and which Spark merges with it at times */
} Path;

typedef struct {
  RecordParser base;
  unsigned dialect;
  bool has_malformed;
  bool is_full;
  uint64_t object_count;
  size_t name_bytes;
  Buffer paths;
  Arena names;
  uint16_t by_name[1 << SLOT_BITS]; /* hash tables of the fields' paths */
  uint16_t by_folded_name[1 << SLOT_BITS];
  JsonDocument document;
} Witnesses;

ALWAYS_INLINE Path *path_at(const Witnesses *self, uint32_t number) {
  return (Path *)self->paths.data + number;
}

/* An integer beyond a long is a decimal with as many digits. */
ALWAYS_INLINE uint64_t kind_bit(const Witnesses *self, const JsonToken *value) {
  uint32_t kind = value->kind;
  int64_t whole;
  if (json_is_string(value)) {
    kind = value->extent == 0 ? JSON_NULL : JSON_PLAIN_STRING;
  } else if (kind == JSON_INTEGER && value->extent >= LONG_DIGITS &&
             !json_long(json_text(&self->document, value), &whole)) {
    uint32_t digits = value->extent - (self->document.text[value->start] == '-');
    kind = MIN(digits, DECIMAL_MAX_PRECISION + 1);
  }
  return UINT64_C(1) << kind;
}

ALWAYS_INLINE uint16_t *find_field(Witnesses *self, uint32_t parent, Text name) {
  uint16_t slot = (uint16_t)(json_name_hash(name, parent) >> (64 - SLOT_BITS));
  for (; self->by_name[slot] != 0; slot++) {
    const Path *path = path_at(self, self->by_name[slot]);
    if (path->parent == parent && json_names_equal(path->name, name)) {
      break;
    }
  }
  return &self->by_name[slot];
}

/* A name that comes twice in an object makes two fields, so it is never known. */
static bool is_known(Witnesses *self, uint32_t number, const JsonToken *value) {
  const Path *path = path_at(self, number);
  if ((path->kinds & kind_bit(self, value)) == 0 || path->has_twin) {
    return false;
  }
  if (value->kind == JSON_ARRAY) {
    JSON_EACH_ELEMENT(element, value) {
      if (path->elements == 0 || !is_known(self, path->elements, element)) {
        return false;
      }
    }
  } else if (value->kind == JSON_OBJECT) {
    uint64_t object = ++self->object_count;
    JSON_EACH_NAME(name, value) {
      uint32_t field = *find_field(self, number, json_string(&self->document, name));
      if (field == 0 || path_at(self, field)->last_object == object ||
          !is_known(self, field, name + 1)) {
        return false;
      }
      path_at(self, field)->last_object = object;
    }
  }
  return true;
}

static uint32_t add_path(Witnesses *self, Path path) {
  uint32_t number = (uint32_t)(self->paths.size / sizeof path);
  buffer_append(&self->paths, &path, sizeof path);
  self->name_bytes += path.name.size;
  self->is_full = number + 1 >= MOST_PATHS || self->name_bytes > MOST_NAME_BYTES;
  return number;
}

static uint64_t hash_folded(Text name, uint32_t parent) {
  uint64_t hash = parent;
  for (size_t offset = 0; offset < name.size;) {
    int32_t code = utf8proc_tolower(utf8proc_toupper((int32_t)utf8_decode(name, &offset)));
    hash = (hash ^ hash >> 29 ^ (uint64_t)code << 32) * 0x9E3779B97F4A7C15;
  }
  return hash;
}

static uint32_t add_field(Witnesses *self, uint32_t parent, Text name) {
  name.data = memcpy(arena_allocate(&self->names, name.size), name.data, name.size);
  uint64_t hash = hash_folded(name, parent);
  uint32_t number = add_path(self, (Path){.name = name, .parent = parent, .folded_hash = hash});
  uint16_t slot = (uint16_t)(hash >> (64 - SLOT_BITS));
  for (; self->by_folded_name[slot] != 0; slot++) {
    Path *other = path_at(self, self->by_folded_name[slot]);
    if (other->parent == parent && other->folded_hash == hash) {
      other->has_twin = path_at(self, number)->has_twin = true;
    }
  }
  self->by_folded_name[slot] = (uint16_t)number;
  return number;
}

/* Adds a value's paths, and those of its kinds that are in `kinds`. */
static void learn(Witnesses *self, uint32_t number, const JsonToken *value, uint64_t kinds) {
  path_at(self, number)->kinds |= kind_bit(self, value) & kinds;
  if (value->kind > JSON_ARRAY) {
    return;
  }
  for (const JsonToken *member = value + 1; member->kind != JSON_END && !self->is_full;
       member = json_after(member)) {
    uint32_t inner = path_at(self, number)->elements;
    if (value->kind == JSON_OBJECT) {
      Text name = json_string(&self->document, member++);
      uint16_t *slot = find_field(self, number, name);
      inner = *slot != 0 ? *slot : add_field(self, number, name);
      *slot = (uint16_t)inner;
    } else if (inner == 0) {
      inner = add_path(self, (Path){.parent = number});
      path_at(self, number)->elements = inner;
    }
    learn(self, inner, member, kinds);
  }
}

static bool is_witness(Witnesses *self) {
  JsonDocument *document = &self->document;
  if (document->status == JSON_CUT || document->status == JSON_MALFORMED) {
    bool is_first = !self->has_malformed;
    self->has_malformed = true;
    return is_first;
  }
  if (document->status != JSON_FINE || document->root->kind != JSON_OBJECT || self->is_full) {
    return document->status != JSON_BLANK;
  }
  if (is_known(self, 0, document->root) && document->status == JSON_FINE) {
    return false;
  }
  learn(self, 0, document->root, json_may_repeat_names(document) ? 0 : UINT64_MAX);
  return true;
}

static void parse(RecordParser *base, Arena *arena, Records records, Vector *fields,
                  uint8_t *verdicts) {
  Witnesses *self = (Witnesses *)base;
  Writer index = writer_start(arena, 0);
  Writer scratch = writer_start(arena, 0);
  fields[0] = vector_flat((Type){.kind = TYPE_STRING}, records.texts, NULL);
  for (uint32_t i = 0; i < records.count; i++) {
    Text text = text_of(&records.texts[i]);
    index.size = 0;
    json_index(&index, &scratch, text, self->dialect);
    self->document = json_open(text, writer_text(&index), &scratch);
    verdicts[i] = is_witness(self) ? RECORD_PARSED : RECORD_SKIPPED;
  }
}

RecordParser *json_witnesses_create(Context *context, unsigned dialect) {
  Witnesses *self = CONTEXT_NEW(context, Witnesses, 1);
  self->base.parse = parse;
  self->dialect = dialect | JSON_FROM_BYTES;
  self->paths.context = context;
  self->names.context = context;
  add_path(self, (Path){0});
  return &self->base;
}
