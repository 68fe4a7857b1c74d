/* A context owns one task's memory and carries its errors.
 *
 * Every allocation is charged to the host's budget and freed, at the latest, with the context. An
 * error unwinds straight to the nearest context_try. So no function checks for failure or cleans
 * up after one: allocation never returns NULL, and nothing leaks. Whatever is not memory (a file,
 * a codec's state) is handed to context_defer as soon as it exists. Returning statuses instead
 * would put a branch after every scratch allocation in every kernel. */
#ifndef SERAC_BASE_CONTEXT_H
#define SERAC_BASE_CONTEXT_H

#include "base/common.h"
#include "serac.h"

/* Bytes after every allocation that may be read and written, so that loops need no tail. */
enum {
  MEMORY_PADDING = 64
};

typedef struct Context Context;

/* Returns NULL if the machine has no memory. The host must outlive the context. */
Context *context_create(const SeracHost *host);

/* Runs deferred calls, latest first, then frees all memory. Accepts NULL. */
void context_destroy(Context *context);

/* The host that the context was created with. */
const SeracHost *context_host(const Context *context);

/* Returns uninitialized memory, 16-byte aligned. */
void *context_allocate(Context *context, size_t size);

/* Returns zeroed memory. */
void *context_allocate_zeroed(Context *context, size_t size);

/* Returns `count` zeroed elements. */
#define CONTEXT_NEW(context, type, count)                                                          \
  ((type *)context_allocate_zeroed(context, sizeof(type) * (size_t)(count)))

/* Resizes an allocation, or makes one from NULL. Contents are kept; the address may change. */
void *context_reallocate(Context *context, void *memory, size_t size);

/* Frees an allocation ahead of its context. Accepts NULL. */
void context_free(Context *context, void *memory);

/* Charges (or, if negative, refunds) bytes that a library allocated on the task's behalf. */
void context_charge(Context *context, int64_t bytes);

/* Gives back all of the budget that is not in use. */
void context_trim(Context *context);

/* Lets allocations pass what the host has granted, by `bytes` and half the grant: a buffer grows by
 * half, and its new pages take no memory until they are touched. Without this call, they cannot. */
void context_allow_overcommit(Context *context, uint64_t bytes);

/* Whether `bytes` more would leave the overcommit under half its limit. */
bool context_can_overcommit(const Context *context, size_t bytes);

/* Whether `bytes` are under 8 MiB and an eighth of the overcommit's fixed part, and that many more
 * would leave half of it free. */
bool context_is_small_overcommit(const Context *context, size_t bytes);

/* Asks the host to cover all that is in use and `bytes` more. If it does, returns true and keeps
 * the grant until this is next called. */
bool context_reserve_ahead(Context *context, size_t bytes);

/* Gives back up to `bytes` of the budget although they are in use, which may pass the overcommit's
 * limit. Each must soon be freed. */
void context_surrender(Context *context, int64_t bytes);

/* The bytes that the host has granted. */
int64_t context_reserved_bytes(const Context *context);

/* The bytes held now. */
int64_t context_used_bytes(const Context *context);

/* The most bytes held at once. */
int64_t context_peak_bytes(const Context *context);

/* Makes the nth allocation from now fail, counting from 1, for tests. Zero turns it off. */
void context_fail_allocation(Context *context, uint64_t nth);

/* Calls `cleanup` when the context is destroyed, or at once if this call itself fails. */
void context_defer(Context *context, void (*cleanup)(void *), void *argument);

/* Runs `body`. Returns false if it raised, and context_error says what. */
bool context_try(Context *context, void (*body)(void *), void *argument);

/* The latest error. */
SeracError *context_error(Context *context);

/* Unwinds to the nearest context_try with a new error. */
_Noreturn void context_raise(Context *context, SeracErrorKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A SERAC_ERROR_VALUE with a copy of the operands, which lasts as long as the context. */
SeracError context_value_error(Context *context, uint32_t host_expression,
                               const SeracBytes *operands, uint32_t count);

/* Raises an error that was made earlier. */
_Noreturn void context_raise_error(Context *context, const SeracError *error);

/* Makes such an error and raises it. Expressions mark the row instead: see expr/evaluation.h. */
_Noreturn void context_raise_value(Context *context, uint32_t host_expression,
                                   const SeracBytes *operands, uint32_t count);

/* Unwinds with the error that context_try has just caught. */
_Noreturn void context_raise_again(Context *context);

/* Marks the context cancelled. The only call that another thread may make. */
void context_cancel(Context *context);

/* Raises if the context was cancelled. Long loops call it about once a batch. */
void context_check_cancelled(Context *context);

#endif
