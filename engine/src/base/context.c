#include "base/context.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/pages.h"

/* The budget is taken from the host in steps of this many bytes. */
static const int64_t RESERVE_STEP = 4 << 20;

/* What malloc may keep of a context's freed memory, for its thread to use again. */
static const int64_t MOST_RETAINED_BYTES = 32 << 20;

/* No request this large can be met, and sums of smaller ones cannot overflow. */
static const size_t MAX_ALLOCATION = (size_t)1 << 46;

/* Precedes each allocation, and links it into its context's ring. */
typedef struct Header {
  _Alignas(16) struct Header *previous;
  struct Header *next;
  size_t footprint; /* bytes taken from the system, this header included */
} Header;

typedef struct Deferred {
  struct Deferred *next;
  void (*cleanup)(void *);
  void *argument;
} Deferred;

struct Context {
  const SeracHost *host;
  Header ring;
  Deferred *deferred;
  int64_t used_bytes;
  int64_t reserved_bytes;
  int64_t kept_bytes;        /* a grant up to this is not given back unasked */
  int64_t overcommit_bytes;  /* zero allows none */
  int64_t surrendered_bytes; /* since the context last owed nothing */
  int64_t borrowed_bytes;    /* beyond the overcommit's limit */
  int64_t peak_bytes;
  int64_t retained_bytes;             /* given to free, and not taken from malloc again */
  uint64_t allocations_until_failure; /* zero for never */
  jmp_buf *handler;                   /* the innermost context_try */
  atomic_bool cancelled;
  SeracError error;
};

Context *context_create(const SeracHost *host) {
  Context *context = calloc(1, sizeof *context);
  if (context != NULL) {
    context->host = host;
    context->ring.previous = &context->ring;
    context->ring.next = &context->ring;
  }
  return context;
}

/* Counts a block as freed, or with a negative `sign` as allocated. */
static void count_retained(Context *context, size_t footprint, int sign) {
  if (!pages_is_mapped(footprint)) {
    context->retained_bytes = MAX(context->retained_bytes + sign * (int64_t)footprint, 0);
  }
}

/* The host will hand out what it is given back, so the process must no longer hold it. */
static void release(Context *context, int64_t bytes) {
  if (context->retained_bytes > MOST_RETAINED_BYTES) {
    context->retained_bytes = 0;
    pages_trim();
  }
  if (bytes > 0) {
    context->reserved_bytes -= bytes;
    context->host->release(context->host->state, bytes);
  }
}

static void repay(Context *context, int64_t bytes) {
  if (bytes > 0) {
    context->borrowed_bytes -= bytes;
    context->host->borrow(context->host->state, -bytes);
  }
}

void context_destroy(Context *context) {
  if (context == NULL) {
    return;
  }
  for (Deferred *deferred = context->deferred; deferred != NULL; deferred = deferred->next) {
    deferred->cleanup(deferred->argument);
  }
  for (Header *header = context->ring.next; header != &context->ring;) {
    Header *next = header->next;
    count_retained(context, header->footprint, 1);
    pages_free(header, header->footprint);
    header = next;
  }
  release(context, context->reserved_bytes);
  repay(context, context->borrowed_bytes);
  free(context);
}

const SeracHost *context_host(const Context *context) {
  return context->host;
}

/* Returns whether the host covers `bytes` beyond those in use. */
static bool reserve(Context *context, int64_t bytes) {
  int64_t missing = context->used_bytes + bytes - context->reserved_bytes;
  if (missing <= 0) {
    return true;
  }
  int64_t granted = context->host->reserve(context->host->state, MAX(missing, RESERVE_STEP));
  if (granted < 0) {
    context_raise(context, SERAC_ERROR_HOST, "the host could not reserve memory");
  }
  context->reserved_bytes += granted;
  return granted >= missing;
}

static int64_t overcommit_limit(const Context *context) {
  return context->overcommit_bytes == 0
             ? 0
             : context->overcommit_bytes + context->surrendered_bytes + context->reserved_bytes / 2;
}

/* What may still be allocated without asking the host. */
static int64_t headroom(const Context *context) {
  return context->reserved_bytes + overcommit_limit(context) + context->borrowed_bytes -
         context->used_bytes;
}

