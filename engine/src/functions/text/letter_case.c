/* Upper, lower and title case.
 *
 * Beyond ASCII the mappings depend on the version of Unicode in the host's JVM or ICU, which no C
 * library shares. So the host sends them along, as literal arrays of 32-bit code points:
 *
 *   mapping  pairs of a character and what it becomes, ascending; several if it becomes several
 *   set      the ascending code points at which membership starts and stops
 *
 * The arguments are the string and the mapping. Those of `lower` go on with the sets of cased and
 * of case-ignorable characters, and those of `initcap` then with the mapping of first letters. */
#include "functions/row.h"

enum {
  MAPPING = 1,
  CASED,
  IGNORABLE,
  FIRST_MAPPING
};

enum {
  CAPITAL_SIGMA = 0x3A3,
  FINAL_SIGMA = 0x3C2,
  CODE_BYTES = sizeof(uint32_t),
  PAIR_BYTES = 2 * CODE_BYTES,
  CASE_BIT = 'a' - 'A'
};

typedef enum {
  CASE_UPPER,
  CASE_LOWER,
  CASE_TITLE
} Case;

/* The offset of the first entry that starts with `code` or a higher one. */
static size_t find_entry(Text table, size_t entry_bytes, uint32_t code) {
  size_t low = 0;
  for (size_t high = table.size / entry_bytes; low < high;) {
    size_t middle = (low + high) / 2;
    if (load32(table.data + middle * entry_bytes) < code) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low * entry_bytes;
}

static bool is_member(Text set, uint32_t code) {
  return find_entry(set, CODE_BYTES, code + 1) / CODE_BYTES % 2 == 1;
}

static void write_mapped(Writer *out, Text mapping, uint32_t code) {
  size_t first = find_entry(mapping, PAIR_BYTES, code);
  size_t entry = first;
  for (; entry + PAIR_BYTES <= mapping.size && load32(mapping.data + entry) == code;
       entry += PAIR_BYTES) {
    write_code_point(out, load32(mapping.data + entry + CODE_BYTES));
  }
  if (entry == first) {
    write_code_point(out, code);
  }
}

static bool cased_letter_follows(const Row *row, Text text, size_t offset) {
  while (offset < text.size) {
    uint32_t code = utf8_decode(text, &offset);
    if (!is_member(row_text(row, IGNORABLE), code)) {
      return is_member(row_text(row, CASED), code);
    }
  }
  return false;
}

static bool cased_letter_precedes(const Row *row, Text text, size_t offset) {
  while (offset > 0) {
    size_t start = --offset;
    if ((text.data[start] & 0xC0) != 0x80) {
      uint32_t code = utf8_decode(text, &start);
      if (!is_member(row_text(row, IGNORABLE), code)) {
        return is_member(row_text(row, CASED), code);
      }
    }
  }
  return false;
}

ALWAYS_INLINE uint8_t map_ascii(uint8_t byte, bool upper) {
  return byte ^ ((uint8_t)(byte - (upper ? 'a' : 'A')) < 26 ? CASE_BIT : 0);
}

/* Java's own mappings find a final sigma by its word breaks, so such a row fails. */
static Outcome map_unicode(Row *row, Case wanted, StringView *result) {
  Repair repair = (Repair)row->call->variant;
  Text text = utf8_repair(row->arena, row_text(row, 0), repair);
  for (size_t offset = 0; offset < text.size;) {
    size_t start = offset;
    bool first = wanted == CASE_TITLE && (start == 0 || text.data[start - 1] == ' ');
    uint32_t code = utf8_decode(text, &offset);
    bool by_context = code == CAPITAL_SIGMA && wanted != CASE_UPPER && !first;
    if (code < 0x80) {
      write_byte(&row->out, map_ascii((uint8_t)code, first || wanted == CASE_UPPER));
    } else if (by_context && repair == REPAIR_AS_JAVA) {
      return ROW_FAILED;
    } else if (by_context && cased_letter_precedes(row, text, start) &&
               !cased_letter_follows(row, text, offset)) {
      write_code_point(&row->out, FINAL_SIGMA);
    } else {
      write_mapped(&row->out, row_text(row, first ? FIRST_MAPPING : MAPPING), code);
    }
  }
  return row_written(row, result);
}

ALWAYS_INLINE Outcome map_case(Row *row, Case wanted, StringView *result) {
  Text text = row_text(row, 0);
  if (UNLIKELY(!text_is_ascii(text))) {
    return map_unicode(row, wanted, result);
  }
  uint8_t *mapped = writer_extend(&row->out, text.size);
  for (size_t i = 0; i < text.size; i++) {
    bool first = wanted == CASE_TITLE && (i == 0 || text.data[i - 1] == ' ');
    mapped[i] = map_ascii(text.data[i], first || wanted == CASE_UPPER);
  }
  return row_written(row, result);
}

ALWAYS_INLINE Outcome upper(Row *row, StringView *result) {
  return map_case(row, CASE_UPPER, result);
}

ALWAYS_INLINE Outcome lower(Row *row, StringView *result) {
  return map_case(row, CASE_LOWER, result);
}

ALWAYS_INLINE Outcome initcap(Row *row, StringView *result) {
  return map_case(row, CASE_TITLE, result);
}

KERNEL(upper, STRING, LIVE_ROWS)
KERNEL(lower, STRING, LIVE_ROWS)
KERNEL(initcap, STRING, LIVE_ROWS)

const Function letter_case_functions[] = {
    {"upper", 2, .variant = REPAIR_AS_SPARK, .signature = "ss:s", .kernel = upper_kernel},
    {"lower", 4, .variant = REPAIR_AS_SPARK, .signature = "ssss:s", .kernel = lower_kernel},
    {"initcap", 5, .variant = REPAIR_AS_SPARK, .signature = "sssss:s", .kernel = initcap_kernel},
    {"upper_as_java", 2, .variant = REPAIR_AS_JAVA, .signature = "ss:s", .kernel = upper_kernel},
    {"lower_as_java", 4, .variant = REPAIR_AS_JAVA, .signature = "ssss:s", .kernel = lower_kernel},
    {"initcap_as_java", 5, .variant = REPAIR_AS_JAVA, .signature = "sssss:s",
     .kernel = initcap_kernel},
    {0},
};
