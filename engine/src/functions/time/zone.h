/* Time zones by the rules of the JVM that planned the query, which sends them as a binary literal.
 *
 * All times here are whole seconds: *instants* since 1970 UTC, and *local* times since 1970 on the
 * zone's clocks. The literal is a list of little-endian 32-bit integers:
 *   the number of transitions, the number of yearly rules, and the offset before any transition;
 *   for each transition, its instant (two integers) and the offset after it;
 *   for each rule, the fields of a YearlyRule (see zone.c). Rules follow the last transition. */
#ifndef SERAC_FUNCTIONS_TIME_ZONE_H
#define SERAC_FUNCTIONS_TIME_ZONE_H

#include "functions/row.h"
#include "functions/time/calendar.h"

/* Instants from `start` up to `end`, all with one offset. */
typedef struct {
  int64_t start;
  int64_t end;
  int64_t offset;
} ZoneSpan;

typedef struct ZoneRules ZoneRules;

/* A zone, which belongs to one call. */
typedef struct {
  ZoneSpan latest; /* the span last looked up: all of time, if the offset is fixed */
  const ZoneRules *rules;
} Zone;

/* Reads a zone for a call. The bytes are aligned, and last as long as it. */
Zone zone_of_rules(const Call *call, SeracBytes bytes);

/* Reads the zone in one of a call's arguments. */
Zone zone_from_argument(const Call *call, uint32_t index);

/* The `prepare` of a function for which each binary argument is a zone. */
void prepare_zones(Call *call);

/* The zones of such a call, in the order of its arguments. */
ALWAYS_INLINE Zone *call_zones(const Call *call) {
  return (Zone *)call->state;
}

/* Sets `latest` to the span of an instant. */
void zone_look_up(Zone *zone, int64_t instant);

/* How far the zone's clocks are ahead of UTC at an instant. */
ALWAYS_INLINE int64_t zone_offset(Zone *zone, int64_t instant) {
  if (UNLIKELY(instant < zone->latest.start || instant >= zone->latest.end)) {
    zone_look_up(zone, instant);
  }
  return zone->latest.offset;
}

/* The local time at an instant. */
ALWAYS_INLINE int64_t zone_local(Zone *zone, int64_t instant) {
  return instant + zone_offset(zone, instant);
}

/* The first instant with a local time. One that the clocks skipped is moved on by the gap. */
int64_t zone_instant(Zone *zone, int64_t local);

/* The same, but of two instants with that local time, the one with the given offset if any. */
int64_t zone_instant_preferring(Zone *zone, int64_t local, int64_t offset);

/* The first instant of a day. */
int64_t zone_day_start(Zone *zone, int64_t days);

/* The whole seconds of a timestamp. */
ALWAYS_INLINE int64_t seconds_of(int64_t micros) {
  return floor_divide(micros, SECOND_MICROS);
}

/* The microseconds after them. */
ALWAYS_INLINE int64_t fraction_of(int64_t micros) {
  return floor_modulo(micros, SECOND_MICROS);
}

/* Puts the two together again, in a type that cannot overflow. */
ALWAYS_INLINE Int128 micros_of(int64_t seconds, int64_t fraction) {
  return (Int128)seconds * SECOND_MICROS + fraction;
}

#endif
