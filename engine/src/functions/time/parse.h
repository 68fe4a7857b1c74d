/* What the parsers of timestamps share. They leave odd texts to Spark, by failing on them in a
 * deferred call. A call's variant says whether a text that is surely invalid fails too. */
#ifndef SERAC_FUNCTIONS_TIME_PARSE_H
#define SERAC_FUNCTIONS_TIME_PARSE_H

#include "functions/cast/read_text.h"
#include "functions/time/zone.h"

typedef enum {
  INVALID_FAILS,
  INVALID_IS_NULL,
} InvalidText;

/* The outcome of a text that Spark would surely not accept. */
ALWAYS_INLINE Outcome row_invalid(const Call *call) {
  return call->variant == INVALID_IS_NULL ? ROW_NULL : ROW_FAILED;
}

/* Takes up to `most` digits of a fraction of a second, and returns its whole microseconds. */
ALWAYS_INLINE int64_t read_fraction(Reader *reader, int64_t most) {
  int64_t micros = 0;
  for (int64_t worth = SECOND_MICROS / 10; most > 0 && reader_at_digit(reader); worth /= 10) {
    micros += worth * (*reader->next++ - '0');
    most--;
  }
  return micros;
}

/* The ways to write an offset, as bits. */
typedef enum {
  OFFSET_HOURS = 1,   /* +01 */
  OFFSET_COMPACT = 2, /* +0130 */
  OFFSET_COLON = 4,   /* +01:30 */
} OffsetForm;

/* Whether all that is left is an offset of under 18 hours, in one of the forms. */
ALWAYS_INLINE bool read_offset(Reader reader, unsigned forms, int64_t *offset) {
  const uint8_t *start = reader.next;
  int64_t sign = read_minus(&reader) ? -1 : 1;
  uint64_t hours;
  uint64_t minutes = 0;
  if (reader.next == start || !read_digits(&reader, 2, 2, &hours)) {
    return false;
  }
  OffsetForm form = OFFSET_HOURS;
  if (!reader_done(&reader)) {
    form = read_character(&reader, ':') ? OFFSET_COLON : OFFSET_COMPACT;
    if (!read_digits(&reader, 2, 2, &minutes)) {
      return false;
    }
  }
  *offset = sign * (int64_t)(hours * 3600 + minutes * 60);
  return (forms & form) != 0 && reader_done(&reader) && hours < 18 && minutes < 60;
}

#endif
