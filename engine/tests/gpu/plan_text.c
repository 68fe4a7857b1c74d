#include "plan_text.h"

#include <stdio.h>
#include <stdlib.h>

enum {
  MOST_ITEMS = 80,
  WORD_BYTES = 64
};

typedef struct {
  Fixture *fixture;
  Schema input;
  const char *next;
} Parser;

Serac__Type *type_message(Fixture *fixture, Type type) {
  Serac__Type *message = MESSAGE_NEW(fixture, Serac__Type, 1);
  *message = (Serac__Type){
      .kind = (Serac__Type__Kind)type.kind, .precision = type.precision, .scale = type.scale};
  return message;
}

static Type type_of(const Serac__Expression *expression) {
  const Serac__Type *type = expression->type;
  return (Type){.kind = (TypeKind)type->kind,
                .precision = (uint8_t)type->precision,
                .scale = (uint8_t)type->scale};
}

/* Cuts the type off a word, if it has one. */
static Type take_type(char *word, Type otherwise) {
  static const char *const names[] = {
      [TYPE_BOOLEAN] = "bool", [TYPE_SHORT] = "short",  [TYPE_INT] = "int",
      [TYPE_LONG] = "long",    [TYPE_FLOAT] = "float",  [TYPE_DOUBLE] = "double",
      [TYPE_DATE] = "date",    [TYPE_STRING] = "string"};
  char *name = strchr(word, ':');
  if (name == NULL) {
    return otherwise;
  }
  *name++ = '\0';
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (names[i] != NULL && strcmp(names[i], name) == 0) {
      return (Type){.kind = (TypeKind)i};
    }
  }
  uint8_t precision = (uint8_t)strtol(name + 1, &name, 10);
  assert_int_equal(*name, '.');
  return T_DECIMAL(precision, (uint8_t)strtol(name + 1, NULL, 10));
}

static char *take_word(Parser *parser) {
  size_t size = strcspn(parser->next, " ()");
  char *word = memcpy(MESSAGE_NEW(parser->fixture, char, size + 1), parser->next, size);
  parser->next += size;
  return word;
}

static bool is_predicate(const char *name) {
  char spaced[WORD_BYTES];
  (void)snprintf(spaced, sizeof spaced, " %s ", name);
  return strstr(" equal less less_equal greater greater_equal null_safe_equal in is_null"
                " is_not_null starts_with ends_with contains ",
                spaced) != NULL;
}

static Parsed parse_list(Parser *parser);

static Type parse_call(Parser *parser, Serac__Expression *expression) {
  parser->next++;
  char *name = take_word(parser);
  Parsed arguments = parse_list(parser);
  assert_int_equal(*parser->next++, ')');
  Type first = arguments.count == 0 ? T_LONG : type_of(arguments.items[0]);
  Type type = take_type(name, is_predicate(name) ? T_BOOLEAN : first);
  bool is_ansi = strchr(name, '!') != NULL;
  name[strcspn(name, "!")] = '\0';
  expression->kind_case = SERAC__EXPRESSION__KIND_CALL;
  expression->call = MESSAGE_NEW(parser->fixture, Serac__Call, 1);
  *expression->call =
      (Serac__Call){.function = name,
                    .n_arguments = arguments.count,
                    .arguments = arguments.items,
                    .mode = is_ansi ? SERAC__EVAL_MODE__ANSI : SERAC__EVAL_MODE__LEGACY};
  return type;
}

static Type parse_leaf(Parser *parser, Serac__Expression *expression, Type before) {
  char *word = take_word(parser);
  if (word[0] == '$') {
    expression->kind_case = SERAC__EXPRESSION__KIND_COLUMN;
    expression->column = (uint32_t)strtol(word + 1, NULL, 10);
    assert_true(expression->column < parser->input.count);
    return parser->input.types[expression->column];
  }
  Type type = take_type(word, before);
  Batch row = fixture_batch(parser->fixture, SCHEMA(type), word);
  SeracBytes value = vector_value_bytes(&row.columns[0], 0);
  if (value.data != NULL) {
    expression->kind_case = SERAC__EXPRESSION__KIND_LITERAL;
    expression->literal = (ProtobufCBinaryData){value.size, (uint8_t *)value.data};
  }
  return type;
}

static Parsed parse_list(Parser *parser) {
  Parsed list = {MESSAGE_NEW(parser->fixture, Serac__Expression *, MOST_ITEMS), 0};
  Type type = T_LONG;
  for (parser->next += strspn(parser->next, " "); *parser->next != '\0' && *parser->next != ')';
       parser->next += strspn(parser->next, " ")) {
    Serac__Expression *expression = MESSAGE_NEW(parser->fixture, Serac__Expression, 1);
    type = *parser->next == '(' ? parse_call(parser, expression)
                                : parse_leaf(parser, expression, type);
    expression->type = type_message(parser->fixture, type);
    assert_true(list.count < MOST_ITEMS);
    list.items[list.count++] = expression;
  }
  return list;
}

Parsed parse_expressions(Fixture *fixture, Schema input, const char *text) {
  Parser parser = {fixture, input, text == NULL ? "" : text};
  Parsed list = parse_list(&parser);
  assert_string_equal(parser.next, "");
  return list;
}

Schema parsed_schema(Fixture *fixture, Parsed list) {
  Type *types = MESSAGE_NEW(fixture, Type, list.count);
  for (size_t i = 0; i < list.count; i++) {
    types[i] = type_of(list.items[i]);
  }
  return (Schema){types, (uint32_t)list.count};
}

static Serac__Aggregate__Call__Function function_named(const char *name) {
  static const char *const names[] = {"count", "sum", "min", "max", "", "", "first"};
  size_t number = 0;
  while (number + 1 < COUNT_OF(names) && strcmp(names[number], name) != 0) {
    number++;
  }
  assert_string_equal(names[number], name);
  return (Serac__Aggregate__Call__Function)number;
}

void parse_aggregates(Fixture *fixture, Schema input, const char *text,
                      Serac__Aggregate *aggregate) {
  Parsed calls = parse_expressions(fixture, input, text);
  aggregate->n_aggregates = calls.count;
  aggregate->aggregates = MESSAGE_NEW(fixture, Serac__Aggregate__Call *, calls.count);
  for (size_t i = 0; i < calls.count; i++) {
    const Serac__Call *call = calls.items[i]->call;
    bool counts = strcmp(call->function, "count") == 0;
    aggregate->aggregates[i] = MESSAGE_NEW(fixture, Serac__Aggregate__Call, 1);
    *aggregate->aggregates[i] = (Serac__Aggregate__Call){
        .function = function_named(call->function),
        .type = counts ? type_message(fixture, T_LONG) : calls.items[i]->type,
        .argument = call->n_arguments == 0 ? NULL : call->arguments[0],
        .mode = call->mode};
  }
}
