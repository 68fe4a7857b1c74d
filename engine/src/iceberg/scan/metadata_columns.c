#include "iceberg/scan/metadata_columns.h"

#include "expr/mask.h"
#include "iceberg/reserved_ids.h"

bool metadata_is_virtual(const ScanColumn *column) {
  return column->field_id == FIELD_POSITION || column->field_id == FIELD_IS_DELETED;
}

bool metadata_is_computed(const ScanColumn *column) {
  return metadata_is_virtual(column) || column->field_id == FIELD_ROW_ID ||
         column->field_id == FIELD_SEQUENCE_NUMBER;
}

bool metadata_has_its_type(const ScanColumn *column) {
  return column->type.kind == (column->field_id == FIELD_IS_DELETED ? TYPE_BOOLEAN : TYPE_LONG);
}

/* Each row's position plus `base`, wrapping as Java does. */
static uint64_t *positions_from(Arena *arena, const FileRows *rows, int64_t base) {
  uint32_t count = rows->batch.row_count;
  uint64_t first = (uint64_t)base + (uint64_t)rows->first_row;
  uint64_t *positions = ARENA_NEW(arena, uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    positions[i] = first + (rows->offsets == NULL ? i : rows->offsets[i]);
  }
  return positions;
}

static uint64_t *repeated(Arena *arena, int64_t value, uint32_t count) {
  uint64_t *values = ARENA_NEW(arena, uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    values[i] = (uint64_t)value;
  }
  return values;
}

/* Writes the stored values that are not null over the inherited ones. */
static Vector stored_or(Arena *arena, const Vector *stored, uint64_t *inherited, uint32_t count) {
  if (stored->form != VECTOR_CONSTANT || !vector_is_null(stored, 0)) {
    Vector flat = vector_flatten(arena, stored, count);
    if (flat.nulls == NULL) {
      return flat;
    }
    for (size_t i = 0; i < count; i++) {
      inherited[i] = flat.nulls[i] ? inherited[i] : ((const uint64_t *)flat.values)[i];
    }
  }
  return vector_flat(stored->type, inherited, NULL);
}

Vector metadata_compute(Arena *arena, const ScanColumn *column, const Vector *stored,
                        const FileRows *rows, Lineage lineage, const uint8_t *live) {
  uint32_t count = rows->batch.row_count;
  if (column->field_id == FIELD_POSITION) {
    return vector_flat(column->type, positions_from(arena, rows, 0), NULL);
  }
  if (column->field_id == FIELD_IS_DELETED) {
    return vector_flat(
        column->type,
        live == NULL ? mask_filled(arena, false, count) : mask_not(arena, live, count), NULL);
  }
  if (column->field_id == FIELD_ROW_ID && lineage.has_row_ids) {
    return stored_or(arena, stored, positions_from(arena, rows, lineage.first_row_id), count);
  }
  if (lineage.has_row_ids && lineage.has_sequence_number) {
    return stored_or(arena, stored, repeated(arena, lineage.sequence_number, count), count);
  }
  return vector_constant(arena, column->type, (SeracBytes){0});
}
