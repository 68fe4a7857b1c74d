/* The Serac engine's public interface.
 *
 * A host parses a plan once (serac_plan_parse), and runs it any number of times, on any threads,
 * as tasks. A task belongs to one thread at a time, except for serac_task_cancel, and computes
 * only inside the calls made on it:
 *
 *   open, then next_batch* | next_rows* | next_block* | write_blocks, then close.
 *
 * A call that fails returns false or NULL and fills the caller's error. A task that has failed
 * can only report its metrics and be closed. Closing frees everything, whatever went before.
 *
 * Ownership, the one rule: whatever a call returns (a batch, a block, a chunk, an error's
 * operands) is borrowed, and lasts until the next call on the object that returned it. Whoever
 * needs it longer copies it. The rule holds between operators inside the engine too. */
#ifndef SERAC_H
#define SERAC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_NULLABLE 2

/* A type, as the Arrow C Data Interface lays it out. */
struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

/* An array, as the Arrow C Data Interface lays it out. */
struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};
#endif

/* Borrowed bytes. */
typedef struct {
  const uint8_t *data;
  size_t size;
} SeracBytes;

/* Why a call failed. */
typedef enum {
  SERAC_ERROR_PLAN,      /* the plan is malformed, or asks for what the engine lacks */
  SERAC_ERROR_MEMORY,    /* the budget or the machine has no more */
  SERAC_ERROR_FILE,      /* a file is damaged, or cannot be read or written */
  SERAC_ERROR_BLOCK,     /* a shuffle or broadcast block is damaged */
  SERAC_ERROR_VALUE,     /* SQL says that an expression fails on these operands */
  SERAC_ERROR_HOST,      /* a callback failed, and the host knows why */
  SERAC_ERROR_CANCELLED, /* serac_task_cancel was called */
  SERAC_ERROR_ARGUMENT,  /* Java's own reader or writer refuses this too, in the operand's words */
  SERAC_ERROR_UUID,      /* the operand is to be stored as a UUID, and is none */
} SeracErrorKind;

enum {
  SERAC_MESSAGE_BYTES = 1024,
  SERAC_REAL_TEXT_BYTES = 32,
  SERAC_MAX_OPERANDS = 8
};

/* A failure. The host expression is set for SERAC_ERROR_VALUE alone: see plan.proto. */
typedef struct {
  SeracErrorKind kind;
  char message[SERAC_MESSAGE_BYTES];
  uint32_t host_expression;
  uint32_t operand_count;
  SeracBytes operands[SERAC_MAX_OPERANDS]; /* `data` is NULL for a null */
} SeracError;

/* What the engine needs from its host. Callbacks run on the thread that called the engine. */
typedef struct {
  void *state; /* each callback's first argument */
  /* Adds up to `bytes` to the budget. Returns how many were granted, or -1 on failure. */
  int64_t (*reserve)(void *state, int64_t bytes);
  /* Gives back bytes that were granted. */
  void (*release)(void *state, int64_t bytes);
  /* The last resort for what cannot spill: asks for `bytes` outside the budget, and returns whether
   * it has them all. Negative bytes give them back. NULL in a host that has none. */
  bool (*borrow)(void *state, int64_t bytes);
  /* Moves to an input's next chunk and sets its size, or -1 at the end. */
  bool (*next_chunk)(void *state, uint32_t input, int64_t *size);
  /* Copies the chunk that next_chunk or evaluate has just announced. */
  bool (*copy_chunk)(void *state, uint8_t *destination);
  /* Opens a table's file, and sets its size. */
  bool (*file_size)(void *state, const char *location, uint64_t *size);
  /* Reads exactly `size` bytes of a table's file. */
  bool (*file_read)(void *state, const char *location, uint64_t offset, size_t size,
                    uint8_t *destination);
  /* Evaluates the host's own expression on the rows that a HostRequest of host_request.h points
   * to. Sets the size of the reply, for copy_chunk to fetch. */
  bool (*evaluate)(void *state, uint32_t host_expression, SeracBytes rows, int64_t *size);
  /* Replaces each x by one of the host's functions of it and of its y: see JavaMaths.java. */
  bool (*maths)(void *state, uint32_t function, double *xs, const double *ys, uint32_t count);
  /* Prints as the host's Double.toString or Float.toString, into SERAC_REAL_TEXT_BYTES zeros. */
  bool (*print_real)(void *state, double value, bool is_float, char *text);
  /* Appends to a temporary file, which the first call with its number creates. */
  bool (*spill_write)(void *state, uint32_t file, SeracBytes bytes);
  /* Reads exactly `size` bytes of a temporary file. */
  bool (*spill_read)(void *state, uint32_t file, uint64_t offset, size_t size,
                     uint8_t *destination);
  /* Removes a temporary file. The host removes those that are left when the task is closed. */
  bool (*spill_remove)(void *state, uint32_t file);
  /* Creates a new file of a table, which an OutputStart message of write.proto describes. */
  bool (*output_open)(void *state, uint32_t file, SeracBytes message);
  /* Appends to it. */
  bool (*output_write)(void *state, uint32_t file, SeracBytes bytes);
  /* Completes it, with an OutputEnd message. If the task fails, the host removes every such file.
   */
  bool (*output_close)(void *state, uint32_t file, SeracBytes message);
  /* The next four are NULL in a host that reads only on demand. */
  /* Sets the longest range of an open file that is better fetched in one request than in several.
   */
  bool (*file_request_size)(void *state, const char *location, uint64_t *size);
  /* Starts to fetch a range that file_read will soon ask for, unless it has already. Sets whether
   * the host holds the range; it may lack the room. A fetch that fails is not an error. */
  bool (*file_fetch)(void *state, const char *location, uint64_t offset, size_t size, bool *held);
  /* Drops a range that file_fetch was given. */
  bool (*file_drop)(void *state, const char *location, uint64_t offset, size_t size);
  /* Drops all that is held for a file. One that is open when the task ends is not closed. */
  bool (*file_close)(void *state, const char *location);

  /* Says that the cache of files lacks room for `bytes`. The host may call serac_limit_cache. NULL
   * in a host that never would. */
  bool (*grow_cache)(void *state, int64_t bytes);
} SeracHost;

