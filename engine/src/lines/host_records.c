#include "lines/host_records.h"

#include "expr/mask.h"
#include "vector/nested.h"

static const Type INPUT_TYPES[] = {
    {.kind = TYPE_BINARY}, {.kind = TYPE_INT}, {.kind = TYPE_STRING}};

const Schema HOST_PARSER_INPUT = {INPUT_TYPES, COUNT_OF(INPUT_TYPES)};

static bool is_for_host(uint8_t verdict) {
  return verdict >= RECORD_UNSURE;
}

static StringView host_text(Arena *arena, const LineSource *lines, Records records, uint32_t i) {
  const StringView *text = &records.texts[i];
  if (lines->finder == NULL) {
    return *text;
  }
  SeracBytes margin = lines->finder->margin;
  uint8_t *bytes = arena_allocate(arena, 2 * margin.size + text->size);
  memcpy(bytes, margin.data, margin.size);
  memcpy(bytes + margin.size, string_data(text), text->size);
  memcpy(bytes + margin.size + text->size, margin.data, margin.size);
  bool is_last = lines->is_over && i + 1 == records.count;
  return string_view(bytes, (uint32_t)margin.size * (is_last ? 1 : 2) + text->size);
}

static Batch host_input(Arena *arena, const LineSource *lines, const ParsedRecords *parsed) {
  StringView *texts = ARENA_NEW(arena, StringView, parsed->records.count);
  int32_t *roles = ARENA_NEW(arena, int32_t, parsed->records.count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < parsed->records.count; i++) {
    if (is_for_host(parsed->verdicts[i])) {
      texts[count] = host_text(arena, lines, parsed->records, i);
      roles[count++] = parsed->verdicts[i] - RECORD_UNSURE;
    }
  }
  const char *location = lines->source.location;
  Vector *columns = ARENA_NEW(arena, Vector, HOST_PARSER_INPUT.count);
  columns[0] = vector_flat(INPUT_TYPES[0], texts, NULL);
  columns[1] = vector_flat(INPUT_TYPES[1], roles, NULL);
  columns[2] = vector_constant(arena, INPUT_TYPES[2],
                               (SeracBytes){(const uint8_t *)location, strlen(location)});
  return (Batch){columns, HOST_PARSER_INPUT.count, count};
}

static Elements ask_host(Arena *arena, const LineSource *lines, Expr *host_parser, Batch input) {
  if (host_parser != NULL) {
    Vector arrays = expr_evaluate_columnar(host_parser, arena, &input);
    if (!mask_any(mask_of_nulls(arena, &arrays, input.row_count), input.row_count)) {
      return array_elements(arena, &arrays, input.row_count);
    }
  }
  source_raise(&lines->source, "it has a malformed record");
}

/* The host's rows are numbered after the records. */
static RecordRows order_rows(Arena *arena, const ParsedRecords *parsed, const Elements *host,
                             uint32_t host_count, uint32_t *picks) {
  uint32_t record_count = parsed->records.count;
  uint32_t *offsets = ARENA_NEW(arena, uint32_t, record_count + host_count);
  uint32_t count = 0;
  uint32_t counted = 0;
  for (uint32_t i = 0, asked = 0; i < record_count; i++) {
    if (parsed->verdicts[i] == RECORD_PARSED) {
      picks[count] = i;
      offsets[count++] = counted++;
    } else if (host->offsets != NULL && is_for_host(parsed->verdicts[i])) {
      for (uint32_t row = host->offsets[asked]; row < host->offsets[asked + 1]; row++) {
        picks[count] = record_count + row;
        offsets[count] = counted++;
        count += !vector_is_null(&host->values, row);
      }
      asked++;
    }
  }
  return (RecordRows){{.row_count = count}, offsets, counted};
}

static bool all_are_parsed(const ParsedRecords *parsed) {
  uint8_t any = RECORD_PARSED;
  for (uint32_t i = 0; i < parsed->records.count; i++) {
    any |= parsed->verdicts[i];
  }
  return any == RECORD_PARSED;
}

RecordRows records_to_rows(Arena *arena, const LineSource *lines, Expr *host_parser,
                           const ParsedRecords *parsed) {
  if (all_are_parsed(parsed)) {
    return (RecordRows){parsed->fields, NULL, parsed->records.count};
  }
  Batch input = host_input(arena, lines, parsed);
  Elements host = input.row_count == 0 ? (Elements){0} : ask_host(arena, lines, host_parser, input);
  uint32_t counts[] = {parsed->records.count,
                       host.offsets == NULL ? 0 : host.offsets[input.row_count]};
  uint32_t *picks = ARENA_NEW(arena, uint32_t, counts[0] + counts[1]);
  RecordRows rows = order_rows(arena, parsed, &host, counts[1], picks);
  Vector *fields = ARENA_NEW(arena, Vector, parsed->fields.column_count);
  for (uint32_t i = 0; i < parsed->fields.column_count && rows.batch.row_count > 0; i++) {
    Vector all = parsed->fields.columns[i];
    if (counts[1] > 0) {
      Vector parts[] = {all, struct_field(arena, &host.values, counts[1], i)};
      all = vectors_concatenate(arena, all.type, parts, counts, COUNT_OF(parts));
    }
    fields[i] = vector_take(arena, &all, picks, rows.batch.row_count);
  }
  rows.batch.columns = fields;
  rows.batch.column_count = parsed->fields.column_count;
  return rows;
}
