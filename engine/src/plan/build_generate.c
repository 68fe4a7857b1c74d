/* The operators that return several rows for one. */
#include "exec/expand.h"
#include "exec/generate.h"
#include "plan/builder.h"

static void require_columns(const Builder *builder, const uint32_t *columns, size_t count,
                            Schema input) {
  for (size_t i = 0; i < count; i++) {
    builder_require(builder, columns[i] < input.count, "columns of the input");
  }
}

Operator *build_expand(const Builder *builder, const Serac__Expand *message, Operator *input) {
  size_t width = message->n_columns / MAX(message->choices, 1);
  builder_require(builder, message->choices > 0 && width * message->choices == message->n_columns,
                  "choices of one width");
  require_columns(builder, message->columns, message->n_columns, input->schema);
  ExpandSpec spec = {message->columns, (uint32_t)width, message->choices, message->keeps_order};
  for (size_t i = spec.width; i < message->n_columns; i++) {
    Type type = input->schema.types[spec.columns[i]];
    Type before = input->schema.types[spec.columns[i - spec.width]];
    builder_require(builder, type.kind == before.kind && type.scale == before.scale,
                    "choices with the same types");
  }
  return expand_create(input, spec);
}

static bool suits(const GenerateSpec *spec, Type source) {
  switch (spec->kind) {
  case GENERATE_ELEMENTS:
    return source.kind == TYPE_ARRAY;
  case GENERATE_ENTRIES:
    return source.kind == TYPE_MAP;
  case GENERATE_FIELDS:
    return source.kind == TYPE_ARRAY && source.children[0].kind == TYPE_STRUCT;
  case GENERATE_COPIES:
    return source.kind == TYPE_LONG && !spec->position;
  }
  return false;
}

Operator *build_generate(const Builder *builder, const Serac__Generate *message, Operator *input) {
  GenerateSpec spec = {.kind = (GenerateKind)message->kind,
                       .source = message->source,
                       .kept = message->kept,
                       .kept_count = (uint32_t)message->n_kept,
                       .outer = message->outer,
                       .position = message->position};
  require_columns(builder, spec.kept, spec.kept_count, input->schema);
  require_columns(builder, &spec.source, 1, input->schema);
  builder_require(builder, suits(&spec, input->schema.types[spec.source]),
                  "a source of the type that the generator takes");
  return generate_create(input, spec);
}