/* What one operator has done so far. A host that cannot read this struct takes it as an array of
 * int64_t, and finds each by serac_metric_name. */
typedef struct {
  int64_t rows;          /* returned */
  int64_t bytes;         /* returned, as flat values; for a scan, read from files */
  int64_t nanoseconds;   /* its own, without its children's */
  int64_t pruned_rows;   /* a scan's rows that were ruled out without being decoded */
  int64_t spilled_bytes; /* written to temporary files */
  int64_t splits;        /* that a scan was given */
  int64_t pruned_row_groups;
  int64_t deleted_rows;  /* that a scan's delete files applied to */
  int64_t filtered_rows; /* that a scan decoded, and a runtime filter dropped */
  int64_t peak_bytes;    /* the most of `held_bytes` between two batches */
  int64_t gpu_rows;      /* of the row groups that a scan gave to a GPU */
  int64_t cached_bytes;  /* that a scan took from the cache of files, decompressed */
  int64_t held_bytes;    /* of memory, its own and that of operators beneath it without a slot */
} SeracMetrics;

/* Rows of one partition, encoded. The first four bytes are the whole size, little-endian, so
 * blocks can be laid end to end. */
typedef struct {
  SeracBytes bytes; /* empty at the end */
  uint32_t partition;
} SeracBlock;

typedef struct SeracPlan SeracPlan;
typedef struct SeracShared SeracShared;
typedef struct SeracTask SeracTask;

/* Parses a Plan message. The result is read-only, and must outlive its tasks. */
SeracPlan *serac_plan_parse(SeracBytes message, SeracError *error);

/* Builds a plan's operators and runs none, so that a host learns what the engine lacks while it can
 * still fall back. The plan uses no shared objects. */
bool serac_plan_check(const SeracPlan *plan, SeracError *error);

/* Frees a plan. Accepts NULL. */
void serac_plan_free(SeracPlan *plan);

/* Starts a task. The host and the shared objects must outlive it. A join table or key filter that
 * there was no memory for is NULL: the task then builds its own table, or reads unfiltered. */
SeracTask *serac_task_open(const SeracPlan *plan, const SeracHost *host,
                           const SeracShared *const *shared, uint32_t shared_count,
                           SeracError *error);

/* Sets the next batch as an Arrow struct array, or NULL at the end. */
bool serac_task_next_batch(SeracTask *task, const struct ArrowArray **batch, SeracError *error);

/* Sets the next batch as Spark's unsafe rows, each after its 64-bit size. Empty at the end. */
bool serac_task_next_rows(SeracTask *task, SeracBytes *rows, SeracError *error);

/* Sets the next block of a plan that has a partitioning. */
bool serac_task_next_block(SeracTask *task, SeracBlock *block, SeracError *error);

/* Writes all blocks to one file in partition order, and each partition's size to `sizes`. */
bool serac_task_write_blocks(SeracTask *task, const char *path, int64_t *sizes, SeracError *error);

/* Returns a checksum of the rows in the task's blocks and of their partitions, which ignores their
 * order. It is zero unless the partitioning asks for it. */
uint64_t serac_task_checksum(const SeracTask *task);

/* Tries to release `bytes` of the budget, by spilling now or at the next batch. What the task last
 * returned stays valid. Any of its callbacks but reserve and release may make this call. */
bool serac_task_give_back(SeracTask *task, int64_t bytes, SeracError *error);

/* Returns the plan's metric slots, and sets their number. */
const SeracMetrics *serac_task_metrics(const SeracTask *task, uint32_t *count);

/* Returns the name of a SeracMetrics field by its place, or NULL past the last. A field that is
 * only for the engine has an empty one. */
const char *serac_metric_name(uint32_t place);

/* Returns the most bytes that the task has held at once. */
int64_t serac_task_peak_bytes(const SeracTask *task);

/* Returns the bytes of memory that spilling has freed, in all. */
int64_t serac_task_spilled_memory(const SeracTask *task);

/* Returns why the CPU ran what the plan would have let a GPU run, or NULL. */
const char *serac_task_gpu_note(const SeracTask *task);

/* Makes the running or next call on the task fail soon. Any thread may call it until close. */
void serac_task_cancel(SeracTask *task);

/* Frees a task and releases its budget. Accepts NULL. */
void serac_task_close(SeracTask *task);

/* Lets the process keep up to `bytes` of the memory that tasks free, for later ones. It is in no
 * task's budget, so the host books it. At first it is zero. Any thread may call this. */
void serac_keep_spare_memory(int64_t bytes);

/* The same for the cache of files' pages. Lowering it empties the cache. */
void serac_limit_cache(int64_t bytes);

/* Prepares to build from a SharedBuild message. The host must outlive the result. */
SeracShared *serac_shared_open(SeracBytes message, const SeracHost *host, SeracError *error);

/* Reads the input and builds. After success the object is read-only and open to any thread. */
bool serac_shared_build(SeracShared *shared, SeracError *error);

/* Frees a shared object, built or not, and releases its budget. Accepts NULL. */
void serac_shared_free(SeracShared *shared);

#endif