static bool borrow(Context *context, int64_t bytes) {
  const SeracHost *host = context->host;
  bool is_lent =
      context->overcommit_bytes > 0 && host->borrow != NULL && host->borrow(host->state, bytes);
  context->borrowed_bytes += is_lent ? bytes : 0;
  return is_lent;
}

/* The host has just refused a context that is overcommitted, so it is asked again only at the
 * limit. */
static void cover(Context *context, int64_t bytes) {
  bool is_overcommitted = context->used_bytes > context->reserved_bytes;
  if ((is_overcommitted && bytes <= headroom(context)) || reserve(context, bytes)) {
    return;
  }
  int64_t missing = bytes - headroom(context);
  if (missing > 0 && !borrow(context, MAX(missing, RESERVE_STEP))) {
    context_raise(context, SERAC_ERROR_MEMORY,
                  "memory budget exceeded: %" PRId64 " more bytes are needed beside the %" PRId64
                  " in use, and only %" PRId64 " in all were granted",
                  bytes, context->used_bytes, context->reserved_bytes);
  }
}

void context_charge(Context *context, int64_t bytes) {
  if (bytes > 0 && context->used_bytes + bytes > context->reserved_bytes) {
    cover(context, bytes);
  }
  context->used_bytes += bytes;
  context->peak_bytes = MAX(context->peak_bytes, context->used_bytes);
  int64_t spare = context->reserved_bytes - MAX(context->used_bytes, context->kept_bytes);
  if (spare > 4 * RESERVE_STEP) {
    release(context, spare - RESERVE_STEP);
  }
  if (context->borrowed_bytes > 0 && headroom(context) > 4 * RESERVE_STEP) {
    repay(context, MIN(headroom(context) - RESERVE_STEP, context->borrowed_bytes));
  }
}

void context_allow_overcommit(Context *context, uint64_t bytes) {
  context->overcommit_bytes = (int64_t)MIN(bytes, MAX_ALLOCATION);
}

bool context_can_overcommit(const Context *context, size_t bytes) {
  return context->used_bytes + (int64_t)bytes - context->reserved_bytes <
         overcommit_limit(context) / 2;
}

static const size_t LARGEST_SMALL_OVERCOMMIT = 8 << 20;

bool context_is_small_overcommit(const Context *context, size_t bytes) {
  return bytes < MIN((size_t)context->overcommit_bytes / 8, LARGEST_SMALL_OVERCOMMIT) &&
         context->used_bytes + (int64_t)bytes - context->reserved_bytes <
             context->overcommit_bytes / 2;
}

bool context_reserve_ahead(Context *context, size_t bytes) {
  bool covered = reserve(context, (int64_t)MIN(bytes, MAX_ALLOCATION));
  context->kept_bytes = covered && bytes > 0 ? context->used_bytes + (int64_t)bytes : 0;
  if (covered) {
    context->surrendered_bytes = 0;
  } else {
    context_charge(context, 0); /* a partial grant is of no use here, and may be to others */
  }
  return covered;
}

void context_surrender(Context *context, int64_t bytes) {
  bytes = MAX(MIN(bytes, context->reserved_bytes), 0);
  context->surrendered_bytes += bytes;
  release(context, bytes);
}

int64_t context_reserved_bytes(const Context *context) {
  return context->reserved_bytes;
}

void context_trim(Context *context) {
  context->kept_bytes = 0;
  release(context, context->reserved_bytes - context->used_bytes);
}

static _Noreturn void raise_refused(Context *context, size_t size) {
  context_raise(context, SERAC_ERROR_MEMORY, "out of memory: could not allocate %zu bytes", size);
}

static size_t checked_footprint(Context *context, size_t size) {
  bool injected = context->allocations_until_failure > 0 && //
                  --context->allocations_until_failure == 0;
  if (injected || size > MAX_ALLOCATION) {
    raise_refused(context, size);
  }
  return pages_footprint(sizeof(Header) + size + MEMORY_PADDING);
}

static void *allocate(Context *context, size_t size, bool zeroed) {
  size_t footprint = checked_footprint(context, size);
  context_charge(context, (int64_t)footprint);
  Header *header = pages_allocate(footprint, zeroed);
  if (header == NULL) {
    context_charge(context, -(int64_t)footprint);
    raise_refused(context, size);
  }
  count_retained(context, footprint, -1);
  *header = (Header){&context->ring, context->ring.next, footprint};
  header->previous->next = header;
  header->next->previous = header;
  return header + 1;
}

