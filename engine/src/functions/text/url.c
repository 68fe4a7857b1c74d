/* The encoding of HTML forms, as Java's URLEncoder and URLDecoder have it. */
#include "functions/row.h"
#include "functions/text/radix.h"

static Outcome url_encode(Row *row, StringView *result) {
  Text text = row_java_text(row, 0);
  for (size_t i = 0; i < text.size; i++) {
    uint8_t byte = text.data[i];
    if (digit_value(byte) < MOST_RADIX || byte == '-' || byte == '_' || byte == '.' ||
        byte == '*') {
      write_byte(&row->out, byte);
    } else if (byte == ' ') {
      write_byte(&row->out, '+');
    } else {
      write_byte(&row->out, '%');
      write_hex(&row->out, (SeracBytes){&byte, 1}, true);
    }
  }
  return row_written(row, result);
}

/* Some versions of Java take signs and the digits of other scripts in an escape. */
static bool may_be_digit(uint8_t byte) {
  return byte == '+' || byte == '-' || byte >= 0x80;
}

/* The second operand says whether a bad escape is an error or a null. A row also fails if only the
 * JVM can tell whether it is bad. */
static Outcome url_decode(Row *row, StringView *result) {
  Text text = row_java_text(row, 0);
  for (size_t i = 0; i < text.size; i++) {
    uint8_t byte = text.data[i];
    if (byte != '%') {
      write_byte(&row->scratch, byte == '+' ? ' ' : byte);
      continue;
    }
    uint8_t high = i + 1 < text.size ? text.data[i + 1] : 0;
    uint8_t low = i + 2 < text.size ? text.data[i + 2] : 0;
    if (digit_value(high) >= 16 || digit_value(low) >= 16) {
      return row_flag(row, 1) || may_be_digit(high) || low >= 0x80 ? ROW_FAILED : ROW_NULL;
    }
    write_byte(&row->scratch, (uint8_t)(digit_value(high) << 4 | digit_value(low)));
    i += 2;
  }
  write_text(&row->out, utf8_repair(row->arena, writer_text(&row->scratch), REPAIR_AS_JAVA));
  return row_written(row, result);
}

KERNEL(url_encode, STRING, LIVE_ROWS)
KERNEL(url_decode, STRING, LIVE_ROWS)

const Function url_functions[] = {
    {"url_encode", 1, .signature = "s:s", .kernel = url_encode_kernel},
    {"url_decode", 2, .signature = "sb:s", .kernel = url_decode_kernel},
    {0},
};
