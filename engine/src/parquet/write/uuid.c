#include "parquet/write/uuid.h"

#include "base/refusal.h"
#include "parquet/format.h"

/* Negative if it is no hexadecimal digit. */
static int digit_value(uint8_t character) {
  if (character >= '0' && character <= '9') {
    return character - '0';
  }
  uint8_t lower = character | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* Java reads five hexadecimal longs between dashes, and keeps the low bits of each. */
static bool parse(SeracBytes text, UInt128 *uuid) {
  static const uint32_t part_bits[] = {32, 16, 16, 16, 48};
  const uint8_t *next = text.data;
  const uint8_t *end = next + text.size;
  for (size_t part = 0; part < COUNT_OF(part_bits); part++) {
    if (part > 0 && (next == end || *next++ != '-')) {
      return false;
    }
    next += next < end && *next == '+';
    const uint8_t *first = next;
    uint64_t number = 0;
    for (; next < end && digit_value(*next) >= 0 && number <= INT64_MAX / 16; next++) {
      number = number * 16 + (uint64_t)digit_value(*next);
    }
    if (next == first) {
      return false;
    }
    *uuid = *uuid << part_bits[part] | (number & (((uint64_t)1 << part_bits[part]) - 1));
  }
  return next == end;
}

void uuid_parse(Context *context, SeracBytes text, uint8_t bytes[16]) {
  UInt128 uuid = 0;
  if (text.size > UUID_TEXT_BYTES || !parse(text, &uuid)) {
    refusal_raise(context, SERAC_ERROR_UUID, "Invalid UUID string", text);
  }
  for (size_t i = UUID_BYTES; i-- > 0; uuid >>= 8) {
    bytes[i] = (uint8_t)uuid;
  }
}