void *context_allocate(Context *context, size_t size) {
  return allocate(context, size, false);
}

void *context_allocate_zeroed(Context *context, size_t size) {
  return allocate(context, size, true);
}

void *context_reallocate(Context *context, void *memory, size_t size) {
  if (memory == NULL) {
    return context_allocate(context, size);
  }
  Header *old = (Header *)memory - 1;
  size_t footprint = checked_footprint(context, size);
  int64_t growth = (int64_t)footprint - (int64_t)old->footprint;
  context_charge(context, growth);
  Header *header = pages_resize(old, old->footprint, footprint);
  if (header == NULL) {
    context_charge(context, -growth);
    raise_refused(context, size);
  }
  count_retained(context, header->footprint, 1);
  count_retained(context, footprint, -1);
  header->footprint = footprint;
  header->previous->next = header;
  header->next->previous = header;
  return header + 1;
}

void context_free(Context *context, void *memory) {
  if (memory == NULL) {
    return;
  }
  Header *header = (Header *)memory - 1;
  size_t footprint = header->footprint;
  header->previous->next = header->next;
  header->next->previous = header->previous;
  pages_free(header, footprint);
  count_retained(context, footprint, 1);
  context_charge(context, -(int64_t)footprint);
}

int64_t context_used_bytes(const Context *context) {
  return context->used_bytes;
}

int64_t context_peak_bytes(const Context *context) {
  return context->peak_bytes;
}

void context_fail_allocation(Context *context, uint64_t nth) {
  context->allocations_until_failure = nth;
}

typedef struct {
  Context *context;
  Deferred deferred;
} DeferRequest;

static void push_deferred(void *argument) {
  DeferRequest *request = argument;
  Deferred *deferred = context_allocate(request->context, sizeof *deferred);
  *deferred = request->deferred;
  request->context->deferred = deferred;
}

void context_defer(Context *context, void (*cleanup)(void *), void *argument) {
  DeferRequest request = {context, {context->deferred, cleanup, argument}};
  if (!context_try(context, push_deferred, &request)) {
    cleanup(argument);
    context_raise_again(context);
  }
}

bool context_try(Context *context, void (*body)(void *), void *argument) {
  jmp_buf handler;
  jmp_buf *outer = context->handler;
  context->handler = &handler;
  if (setjmp(handler) != 0) {
    context->handler = outer;
    return false;
  }
  body(argument);
  context->handler = outer;
  return true;
}

SeracError *context_error(Context *context) {
  return &context->error;
}

void context_raise(Context *context, SeracErrorKind kind, const char *format, ...) {
  SeracError error = {.kind = kind}; /* apart, because an argument may be the previous message */
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  context->error = error;
  context_raise_again(context);
}

SeracError context_value_error(Context *context, uint32_t host_expression,
                               const SeracBytes *operands, uint32_t count) {
  assert(count <= SERAC_MAX_OPERANDS);
  SeracError error = {SERAC_ERROR_VALUE, "an expression failed", host_expression, count, {{0}}};
  for (uint32_t i = 0; i < count; i++) {
    if (operands[i].data != NULL) {
      uint8_t *copy = context_allocate(context, operands[i].size);
      memcpy(copy, operands[i].data, operands[i].size);
      error.operands[i] = (SeracBytes){copy, operands[i].size};
    }
  }
  return error;
}

void context_raise_value(Context *context, uint32_t host_expression, const SeracBytes *operands,
                         uint32_t count) {
  context->error = context_value_error(context, host_expression, operands, count);
  context_raise_again(context);
}

void context_raise_error(Context *context, const SeracError *error) {
  context->error = *error;
  context_raise_again(context);
}

void context_raise_again(Context *context) {
  if (context->handler == NULL) {
    (void)fprintf(stderr, "serac: error outside context_try: %s\n", context->error.message);
    abort(); /* a bug: every entry point has a handler */
  }
  longjmp(*context->handler, 1);
}

void context_cancel(Context *context) {
  atomic_store_explicit(&context->cancelled, true, memory_order_relaxed);
}

void context_check_cancelled(Context *context) {
  if (atomic_load_explicit(&context->cancelled, memory_order_relaxed)) {
    context_raise(context, SERAC_ERROR_CANCELLED, "the task was cancelled");
  }
}
