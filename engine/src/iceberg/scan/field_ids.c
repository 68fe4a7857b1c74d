#include "iceberg/scan/field_ids.h"

static uint32_t find_by_id(const ScanColumn *column, StoredGroup group) {
  uint32_t place = 0;
  while (place < group.count &&
         !(group.fields[place].has_id && group.fields[place].id == column->field_id)) {
    place++;
  }
  return place;
}

static bool is_mapped_to(const ScanColumn *column, SeracBytes name) {
  for (uint32_t i = 0; name.data != NULL && i < column->mapped_name_count; i++) {
    const char *mapped = column->mapped_names[i];
    if (strlen(mapped) == name.size && memcmp(mapped, name.data, name.size) == 0) {
      return true;
    }
  }
  return false;
}

static uint32_t find_by_id_or_name(const ScanColumn *column, StoredGroup group) {
  if (group.file_has_ids) {
    return find_by_id(column, group);
  }
  uint32_t place = 0;
  while (place < group.count && !is_mapped_to(column, group.fields[place].name)) {
    place++;
  }
  return place;
}

static uint32_t find_by_id_or_position(const ScanColumn *column, StoredGroup group) {
  if (group.file_has_ids) {
    return find_by_id(column, group);
  }
  return group.is_top_level ? MIN((uint32_t)column->field_id - 1, group.count) : group.count;
}

FieldFinder *iceberg_field_finder(bool has_name_mapping) {
  return has_name_mapping ? find_by_id_or_name : find_by_id_or_position;
}
