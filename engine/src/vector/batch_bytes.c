#include "vector/batch_bytes.h"

size_t batch_bytes(const Batch *batch, uint32_t offset, uint32_t count) {
  size_t bytes = 0;
  for (uint32_t i = 0; i < batch->column_count; i++) {
    const Vector *column = &batch->columns[i];
    bytes += storage_width(column->storage) * count;
    for (uint32_t j = 0; column->storage == STORAGE_STRING && j < count; j++) {
      uint32_t row = batch->selection == NULL ? offset + j : batch->selection[offset + j];
      const StringView *string = vector_value(column, row);
      bytes +=
          string->size > STRING_INLINE_BYTES && !vector_is_null(column, row) ? string->size : 0;
    }
  }
  return bytes;
}

uint32_t batch_rows_within(const Batch *batch, uint32_t offset, uint32_t most_rows,
                           size_t most_bytes) {
  uint32_t available = MIN(batch->row_count - offset, most_rows);
  uint32_t count = 0;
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
