/* Patterns of dates and times, which TimePattern.scala has checked and split into fields.
 *
 * A pattern is a binary literal with two bytes for each field: the letter of Java's patterns and
 * how often it is repeated, or one of the codes below. */
#ifndef SERAC_FUNCTIONS_TIME_PATTERN_H
#define SERAC_FUNCTIONS_TIME_PATTERN_H

#include "functions/time/zone.h"

enum {
  FIELD_BYTE = '\'',  /* `width` is a byte of literal text */
  FIELD_MICROS = '.', /* the fraction of a second as a cast prints it */
  FIELD_OPEN = '[',   /* in parsing, starts a section of `width` fields that may be absent */
};

typedef struct {
  uint8_t letter;
  uint8_t width;
} Field;

/* A pattern in a zone. */
typedef struct {
  const Field *fields;
  uint32_t count;
  Zone zone;
  size_t text_bytes; /* the most that it prints; set only for printing */
} Pattern;

/* In English. The first three letters are the short name. */
extern const char *const MONTH_NAMES[12];

/* Reads a pattern from a call's second argument, and its zone from the third. */
Pattern *pattern_from_arguments(const Call *call);

#endif
