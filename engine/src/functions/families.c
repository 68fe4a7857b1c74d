/* Lists the table of each file of functions, and applies an entry to a call. */
#include "functions/row.h"

extern const Function cast_functions[];
extern const Function from_text_functions[];
extern const Function to_text_functions[];
extern const Function csv_functions[];
extern const Function digest_functions[];
extern const Function hash_functions[];
extern const Function transform_functions[];
extern const Function z_order_functions[];
extern const Function from_json_functions[];
extern const Function json_functions[];
extern const Function to_json_functions[];
extern const Function compare_functions[];
extern const Function conditional_functions[];
extern const Function in_functions[];
extern const Function logic_functions[];
extern const Function access_functions[];
extern const Function build_functions[];
extern const Function fold_functions[];
extern const Function higher_order_functions[];
extern const Function map_functions[];
extern const Function ordered_array_functions[];
extern const Function set_functions[];
extern const Function reshape_functions[];
extern const Function arithmetic_functions[];
extern const Function choose_functions[];
extern const Function maths_functions[];
extern const Function round_functions[];
extern const Function whole_functions[];
extern const Function regexp_functions[];
extern const Function base64_functions[];
extern const Function character_functions[];
extern const Function concat_functions[];
extern const Function find_functions[];
extern const Function letter_case_functions[];
extern const Function like_functions[];
extern const Function pad_functions[];
extern const Function radix_functions[];
extern const Function similarity_functions[];
extern const Function string_functions[];
extern const Function url_functions[];
extern const Function url_part_functions[];
extern const Function pair_functions[];
extern const Function luhn_functions[];
extern const Function number_picture_functions[];
extern const Function printf_functions[];
extern const Function styled_number_functions[];
extern const Function clocks_functions[];
extern const Function date_functions[];
extern const Function dates_functions[];
extern const Function elapsed_functions[];
extern const Function format_functions[];
extern const Function format_interval_functions[];
extern const Function parse_cast_functions[];
extern const Function parse_pattern_functions[];
extern const Function units_functions[];
extern const Function time_sequence_functions[];
extern const Function parse_legacy_functions[];
extern const Function named_zone_functions[];
extern const Function parse_json_functions[];
extern const Function variant_functions[];
extern const Function flink_functions[];
extern const Function host_functions[];

static const Function *const TABLES[] = {
    cast_functions,
    from_text_functions,
    to_text_functions,
    csv_functions,
    digest_functions,
    hash_functions,
    transform_functions,
    z_order_functions,
    from_json_functions,
    json_functions,
    to_json_functions,
    compare_functions,
    conditional_functions,
    in_functions,
    logic_functions,
    access_functions,
    build_functions,
    fold_functions,
    higher_order_functions,
    map_functions,
    ordered_array_functions,
    set_functions,
    reshape_functions,
    arithmetic_functions,
    choose_functions,
    maths_functions,
    round_functions,
    whole_functions,
    regexp_functions,
    base64_functions,
    character_functions,
    concat_functions,
    find_functions,
    letter_case_functions,
    like_functions,
    pad_functions,
    radix_functions,
    similarity_functions,
    string_functions,
    url_functions,
    url_part_functions,
    pair_functions,
    luhn_functions,
    number_picture_functions,
    printf_functions,
    styled_number_functions,
    clocks_functions,
    date_functions,
    dates_functions,
    elapsed_functions,
    format_functions,
    format_interval_functions,
    parse_cast_functions,
    parse_pattern_functions,
    units_functions,
    time_sequence_functions,
    parse_legacy_functions,
    named_zone_functions,
    parse_json_functions,
    variant_functions,
    flink_functions,
    host_functions,
    NULL,
};

const Function *function_find(Context *context, const char *name) {
  for (const Function *const *table = TABLES; *table != NULL; table++) {
    for (const Function *function = *table; function->name != NULL; function++) {
      if (strcmp(function->name, name) == 0) {
        return function;
      }
    }
  }
  context_raise(context, SERAC_ERROR_PLAN, "there is no function named %s", name);
}

static bool suits_letter(Type type, char letter) {
  static const char letters[] = {
      [STORAGE_BOOL] = 'b',  [STORAGE_INT32] = 'i',  [STORAGE_INT64] = 'l',
      [STORAGE_FLOAT] = 'f', [STORAGE_DOUBLE] = 'd', [STORAGE_STRING] = 's'};
  if (letter == 'a') {
    return is_array_of_strings(type);
  }
  char own = letters[type_storage(type)];
  return !type_is_wide_decimal(type) && own != 0 && (letter == 'n' ? own != 's' : own == letter);
}

static void apply_signature(const char *signature, Call *call) {
  call->operand_count = (uint32_t)strcspn(signature, ":");
  call_require(call, call->expr.argument_count >= call->operand_count &&
                         suits_letter(call->expr.type, signature[call->operand_count + 1]));
  for (uint32_t i = 0; i < call->operand_count; i++) {
    call_require(call, suits_letter(argument_type(call, i), signature[i]));
  }
}

void function_prepare(const Function *function, Call *call) {
  uint32_t count = call->expr.argument_count;
  call_require(call, function->arity == ANY_ARITY ||
                         (function->arity == 0 ? count > 0 : count == function->arity));
  call->expr.meaning = function->meaning;
  call->variant = function->variant;
  call->kernel = function->kernel;
  call->operand_count = count;
  if (function->signature != NULL) {
    apply_signature(function->signature, call);
  }
  if (function->prepare != NULL) {
    function->prepare(call);
  }
  call_require(call, call->kernel != NULL || call->evaluate != NULL);
}
