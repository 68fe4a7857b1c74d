/* How alike strings are, in spelling and in sound. */
#include "functions/row.h"

/* A character's bytes as one number. */
static uint32_t next_character(Text text, size_t *offset) {
  Text character = utf8_character(text, *offset);
  *offset += character.size;
  return load32(character.data) & UINT32_MAX >> (32 - 8 * character.size);
}

/* One column of the table of distances. */
typedef struct {
  uint32_t character;
  uint32_t distance; /* between the rows so far and the columns up to this one */
} Column;

/* Only cells within `threshold` of the diagonal can lead to a distance that is no larger. */
static int64_t distance_within(Row *row, Text across, Text down, int64_t threshold) {
  int64_t width = utf8_length(across);
  int64_t height = utf8_length(down);
  if (MAX(width - height, height - width) > threshold) {
    return -1;
  }
  Column *columns = (Column *)writer_extend(&row->scratch, sizeof(Column) * (size_t)(width + 1));
  size_t offset = 0;
  for (int64_t x = 0; x <= width; x++) {
    columns[x] = (Column){x == 0 ? 0 : next_character(across, &offset), (uint32_t)x};
  }
  offset = 0;
  for (int64_t y = 1; y <= height; y++) {
    context_check_cancelled(row->call->context);
    uint32_t character = next_character(down, &offset);
    int64_t first = MAX(y - threshold, 1);
    uint32_t diagonal = columns[first - 1].distance;
    columns[first - 1].distance = (uint32_t)y;
    for (int64_t x = first; x <= MIN(y + threshold, width); x++) {
      uint32_t above = columns[x].distance;
      columns[x].distance = MIN(MIN(above, columns[x - 1].distance) + 1,
                                diagonal + (columns[x].character != character));
      diagonal = above;
    }
  }
  return columns[width].distance <= threshold ? (int64_t)columns[width].distance : -1;
}

static Outcome levenshtein(Row *row, int32_t *result) {
  *result = (int32_t)distance_within(row, row_text(row, 0), row_text(row, 1), row_int(row, 2));
  return ROW_VALUE;
}

enum {
  LETTERS = 26,
  SOUNDEX_SIZE = 4,
  SEPARATES = '0', /* vowels, and whatever is no letter */
  IGNORED = '-'    /* H and W */
};

/* A letter's place in the alphabet, or a larger number. */
static uint8_t letter_index(uint8_t byte) {
  return (uint8_t)((byte | 0x20) - 'a');
}

static uint8_t sound_of(uint8_t byte) {
  static const uint8_t sounds[] = "0123012-02245501262301-202";
  return letter_index(byte) < LETTERS ? sounds[letter_index(byte)] : SEPARATES;
}

static Outcome soundex(Row *row, StringView *result) {
  Text text = row_text(row, 0);
  if (text.size == 0 || letter_index(text.data[0]) >= LETTERS) {
    return row_viewed(text, result);
  }
  uint8_t *code = memset(writer_extend(&row->out, SOUNDEX_SIZE), '0', SOUNDEX_SIZE);
  code[0] = 'A' + letter_index(text.data[0]);
  uint8_t previous = sound_of(text.data[0]);
  for (size_t i = 1, size = 1; i < text.size && size < SOUNDEX_SIZE; i++) {
    uint8_t sound = sound_of(text.data[i]);
    if (sound != IGNORED) {
      if (sound != SEPARATES && sound != previous) {
        code[size++] = sound;
      }
      previous = sound;
    }
  }
  return row_written(row, result);
}

KERNEL(levenshtein, INT32, LIVE_ROWS)
KERNEL(soundex, STRING, LIVE_ROWS)

const Function similarity_functions[] = {
    {"levenshtein", 3, .signature = "ssi:i", .kernel = levenshtein_kernel},
    {"soundex", 1, .signature = "s:s", .kernel = soundex_kernel},
    {0},
};
