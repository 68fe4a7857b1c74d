/* MD5 and the SHA family, as hexadecimal text. */
#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include "functions/row.h"

static Outcome write_digest(Row *row, const uint8_t *digest, size_t size, StringView *result) {
  write_hex(&row->out, (SeracBytes){digest, size}, false);
  return row_written(row, result);
}

static Outcome md5(Row *row, StringView *result) {
  Text bytes = row_text(row, 0);
  uint8_t digest[MD5_DIGEST_LENGTH];
  MD5_CTX state;
  MD5Init(&state);
  MD5Update(&state, bytes.data, bytes.size);
  MD5Final(digest, &state);
  return write_digest(row, digest, sizeof digest, result);
}

static Outcome sha1(Row *row, StringView *result) {
  Text bytes = row_text(row, 0);
  uint8_t digest[SHA1_DIGEST_LENGTH];
  SHA1_CTX state;
  SHA1Init(&state);
  SHA1Update(&state, bytes.data, bytes.size);
  SHA1Final(digest, &state);
  return write_digest(row, digest, sizeof digest, result);
}

/* libmd lacks SHA-224, which FIPS 180-4 defines as SHA-256 from this state, cut short. */
static const uint32_t SHA224_START[] = {0xC1059ED8, 0x367CD507, 0x3070DD17, 0xF70E5939,
                                        0xFFC00B31, 0x68581511, 0x64F98FA7, 0xBEFA4FA4};

static Outcome sha2(Row *row, StringView *result) {
  Text bytes = row_text(row, 0);
  int32_t bits = row_int(row, 1) == 0 ? 256 : row_int(row, 1);
  uint8_t digest[SHA512_DIGEST_LENGTH];
  SHA2_CTX state;
  if (bits == 224 || bits == 256) {
    SHA256Init(&state);
    if (bits == 224) {
      memcpy(state.state.st32, SHA224_START, sizeof SHA224_START);
    }
    SHA256Update(&state, bytes.data, bytes.size);
    SHA256Final(digest, &state);
  } else if (bits == 384) {
    SHA384Init(&state);
    SHA384Update(&state, bytes.data, bytes.size);
    SHA384Final(digest, &state);
  } else if (bits == 512) {
    SHA512Init(&state);
    SHA512Update(&state, bytes.data, bytes.size);
    SHA512Final(digest, &state);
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
