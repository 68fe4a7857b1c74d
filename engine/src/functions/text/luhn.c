/* The check digit of card numbers. */
#include "functions/row.h"

/* It fails on text beyond ASCII, since Java takes the digits of every script. */
static Outcome luhn_check(Row *row, uint8_t *result) {
  static const uint8_t doubled[] = {0, 2, 4, 6, 8, 1, 3, 5, 7, 9};
  Text text = row_text(row, 0);
  uint64_t sum = 0;
  for (size_t i = 0; i < text.size; i++) {
    uint8_t digit = (uint8_t)(text.data[i] - '0');
    if (digit > 9) {
      return row_valid_if(text.data[i] < 0x80);
    }
    sum += (text.size - i) % 2 == 0 ? doubled[digit] : digit;
  }
  *result = text.size > 0 && sum % 10 == 0;
  return ROW_VALUE;
}

KERNEL(luhn_check, BOOL, LIVE_ROWS)

const Function luhn_functions[] = {
    {"luhn_check", 1, .signature = "s:b", .kernel = luhn_check_kernel},
    {0},
};
