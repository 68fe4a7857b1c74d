/* Spark's hashes of values of any type, and checksums of bytes. */
#include <libdeflate.h>
#include <xxhash.h>

#include "functions/row.h"
#include "vector/hash_chain.h"
#include "vector/murmur3.h"

/* The first argument of both hashes is a literal seed. */
static Vector murmur3(Call *call, Arena *arena, const Batch *batch) {
  uint32_t seed = load32(call->expr.arguments[0]->literal.values);
  uint32_t *hashes = ARENA_NEW(arena, uint32_t, batch->row_count);
  for (uint32_t row = 0; row < batch->row_count; row++) {
    hashes[row] = seed;
  }
  for (uint32_t i = 1; i < call->expr.argument_count; i++) {
    Vector values = expr_evaluate(call->expr.arguments[i], arena, batch);
    murmur3_add_column(arena, &values, batch->row_count, hashes);
  }
  return vector_flat(call->expr.type, hashes, NULL);
}

static uint64_t xxhash64_step(uint64_t seed, const uint8_t *bytes, size_t size) {
  return XXH64(bytes, size, seed);
}

static Vector xxhash64(Call *call, Arena *arena, const Batch *batch) {
  uint64_t seed = load64(call->expr.arguments[0]->literal.values);
  uint64_t *hashes = ARENA_NEW(arena, uint64_t, batch->row_count);
  for (uint32_t row = 0; row < batch->row_count; row++) {
    hashes[row] = seed;
  }
  for (uint32_t i = 1; i < call->expr.argument_count; i++) {
    Vector values = expr_evaluate(call->expr.arguments[i], arena, batch);
    for (uint32_t row = 0; row < batch->row_count; row++) {
      hashes[row] = hash_chain(xxhash64_step, hashes[row], &values, row);
    }
  }
  return vector_flat(call->expr.type, hashes, NULL);
}

static void prepare_hash(Call *call) {
  const Expr *seed = call->expr.arguments[0];
  TypeKind kind = (TypeKind)call->variant;
  call_require(call, seed->kind == EXPR_LITERAL && seed->type.kind == kind &&
                         call->expr.type.kind == kind);
  call->evaluate = kind == TYPE_INT ? murmur3 : xxhash64;
}

static Outcome checksum(Row *row, int64_t *result) {
  Text bytes = row_text(row, 0);
  *result = libdeflate_crc32(0, bytes.data, bytes.size);
  return ROW_VALUE;
}

KERNEL(checksum, INT64, LIVE_ROWS)

const Function hash_functions[] = {
    {"hash", 0, prepare_hash, TYPE_INT},
    {"xxhash64", 0, prepare_hash, TYPE_LONG},
    {"crc32", 1, .signature = "s:l", .kernel = checksum_kernel},
    {0},
};
