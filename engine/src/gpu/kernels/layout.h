/* What the host and the kernels both read. It is C and CUDA at once. */
#ifndef SERAC_GPU_KERNELS_LAYOUT_H
#define SERAC_GPU_KERNELS_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A place in the device's memory. The 16 bytes after any allocation can be read. */
typedef uint64_t Address;

/* Any value: an integer, an unscaled decimal, a double's bits, or the address of a string, which
 * lies as in a plain Parquet page: four bytes of length, then the rest. */
typedef int64_t Cell;

/* What a cell means. */
typedef enum {
  CELL_INTEGER,
  CELL_REAL,
  CELL_STRING
} CellKind;

enum {
  LANES = 32,
  MAX_INSTRUCTIONS = 128,
  MAX_COLUMNS = 64, /* of the scan and of all tables */
  MAX_KEYS = 8,
  MAX_AGGREGATES = 32,
  MAX_JOINS = 4,
  MAX_TALLIES = 16,
  MAX_GROUPS = 1 << 16,   /* in one row group */
  MAX_PROBE_STEPS = 4096, /* build rows that one scanned row may visit */
  STRIPED_GROUPS = 16,    /* so many have a copy of their totals for each stripe of threads */
  STRIPES = 256
};

/* Why the device's work on a row group counts for nothing. Kernels raise no errors: the CPU reads
 * the row group again, and raises what there is to raise. */
typedef enum {
  TROUBLE_PAGE,
  TROUBLE_VALUE,
  TROUBLE_GROUPS,
  TROUBLE_MATCHES,
  TROUBLE_COUNT
} Trouble;

/* All that is known of a row group but its groups. It starts as zeros. */
typedef struct {
  uint64_t troubles; /* a bit for each */
  uint64_t group_count;
  uint64_t string_bytes;
  uint64_t grouped_rows;
  uint64_t tallies[MAX_TALLIES];
  uint64_t magnitudes[MAX_AGGREGATES]; /* no addend of a sum is larger by more than one */
} Status;

/* Pages to decompress, as nvCOMP takes them: arrays with an entry for each. */
typedef struct {
  Address status;
  Address inputs;
  Address input_sizes;
  Address outputs;
  Address output_sizes;
  Address actual_sizes; /* nvCOMP alone sets these, and the 32-bit outcomes */
  Address outcomes;
  uint64_t count;
} Inflation;

/* How a page holds its values. The first six are plain. */
typedef enum {
  VALUES_INT32,
  VALUES_UINT32,
  VALUES_64_BITS,
  VALUES_FLOAT,
  VALUES_BIG_ENDIAN, /* decimals of `width` bytes */
  VALUES_STRINGS,
  VALUES_BITS,
  VALUES_BIT_RUNS,
  VALUES_INDICES
} ValueLayout;

/* A data page, decompressed, and where its rows go. */
typedef struct {
  Address data;
  Address levels; /* if zero, any levels start the data, after their length */
  Address dictionary;
  Address cells;  /* of its first row, as are the next two */
  Address nulls;  /* a byte for each row; unused if `definition` is zero, as is the next */
  Address places; /* scratch, 32 bits for each row */
  uint32_t size;
  uint32_t levels_size;
  uint32_t entry_count;
  uint32_t row_count;
  uint32_t definition;
  uint32_t layout;
  uint32_t width;
} Page;

/* The pages of a row group. */
typedef struct {
  Address status;
  Address pages;
} Decoding;

/* A column of the scan or of a table. */
typedef struct {
  Address cells; /* zero if every row is the constant */
  Address nulls; /* a byte for each row, or zero */
  Cell constant;
  uint64_t constant_is_null;
} Column;

/* A join's build rows, chained by the hashes of their keys. A link is a row plus one, or zero. */
typedef struct {
  Address heads; /* 64 bits for each slot */
  Address links; /* 32 bits for each row */
  uint32_t slot_mask;
  uint32_t row_count;
  uint32_t key_count;
  uint32_t string_keys; /* a bit for each */
  Column keys[MAX_KEYS];
} Table;

