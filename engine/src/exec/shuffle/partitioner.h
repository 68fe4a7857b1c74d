/* Decides each row's partition. */
#ifndef SERAC_EXEC_SHUFFLE_PARTITIONER_H
#define SERAC_EXEC_SHUFFLE_PARTITIONER_H

#include "exec/operator.h"
#include "exec/sort/sort_key.h"

enum {
  MAX_PARTITIONS = 1 << 24
};

/* Numbered as Partitioning.Kind in plan.proto. */
typedef enum {
  PARTITION_SINGLE,
  PARTITION_HASH,
  PARTITION_RANGE,
  PARTITION_ROUND_ROBIN
} PartitionKind;

/* As in plan.proto. */
typedef struct {
  PartitionKind kind;
  uint32_t partition_count; /* 1 to MAX_PARTITIONS */
  ExprList hash_keys;
  SortKeys range_keys;
  Batch range_bounds; /* a column for each key, no selection, and fewer rows than partitions */
  uint32_t first_partition_input;
  bool checksum;
} Partitioning;

/* An input, and the state of placing its rows. */
typedef struct {
  Partitioning partitioning;
  Operator *input;                /* the rows to place: pull them from here */
  const uint64_t *bound_prefixes; /* for ranges */
  uint32_t next_partition;        /* for round-robin, once `started` */
  bool started;
  uint64_t checksum; /* of the rows placed so far and their partitions, in any order */
} Partitioner;

/* Starts to place the rows of `input`. The partitioning's arrays are not copied. */
void partitioner_init(Partitioner *partitioner, Partitioning partitioning, Operator *input);

/* The partition of each live row of the input's next batch; NULL if all are in partition 0. */
const uint32_t *partitioner_place(Partitioner *partitioner, Arena *arena, const Batch *batch);

#endif
