#include "plan/build_file_write.h"

#include "exec/write/file_write.h"
#include "exec/write/parked_files.h"
#include "plan/build_layout.h"

Operator *build_file_write(const Builder *builder, const Serac__FileWrite *message,
                           Operator *input) {
  builder_require(builder, message->layout->n_columns <= input->schema.count, "columns to write");
  Schema stored = {input->schema.types, (uint32_t)message->layout->n_columns};
  for (uint32_t i = stored.count; i < input->schema.count; i++) {
    builder_require(builder, !type_is_packed(input->schema.types[i]), "keys that are not nested");
  }
  ParquetLayout *layout =
      parquet_layout_create(builder->context, build_layout(builder, message->layout, stored));
  if (message->unsorted) {
    builder_require(builder, stored.count < input->schema.count && message->most_rows == 0,
                    "keys to sort by, and one file for each");
    return parked_files_create(input, layout, stored.count);
  }
  uint64_t most_rows = message->most_rows > 0 ? message->most_rows : UINT64_MAX;
  return file_write_create(input, layout, stored.count, most_rows);
}
