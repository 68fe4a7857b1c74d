/* The operators on either side of a Python function. */
#include "exec/arrow_source.h"
#include "exec/gather.h"
#include "plan/builder.h"

Operator *build_gather(const Builder *builder, const Serac__Gather *message, Operator *input) {
  uint32_t columns = input->schema.count;
  builder_require(builder, message->kept <= columns && columns - message->kept <= UINT16_MAX,
                  "at most 65,535 columns after the kept ones");
  builder_require(builder, message->rows > 0 && message->bytes > 0, "room for a row in a batch");
  ExprList keys =
      build_expressions(builder, message->group_keys, message->n_group_keys, input->schema);
  return gather_create(input, (GatherSpec){message->kept, keys, message->rows, message->bytes});
}

Operator *build_arrow_source(const Builder *builder, const Serac__ArrowSource *message) {
  Schema schema = build_schema(builder, message->types, message->n_types);
  builder_require(builder, message->kept <= schema.count, "a type for each kept column");
  return arrow_source_create(builder->execution, schema, message->kept, message->input);
}
