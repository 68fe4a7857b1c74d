/* The clauses of a MERGE. */
#include "exec/merge/merge_rows.h"
#include "expr/call.h"
#include "plan/builder.h"

static Expr *build_of_kind(const Builder *builder, const Serac__Expression *message, Schema input,
                           TypeKind kind) {
  Expr *expr = build_expression(builder, message, input);
  builder_require(builder, expr->type.kind == kind, "a boolean condition or a long row id");
  return expr;
}

static ExprList build_output(const Builder *builder, const Serac__Project *message, Schema input,
                             Schema output) {
  ExprList values = build_expressions(builder, message->expressions, message->n_expressions, input);
  builder_require(builder, values.count == output.count, "clauses of one width");
  for (uint32_t i = 0; i < values.count; i++) {
    builder_require(builder, types_match(values.items[i]->type, output.types[i]),
                    "clauses with the same types");
  }
  return values;
}

static MergeClause build_clause(const Builder *builder, const Serac__MergeRows__Clause *message,
                                Schema input, Schema output) {
  builder_require(builder, (uint32_t)message->sides < MERGE_SIDES_COUNT, "a known kind of clause");
  ExprList *outputs = CONTEXT_NEW(builder->context, ExprList, message->n_outputs);
  for (size_t i = 0; i < message->n_outputs; i++) {
    outputs[i] = build_output(builder, message->outputs[i], input, output);
  }
  SeracMetrics **counters = CONTEXT_NEW(builder->context, SeracMetrics *, message->n_counters);
  for (size_t i = 0; i < message->n_counters; i++) {
    builder_require(builder, message->counters[i] < builder->metric_count,
                    "a declared metric slot");
    counters[i] = &builder->metrics[message->counters[i]];
  }
  return (MergeClause){.sides = (MergeSides)message->sides,
                       .condition = build_of_kind(builder, message->condition, input, TYPE_BOOLEAN),
                       .outputs = outputs,
                       .output_count = (uint32_t)message->n_outputs,
                       .counters = counters,
                       .counter_count = (uint32_t)message->n_counters};
}

Operator *build_merge_rows(const Builder *builder, const Serac__MergeRows *message,
                           Operator *input) {
  Schema joined = input->schema;
  Schema output = build_schema(builder, message->types, message->n_types);
  MergeClause *clauses = CONTEXT_NEW(builder->context, MergeClause, message->n_clauses);
  for (size_t i = 0; i < message->n_clauses; i++) {
    clauses[i] = build_clause(builder, message->clauses[i], joined, output);
  }
  MergeSpec spec = {.schema = output,
                    .has_source = build_of_kind(builder, message->has_source, joined, TYPE_BOOLEAN),
                    .has_target = build_of_kind(builder, message->has_target, joined, TYPE_BOOLEAN),
                    .clauses = clauses,
                    .clause_count = (uint32_t)message->n_clauses,
                    .host_expression = message->host_expression};
  if (message->row_id != NULL) {
    spec.row_id = build_of_kind(builder, message->row_id, joined, TYPE_LONG);
  }
  return merge_rows_create(input, spec);
}
