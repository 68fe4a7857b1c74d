/* How the host is asked to evaluate an expression. It reads the arguments and writes the results
 * where they lie, so a request holds only addresses. HostRequest.scala is the other end.
 *
 * A column is flat, in its type's storage; that of a wide decimal is STORAGE_INT128. */
#ifndef SERAC_EXPR_HOST_REQUEST_H
#define SERAC_EXPR_HOST_REQUEST_H

#include "vector/vector.h"

typedef struct {
  const void *values;
  const uint8_t *nulls; /* may be NULL */
} HostArgument;

/* A string or a packed result goes into the room, or else into the overflow. Its value is a long
 * slot as in packed_layout.h, whose offsets from `room_bytes` on are in the overflow. */
typedef struct {
  uint64_t row_count;
  void *values;   /* zeroed */
  uint8_t *nulls; /* zeroed */
  uint8_t *room;
  uint64_t room_bytes;
  HostArgument arguments[];
} HostRequest;

/* The host stops at a row that fails, and when the overflow has grown large. */
typedef struct {
  uint32_t done_rows;
  uint32_t has_failed; /* on the next row */
  uint8_t overflow[];
} HostReply;

/* One expression's requests. */
typedef struct {
  uint32_t host_expression;
  Type type;
  size_t row_bytes; /* that the latest results took, which sizes the next room */
} HostAsker;

/* The results for the first rows, as a batch of one column. Sets whether the next row fails. */
Batch host_ask(HostAsker *asker, Arena *arena, const Batch *arguments, bool *has_failed);

#endif
