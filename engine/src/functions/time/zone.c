#include "functions/time/zone.h"

/* No zone is further from UTC. */
static const int64_t GREATEST_OFFSET = INT64_C(18) * 3600;

typedef struct __attribute__((packed)) {
  int64_t instant;
  int32_t offset; /* from then on */
} Transition;

/* A transition that happens every year. */
typedef struct {
  int32_t month;
  int32_t day;     /* of the month; -1 is its last */
  int32_t weekday; /* 1 for Monday, to move forward to, or back if `day` is negative; or zero */
  int32_t seconds; /* from that day's midnight in UTC */
  int32_t offset_before;
  int32_t offset_after;
} YearlyRule;

struct ZoneRules {
  uint32_t transition_count;
  uint32_t rule_count;
  int32_t first_offset;
  Transition transitions[]; /* and then the rules */
};

Zone zone_of_rules(const Call *call, SeracBytes bytes) {
  const ZoneRules *rules = (const ZoneRules *)bytes.data;
  call_require(call, bytes.size >= sizeof(ZoneRules) &&
                         bytes.size == sizeof(ZoneRules) +
                                           rules->transition_count * sizeof(Transition) +
                                           rules->rule_count * sizeof(YearlyRule));
  return (Zone){.rules = rules};
}

Zone zone_from_argument(const Call *call, uint32_t index) {
  const Expr *argument = call->expr.arguments[index];
  call_require(call, argument->kind == EXPR_LITERAL && argument->type.kind == TYPE_BINARY);
  return zone_of_rules(call, text_of(argument->literal.values));
}

void prepare_zones(Call *call) {
  Zone *zones = CONTEXT_NEW(call->context, Zone, call->expr.argument_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < call->expr.argument_count; i++) {
    if (argument_type(call, i).kind == TYPE_BINARY) {
      zones[count++] = zone_from_argument(call, i);
    }
  }
  call_require(call, count > 0);
  call->state = zones;
}

static int64_t rule_instant(const YearlyRule *rule, int64_t year) {
  int64_t month = year * 12 + rule->month - 1;
  int64_t days =
      rule->day < 0 ? month_start(month + 1) + rule->day : month_start(month) + rule->day - 1;
  if (rule->weekday != 0) {
    int64_t ahead = rule->weekday - 1 - days_since_monday(days);
    days += rule->day < 0 ? -floor_modulo(-ahead, 7) : floor_modulo(ahead, 7);
  }
  return days * DAY_SECONDS + rule->seconds;
}

/* Java applies the rules of the year that the last transition's offset puts an instant in. */
static ZoneSpan span_by_rules(const ZoneRules *rules, ZoneSpan last, int64_t instant) {
  const YearlyRule *yearly = (const YearlyRule *)((const uint8_t *)(rules + 1) +
                                                  rules->transition_count * sizeof(Transition));
  int64_t year = civil_from_days(floor_divide(instant + last.offset, DAY_SECONDS)).year;
  ZoneSpan span = {month_start(year * 12) * DAY_SECONDS - last.offset,
                   month_start(year * 12 + 12) * DAY_SECONDS - last.offset, 0};
  for (uint32_t i = 0; i < rules->rule_count; i++) {
    int64_t transition = rule_instant(&yearly[i], year);
    if (instant < transition) {
      span.end = MIN(span.end, transition);
      span.offset = yearly[i].offset_before;
      break;
    }
    span.start = MAX(span.start, transition);
    span.offset = yearly[i].offset_after;
  }
  span.start = MAX(span.start, last.start);
  return span;
}

void zone_look_up(Zone *zone, int64_t instant) {
  const ZoneRules *rules = zone->rules;
  uint32_t passed = 0;
  for (uint32_t unknown = rules->transition_count; unknown > 0; unknown /= 2) {
    bool reached = rules->transitions[passed + unknown / 2].instant <= instant;
    passed += reached ? (unknown + 1) / 2 : 0;
  }
  ZoneSpan span = {INT64_MIN, INT64_MAX, rules->first_offset};
  if (passed > 0) {
    span.start = rules->transitions[passed - 1].instant;
    span.offset = rules->transitions[passed - 1].offset;
  }
  if (passed < rules->transition_count) {
    span.end = rules->transitions[passed].instant;
  } else if (rules->rule_count > 0) {
    span = span_by_rules(rules, span, instant);
  }
  zone->latest = span;
}

/* Walks the spans that could show a local time. If it lies in a gap, `latest` is left on the span
 * after the gap, and the result is later than that span's start. */
static int64_t resolve(Zone *zone, int64_t local, bool *in_gap) {
  int64_t instant = local - zone_offset(zone, local - GREATEST_OFFSET);
  *in_gap = false;
  while (instant >= zone->latest.end) {
    int64_t transition = zone->latest.end;
    int64_t after = local - zone_offset(zone, transition);
    if (after < transition) {
      *in_gap = true;
      break;
    }
    instant = after;
  }
  return instant;
}

int64_t zone_instant(Zone *zone, int64_t local) {
  bool in_gap;
  return resolve(zone, local, &in_gap);
}

int64_t zone_instant_preferring(Zone *zone, int64_t local, int64_t offset) {
  return zone_offset(zone, local - offset) == offset ? local - offset : zone_instant(zone, local);
}

int64_t zone_day_start(Zone *zone, int64_t days) {
  bool in_gap;
  int64_t instant = resolve(zone, days * DAY_SECONDS, &in_gap);
  return in_gap ? zone->latest.start : instant;
}
