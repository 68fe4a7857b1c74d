#include "vector/batch_bytes.h"

enum {
  LONGEST_GAP = 256 /* rows of children between two spans that are measured as one */
};

ALWAYS_INLINE size_t bytes_outside(const StringView *string) {
  return string->size > STRING_INLINE_BYTES ? string->size : 0;
}

static size_t string_bytes(const Vector *column, const uint32_t *selection, size_t offset,
                           size_t count) {
  const StringView *strings = column->values;
  if (column->form == VECTOR_CONSTANT) {
    return bytes_outside(strings) * count;
  }
  const uint32_t *indices = column->form == VECTOR_DICTIONARY ? column->indices : NULL;
  size_t bytes = 0;
  for (size_t i = offset; i < offset + count; i++) {
    size_t row = selection == NULL ? i : selection[i];
    bytes += bytes_outside(&strings[indices == NULL ? row : indices[row]]);
  }
  return bytes;
}

static size_t longest_entry(const Vector *dictionary) {
  const StringView *entries = dictionary->values;
  size_t longest = 0;
  for (size_t i = 0; i < dictionary->entry_count; i++) {
    longest = MAX(longest, bytes_outside(&entries[i]));
  }
  return longest;
}

static size_t column_bytes(const Vector *column, const uint32_t *selection, size_t offset,
                           size_t count, bool may_overstate);

/* Adds up the bytes of spans. Those that follow one another are measured together, and one that
 * repeats is measured once. */
typedef struct {
  const Vector *column;
  bool may_overstate;
  Span pending;
  Span latest;
  size_t latest_bytes;
  size_t bytes;
} SpanTally;

static void tally_pending(SpanTally *tally) {
  if (load64(&tally->pending) != load64(&tally->latest)) {
    tally->latest = tally->pending;
    tally->latest_bytes = 0;
    for (uint32_t i = 0; i < tally->column->type.child_count; i++) {
      tally->latest_bytes += column_bytes(&tally->column->children[i], NULL, tally->latest.start,
                                          tally->latest.length, tally->may_overstate);
    }
  }
  tally->bytes += tally->latest_bytes;
}

static size_t children_bytes(const Vector *column, const uint32_t *selection, size_t offset,
                             size_t count, bool may_overstate) {
  SpanTally tally = {.column = column, .may_overstate = may_overstate};
  if (column->form == VECTOR_CONSTANT) {
    tally.pending = vector_is_null(column, 0) ? (Span){0} : *(const Span *)column->values;
    tally_pending(&tally);
    return tally.bytes * count;
  }
  const Span *spans = column->values;
  const uint32_t *indices = column->form == VECTOR_DICTIONARY ? column->indices : NULL;
  uint32_t longest_gap = may_overstate ? LONGEST_GAP : 0;
  uint32_t start = 0;
  uint32_t end = 0;
  for (size_t i = offset; i < offset + count; i++) {
    size_t row = selection == NULL ? i : selection[i];
    Span span = spans[indices == NULL ? row : indices[row]];
    if (UNLIKELY(span.start - end > longest_gap)) {
      if (span.length == 0 || vector_is_null(column, (uint32_t)row)) {
        continue;
      }
      tally.pending = (Span){start, end - start};
      tally_pending(&tally);
      start = span.start;
    }
    end = span.start + span.length;
  }
  tally.pending = (Span){start, end - start};
  tally_pending(&tally);
  return tally.bytes;
}

/* With `may_overstate`, a dictionary with fewer entries than rows is judged by its longest, and
 * short gaps between spans count too. */
static size_t column_bytes(const Vector *column, const uint32_t *selection, size_t offset,
                           size_t count, bool may_overstate) {
  size_t bytes = storage_width(column->storage) * count;
  if (count > 0 && column->storage == STORAGE_STRING) {
    bytes += may_overstate && column->form == VECTOR_DICTIONARY && column->entry_count < count
                 ? longest_entry(column) * count
                 : string_bytes(column, selection, offset, count);
  } else if (count > 0 && vector_is_columnar(column)) {
    bytes += children_bytes(column, selection, offset, count, may_overstate);
  }
  return bytes;
}

static size_t rows_bytes(const Batch *batch, uint32_t offset, uint32_t count, bool may_overstate) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < batch->column_count; i++) {
    bytes += column_bytes(&batch->columns[i], batch->selection, offset, count, may_overstate);
  }
  return bytes;
}

size_t batch_bytes(const Batch *batch, uint32_t offset, uint32_t count) {
  return rows_bytes(batch, offset, count, false);
}

uint32_t batch_rows_within(const Batch *batch, uint32_t offset, uint32_t most_rows,
                           size_t most_bytes) {
  size_t width = 0;
  for (uint32_t i = 0; i < batch->column_count; i++) {
    width += storage_width(batch->columns[i].storage);
  }
  uint32_t available = MIN(batch->row_count - offset, most_rows);
  available = (uint32_t)MIN(available, most_bytes / MAX(width, 1));
  uint32_t count = rows_bytes(batch, offset, available, true) <= most_bytes ? available : 0;
  size_t bytes = 0;
  /* Steps double while they fit and halve when they do not, so few rows are measured twice. */
  for (uint32_t step = 64; step > 0 && count < available;) {
    step = MIN(step, available - count);
    size_t more = batch_bytes(batch, offset + count, step);
    if (bytes + more <= most_bytes) {
      bytes += more;
      count += step;
      step *= 2;
    } else {
      available = count + step - 1;
      step /= 2;
    }
  }
  return MAX(count, 1);
}

uint32_t schema_rows_within(Schema schema, uint32_t most_rows) {
  size_t width = 0;
  for (uint32_t i = 0; i < schema.count; i++) {
    width += storage_width(type_storage(schema.types[i]));
  }
  size_t rows = BATCH_MAX_BYTES / MAX(width, 1);
  return (uint32_t)MIN(MAX(rows, 1), most_rows);
}
