/* MD5 and the SHA family, as hexadecimal text. */
#include "base/digest.h"
#include "functions/row.h"

static Outcome write_digest(Row *row, const uint8_t *digest, size_t size, StringView *result) {
  write_hex(&row->out, (SeracBytes){digest, size}, false);
  return row_written(row, result);
}

static Outcome md5(Row *row, StringView *result) {
  Text bytes = row_text(row, 0);
  uint8_t digest[MD5_DIGEST_LENGTH];
  MD5_CTX state;
  MD5_Init(&state);
  MD5_Update(&state, bytes.data, bytes.size);
  MD5_Final(digest, &state);
  return write_digest(row, digest, sizeof digest, result);
}

static Outcome sha1(Row *row, StringView *result) {
  Text bytes = row_text(row, 0);
  uint8_t digest[SHA_DIGEST_LENGTH];
  SHA_CTX state;
  SHA1_Init(&state);
  SHA1_Update(&state, bytes.data, bytes.size);
  SHA1_Final(digest, &state);
  return write_digest(row, digest, sizeof digest, result);
}

static Outcome sha2(Row *row, StringView *result) {
  Text bytes = row_text(row, 0);
  int32_t bits = row_int(row, 1) == 0 ? 256 : row_int(row, 1);
  uint8_t digest[SHA512_DIGEST_LENGTH];
  if (bits == 224 || bits == 256) {
    SHA256_CTX state;
    (bits == 224 ? SHA224_Init : SHA256_Init)(&state);
    SHA256_Update(&state, bytes.data, bytes.size);
    SHA256_Final(digest, &state);
  } else if (bits == 384 || bits == 512) {
    SHA512_CTX state;
    (bits == 384 ? SHA384_Init : SHA512_Init)(&state);
    SHA512_Update(&state, bytes.data, bytes.size);
    SHA512_Final(digest, &state);
  } else {
    return ROW_NULL;
  }
  return write_digest(row, digest, (size_t)bits / 8, result);
}

KERNEL(md5, STRING, LIVE_ROWS)
KERNEL(sha1, STRING, LIVE_ROWS)
KERNEL(sha2, STRING, LIVE_ROWS)

const Function digest_functions[] = {
    {"md5", 1, .signature = "s:s", .kernel = md5_kernel},
    {"sha1", 1, .signature = "s:s", .kernel = sha1_kernel},
    {"sha2", 2, .signature = "si:s", .kernel = sha2_kernel},
    {0},
};
