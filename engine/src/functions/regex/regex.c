#include "functions/regex/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static const uint32_t STEPS_BEFORE_GIVING_UP = 10000000;

struct Regex {
  const Call *call;
  pcre2_code *code;
  pcre2_code *guard; /* may be NULL */
  pcre2_match_context *limits;
  pcre2_match_data *match;
  uint32_t group_count;
};

typedef struct {
  Context *context;
  size_t size;
  void *memory;
} Request;

static void serve(void *argument) {
  Request *request = argument;
  request->memory = context_allocate(request->context, request->size);
}

/* An error must not unwind through PCRE2, whose machine code is not the context's to free. */
static void *allocate(size_t size, void *context) {
  Request request = {context, size, NULL};
  context_try(context, serve, &request);
  return request.memory;
}

static void release(void *memory, void *context) {
  context_free(context, memory);
}

static void *allocated(Context *context, void *memory) {
  if (memory == NULL) {
    context_raise_again(context);
  }
  return memory;
}

_Noreturn static void raise_status(const Call *call, int status) {
  if (status == PCRE2_ERROR_NOMEMORY || status == PCRE2_ERROR_HEAP_FAILED) {
    context_raise(call->context, SERAC_ERROR_MEMORY, "%s has too little memory", call->expr.name);
  }
  PCRE2_UCHAR message[128];
  pcre2_get_error_message(status, message, sizeof message);
  context_raise(call->context, SERAC_ERROR_PLAN, "%s cannot use its pattern: %s", call->expr.name,
                (const char *)message);
}

static void free_code(void *code) {
  pcre2_code_free(code);
}

/* Where machine code cannot be made, PCRE2 interprets the pattern. */
static pcre2_code *compile(const Call *call, pcre2_compile_context *settings, Text pattern) {
  int status;
  size_t offset;
  pcre2_code *code =
      pcre2_compile(pattern.data, pattern.size, PCRE2_UTF, &status, &offset, settings);
  if (code == NULL) {
    raise_status(call, status);
  }
  context_defer(call->context, free_code, code);
  size_t machine_code_bytes = 0;
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
  pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &machine_code_bytes);
  context_charge(call->context, (int64_t)machine_code_bytes);
  return code;
}

const Regex *regex_compile(const Call *call, Text pattern, Text guard) {
  Context *context = call->context;
  Regex *regex = CONTEXT_NEW(context, Regex, 1);
  pcre2_general_context *memory =
      allocated(context, pcre2_general_context_create(allocate, release, context));
  pcre2_compile_context *settings = allocated(context, pcre2_compile_context_create(memory));
  regex->call = call;
  regex->code = compile(call, settings, pattern);
  regex->guard = guard.size == 0 ? NULL : compile(call, settings, guard);
  pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->group_count);
  regex->match = allocated(context, pcre2_match_data_create(regex->group_count + 1, memory));
  regex->limits = allocated(context, pcre2_match_context_create(memory));
  uint32_t steps = call->expr.mode == EVAL_ANSI ? STEPS_BEFORE_GIVING_UP : UINT32_MAX;
  pcre2_set_match_limit(regex->limits, steps);
  pcre2_set_depth_limit(regex->limits, UINT32_MAX);
  return regex;
}

uint32_t regex_group_count(const Regex *regex) {
  return regex->group_count;
}

/* Machine code has a small stack. The interpreter's is the context's memory, and grows. */
static bool search(Matcher *matcher, const pcre2_code *code) {
  const Regex *regex = matcher->regex;
  Text subject = matcher->subject;
  int status = pcre2_match(code, subject.data, subject.size, matcher->next, PCRE2_NO_UTF_CHECK,
                           regex->match, regex->limits);
  if (UNLIKELY(status == PCRE2_ERROR_JIT_STACKLIMIT)) {
    status = pcre2_match(code, subject.data, subject.size, matcher->next,
                         PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT, regex->match, regex->limits);
  }
  if (status == PCRE2_ERROR_MATCHLIMIT && regex->call->expr.mode == EVAL_ANSI) {
    matcher->undecided = true;
  } else if (status < PCRE2_ERROR_NOMATCH) {
    raise_status(regex->call, status);
  }
  return status >= 0;
}

Matcher matcher_start(const Regex *regex, Text subject) {
  context_check_cancelled(regex->call->context);
  Matcher matcher = {.regex = regex, .subject = subject};
  if (regex->guard != NULL && !text_is_ascii(subject) && search(&matcher, regex->guard)) {
    matcher.undecided = true;
  }
  return matcher;
}

/* After an empty match Java moves on, where Perl would try a longer one at the same place. */
bool matcher_find(Matcher *matcher) {
  Text subject = matcher->subject;
  if (matcher->undecided || matcher->next > subject.size ||
      !search(matcher, matcher->regex->code)) {
    return false;
  }
  const size_t *offsets = pcre2_get_ovector_pointer(matcher->regex->match);
  matcher->start = offsets[0];
  matcher->next = matcher->end = offsets[1];
  if (matcher->start == matcher->end) {
    matcher->next += matcher->end < subject.size ? utf8_size(subject.data[matcher->end]) : 1;
  }
  return true;
}

Text matcher_group(const Matcher *matcher, uint32_t group) {
  const size_t *offsets = pcre2_get_ovector_pointer(matcher->regex->match) + 2 * (size_t)group;
  return offsets[0] == PCRE2_UNSET ? text_slice(matcher->subject, 0, 0)
                                   : text_slice(matcher->subject, offsets[0], offsets[1]);
}
