#include "lines/line_source.h"

#include "base/byte_masks.h"

enum {
  WINDOW_BYTES = 512 << 10, /* stays in the cache while it is parsed */
  FEWEST_BYTES = 32 << 10,  /* that are worth a batch without reading on */
};

static const uint8_t BYTE_ORDER_MARK[] = {0xEF, 0xBB, 0xBF};

/* Cutting some bytes into records. */
typedef struct {
  SeracBytes bytes;
  bool is_last;      /* the file ends with them */
  size_t last_start; /* in them, of a record */
  StringView *records;
  uint32_t most;
  uint32_t count;
  size_t used; /* by the records so far, with their separators */
} Cut;

void line_source_init(LineSource *lines, Context *context, SeracBytes separator,
                      RecordFinder *finder) {
  *lines = (LineSource){
      .separator = separator, .finder = finder, .window.bytes.context = context, .is_over = true};
  source_init(&lines->source, context);
  lines->decoder = decoder_create(&lines->source);
}

/* What the window has from the position on. */
static size_t held_bytes(const LineSource *lines) {
  const SourceWindow *window = &lines->window;
  return window->bytes.size == 0 ? 0 : window->offset + window->bytes.size - lines->position;
}

static void view_plain(LineSource *lines, size_t wanted, Cut *cut) {
  Source *source = &lines->source;
  uint64_t left = source->size - lines->position;
  uint64_t size = held_bytes(lines);
  if (size < MIN(wanted, left)) {
    uint64_t in_split = lines->last_start - MIN(lines->position, lines->last_start);
    size = MIN(MAX(MIN(in_split, WINDOW_BYTES) + FEWEST_BYTES, wanted), left);
  }
  ByteRange range = {lines->position, size};
  cut->bytes.data = size == 0 ? NULL : source_view(source, &lines->window, range, source->size);
  cut->bytes.size = MIN(size, MAX(wanted, WINDOW_BYTES + FEWEST_BYTES));
  cut->is_last = cut->bytes.size == left;
}

static void view_decoded(LineSource *lines, size_t wanted, Cut *cut) {
  Buffer *bytes = &lines->window.bytes;
  size_t held = held_bytes(lines);
  cut->is_last = false;
  if (held < wanted) {
    if (held > 0) {
      memmove(bytes->data, bytes->data + bytes->size - held, held);
    }
    bytes->size = held;
    lines->window.offset = lines->position;
    cut->is_last = !decoder_fill(lines->decoder, bytes, MAX(wanted, WINDOW_BYTES));
    held = bytes->size;
  }
  cut->bytes = (SeracBytes){bytes->data + bytes->size - held, held};
}

/* Sets the bytes from the position on: at least `wanted`, unless they are the last. */
static void view(LineSource *lines, size_t wanted, Cut *cut) {
  (lines->is_compressed ? view_decoded : view_plain)(lines, wanted, cut);
}

ALWAYS_INLINE bool cut_is_full(const Cut *cut) {
  return cut->count == cut->most || cut->used > cut->last_start;
}

ALWAYS_INLINE void cut_add(Cut *cut, size_t end, size_t separator_size) {
  cut->records[cut->count++] =
      string_view(cut->bytes.data + cut->used, (uint32_t)(end - cut->used));
  cut->used = end + separator_size;
}

/* A CR that ends the bytes may be half of a pair, so its line waits for more. */
ALWAYS_INLINE void cut_at_line_breaks(Cut *shared, ByteMasks masks) {
  Cut cut = *shared;
  const uint8_t *bytes = cut.bytes.data;
  size_t size = cut.bytes.size - (!cut.is_last && bytes[cut.bytes.size - 1] == '\r');
  uint64_t carried = 0;
  for (size_t block = 0; block < size && !cut_is_full(&cut); block += MASK_BYTES) {
    uint64_t returns = masks.equal(bytes + block, '\r');
    uint64_t feeds = masks.equal(bytes + block, '\n');
    uint64_t ends = (returns | (feeds & ~(returns << 1 | carried))) & mask_of_first(size - block);
    carried = returns >> 63;
    for (; ends != 0 && !cut_is_full(&cut); ends &= ends - 1) {
      size_t end = block + (size_t)__builtin_ctzll(ends);
      cut_add(&cut, end, 1 + (end + 1 < size && bytes[end] == '\r' && bytes[end + 1] == '\n'));
    }
  }
  *shared = cut;
}

SIMD_TARGET static void cut_lines_simd(Cut *cut) {
  cut_at_line_breaks(cut, SIMD_MASKS);
}

