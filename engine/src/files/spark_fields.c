#include "files/spark_fields.h"

/* Letters that do not pair off with their lower case: the dotted I, the capital sigma, theta and
 * sharp s, the signs for ohm, kelvin and angstrom, and four digraphs. */
static const char *const IRREGULAR_LETTERS[] = {"\u0130", "\u03a3", "\u03f4", "\u1e9e",
                                                "\u2126", "\u212a", "\u212b", "\u01c5",
                                                "\u01c8", "\u01cb", "\u01f2"};

static bool starts_with(SeracBytes text, const char *start, size_t size) {
  return text.size >= size && memcmp(text.data, start, size) == 0;
}

static SeracBytes after(SeracBytes text, size_t size) {
  return (SeracBytes){text.data + size, text.size - size};
}

static bool has_irregular_letter(SeracBytes name) {
  for (; name.size > 0; name = after(name, 1)) {
    for (size_t i = 0; name.data[0] >= 0xc0 && i < COUNT_OF(IRREGULAR_LETTERS); i++) {
      if (starts_with(name, IRREGULAR_LETTERS[i], strlen(IRREGULAR_LETTERS[i]))) {
        return true;
      }
    }
  }
  return false;
}

/* Whether a name in lower case has a letter that one of those may stand for. */
static bool may_be_irregular(const char *lower) {
  while (*lower != '\0' && *lower != 'k' && (uint8_t)*lower < 0x80) {
    lower++;
  }
  return *lower != '\0';
}

static size_t letter_size(const char *text) {
  size_t size = 1;
  while (((uint8_t)text[size] & 0xc0) == 0x80) {
    size++;
  }
  return size;
}

static bool is_spelt(SeracBytes name, const char *lower, const char *upper) {
  while (*lower != '\0' && *upper != '\0') {
    size_t lower_size = letter_size(lower);
    size_t upper_size = letter_size(upper);
    if (starts_with(name, lower, lower_size)) {
      name = after(name, lower_size);
    } else if (starts_with(name, upper, upper_size)) {
      name = after(name, upper_size);
    } else {
      return false;
    }
    lower += lower_size;
    upper += upper_size;
  }
  return name.size == 0;
}

static bool matches(const ScanColumn *column, StoredField field) {
  uint32_t names = column->mapped_name_count;
  return names == 0
             ? field.has_id && field.id == column->field_id
             : is_spelt(field.name, column->mapped_names[0], column->mapped_names[names - 1]);
}

uint32_t spark_find_field(const ScanColumn *column, StoredGroup group) {
  if (column->mapped_name_count == 0 && !group.file_has_ids) {
    return FIELD_IN_DOUBT;
  }
  bool minds_case = column->mapped_name_count > 1 && may_be_irregular(column->mapped_names[0]);
  uint32_t found = group.count;
  for (uint32_t place = 0; place < group.count; place++) {
    if (minds_case && has_irregular_letter(group.fields[place].name)) {
      return FIELD_IN_DOUBT;
    }
    if (matches(column, group.fields[place])) {
      if (found < group.count) {
        return FIELD_IN_DOUBT;
      }
      found = place;
    }
  }
  return found;
}