/* Instruction n sets value n, mostly from the earlier values `first` and `second`. */
typedef enum {
  OP_SCANNED, /* column `number` */
  OP_BUILT,   /* column `number` at the row that `first` is */
  OP_NULL,
  OP_LITERAL,        /* `number` */
  OP_STRING_LITERAL, /* at `number` in the pool */
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_REMAINDER, /* by zero: a fault if `option` is set, else null */
  OP_WITHIN,    /* a fault unless `first` lies from -`number` - `option` to `number` */
  OP_ROUND,     /* divides by `number`, and rounds half up */
  OP_TO_REAL,   /* divides by `number` too */
  OP_REAL_ADD,
  OP_REAL_SUBTRACT,
  OP_REAL_MULTIPLY,
  OP_REAL_DIVIDE, /* by zero: as for the remainder */
  OP_NORMALIZE,
  OP_COMPARE,   /* `option` is a CellKind, and `number` the Order bits that give true */
  OP_IN,        /* `option` is a CellKind; `count` cells or strings lie at `number` in the pool */
  OP_SEARCH,    /* `option` is a Search */
  OP_DATE_PART, /* `option` is a DatePart */
  OP_NOT,
  OP_IS_NULL,
  OP_CONNECT, /* `option` is the value that decides: false for AND, true for OR */
  OP_CHOOSE,  /* `second` if `first` is true, else the value `number` */
  OP_CHECK,   /* gives up if `first` is a fault */
  OP_FILTER,  /* the same, and drops the row unless it is true */
  OP_TALLY,   /* counts the rows that reach it, in tally `number` */
  OP_PROBE    /* a row of table `number`, or null. With `option`, what follows runs for each */
} Opcode;

/* How two values compare. */
typedef enum {
  ORDER_LESS = 1,
  ORDER_EQUAL = 2,
  ORDER_GREATER = 4
} ValueOrder;

/* Where one string must lie in another. */
typedef enum {
  SEARCH_START,
  SEARCH_END,
  SEARCH_ANYWHERE
} Search;

/* A field of a date. */
typedef enum {
  DATE_YEAR,
  DATE_MONTH,
  DATE_DAY
} DatePart;

/* One step. Two that are equal byte for byte have the same value. */
typedef struct {
  uint8_t opcode;
  uint8_t first;
  uint8_t second;
  uint8_t option;
  uint32_t count;
  int64_t number;
} Instruction;

/* What a group keeps of an aggregate function, in two words that start as zeros. */
typedef enum {
  TOTAL_COUNT,
  TOTAL_SUM,      /* of the addends' low 32 bits, and of the rest */
  TOTAL_REAL_SUM, /* nothing: the host adds, since the order matters */
  TOTAL_MIN,      /* the best value's rank, or its string, and whether there is one */
  TOTAL_MAX
} TotalKind;

/* A key or an aggregate function. */
typedef struct {
  uint8_t value;
  uint8_t kind;  /* a CellKind */
  uint8_t total; /* an aggregate function's TotalKind */
} Output;

/* What is done with each row. */
typedef struct {
  uint32_t instruction_count;
  uint32_t key_count;
  uint32_t aggregate_count;
  Instruction instructions[MAX_INSTRUCTIONS];
  uint8_t probe_keys[MAX_JOINS][MAX_KEYS];
  Output keys[MAX_KEYS];
  Output aggregates[MAX_AGGREGATES];
} Program;

/* A program with all that it reads and writes for one row group.
 *
 * A group's record is a word with a bit for each null key, the keys, and the aggregate functions'
 * words. */
typedef struct {
  Program program;
  Column columns[MAX_COLUMNS];
  Table tables[MAX_JOINS];
  Address pool;
  Address status;
  Address deleted; /* a bit for each row, after `deleted_shift` others; or zero */
  Address slots;   /* twice as many words as there is room for groups */
  Address records;
  Address stripes; /* by group, then by word, then by stripe */
  Address strings; /* where those of the records are gathered */
  /* For sums of doubles: each row's group plus one, or zero, in 32 bits; and each row's addend. */
  Address row_groups;
  Address addends[MAX_AGGREGATES];
  uint32_t row_count;
  uint32_t deleted_shift;
  uint32_t group_room; /* a power of two */
  uint32_t string_room;
} Job;

/* The words in a group's record. */
#define RECORD_WORDS(program) (1 + (program)->key_count + 2 * (program)->aggregate_count)

#endif