static void cut_lines_portable(Cut *cut) {
  cut_at_line_breaks(cut, PORTABLE_MASKS);
}

static void cut_at_separators(Cut *cut, SeracBytes separator) {
  while (!cut_is_full(cut)) {
    const uint8_t *end = memmem(cut->bytes.data + cut->used, cut->bytes.size - cut->used,
                                separator.data, separator.size);
    if (end == NULL) {
      return;
    }
    cut_add(cut, (size_t)(end - cut->bytes.data), separator.size);
  }
}

static void cut_by_finder(Cut *cut, RecordFinder *finder) {
  while (!cut_is_full(cut) && cut->used < cut->bytes.size) {
    SeracBytes rest = {cut->bytes.data + cut->used, cut->bytes.size - cut->used};
    size_t size = finder->find(finder, rest, cut->is_last);
    if (size == 0) {
      return;
    }
    cut_add(cut, cut->used + size, 0);
  }
}

static void cut_records(const LineSource *lines, Cut *cut) {
  if (lines->finder != NULL) {
    cut_by_finder(cut, lines->finder);
  } else if (lines->separator.size > 0) {
    cut_at_separators(cut, lines->separator);
  } else {
    (cpu_use_simd() ? cut_lines_simd : cut_lines_portable)(cut);
  }
  if (cut->is_last && !cut_is_full(cut) && cut->used < cut->bytes.size) {
    cut_add(cut, cut->bytes.size, 0);
  }
}

uint32_t line_source_next(LineSource *lines, StringView *records, uint32_t most) {
  Cut cut = {.records = records, .most = most};
  for (size_t wanted = FEWEST_BYTES; !lines->is_over && cut.count == 0;) {
    view(lines, wanted, &cut);
    cut.last_start = MIN(lines->last_start - lines->position, WINDOW_BYTES + FEWEST_BYTES);
    if (cut.bytes.size > 0) {
      cut_records(lines, &cut);
    }
    lines->position += cut.used;
    lines->is_over =
        lines->position > lines->last_start || (cut.is_last && cut.used == cut.bytes.size);
    if (cut.count == 0 && cut.bytes.size >= RECORD_MOST_BYTES) {
      source_raise(&lines->source, "it has a record of over %d MiB", RECORD_MOST_BYTES >> 20);
    }
    wanted = MIN(2 * cut.bytes.size, RECORD_MOST_BYTES);
  }
  return cut.count;
}

static void skip_byte_order_mark(LineSource *lines) {
  Cut cut = {0};
  view(lines, sizeof BYTE_ORDER_MARK, &cut);
  if (cut.bytes.size >= sizeof BYTE_ORDER_MARK &&
      memcmp(cut.bytes.data, BYTE_ORDER_MARK, sizeof BYTE_ORDER_MARK) == 0) {
    lines->position = sizeof BYTE_ORDER_MARK;
    lines->last_start = MAX(lines->last_start, lines->position);
  }
}

static void fetch_ahead(Source *source, ByteRange range) {
  source_plan(source, &range, 1);
  source_expect(source);
  source_begin(source);
}

/* A split that ends inside a separator also has the line after it, since the next split cannot
 * know the part that it sees for a separator. */
void line_source_open(LineSource *lines, const Split *split, Compression compression) {
  Source *source = &lines->source;
  lines->is_over = true;
  source_open(source, split->location, split->local_path);
  lines->is_compressed = compression != COMPRESSION_NONE;
  bool is_whole = lines->is_compressed || lines->finder != NULL;
  if (split->range.offset > (is_whole ? 0 : source->size)) {
    source_raise(source, "it cannot be read from the middle");
  }
  uint64_t start = split->range.offset;
  uint64_t size = is_whole ? source->size : MIN(split->range.size, source->size - start);
  lines->window.bytes.size = 0;
  lines->position = start;
  lines->last_start = is_whole ? UINT64_MAX : start + size + MAX(lines->separator.size, 1) - 1;
  fetch_ahead(source, (ByteRange){start, MIN(size + FEWEST_BYTES, source->size - start)});
  if (lines->is_compressed) {
    decoder_start(lines->decoder, compression);
  }
  lines->is_over = false;
  if (start == 0) {
    skip_byte_order_mark(lines);
  } else {
    line_source_next(lines, &(StringView){0}, 1);
  }
}

void line_source_release(LineSource *lines) {
  lines->is_over = true;
  buffer_release(&lines->window.bytes);
  decoder_release(lines->decoder);
  source_close(&lines->source);
}
