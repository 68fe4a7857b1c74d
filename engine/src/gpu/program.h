/* Builds a program, one instruction at a time. After a refusal, its contents mean nothing. */
#ifndef SERAC_GPU_PROGRAM_H
#define SERAC_GPU_PROGRAM_H

#include "base/buffer.h"
#include "exec/join/join_spec.h"
#include "gpu/kernels/layout.h"
#include "gpu/reason.h"

/* The number of the instruction that sets a value. */
typedef uint8_t ValueNumber;

/* Stands for the scan where a join's number is expected. */
static const uint32_t FROM_SCAN = UINT32_MAX;

/* A column of the scan, or of a join's table. */
typedef struct {
  uint32_t join;
  uint32_t column;
} Origin;

/* A program, and what the host must know to run it. */
typedef struct {
  Program program;
  Buffer pool;
  Origin origins[MAX_COLUMNS]; /* of a job's columns */
  uint32_t column_count;
  const JoinSpec *joins[MAX_JOINS];
  uint32_t join_count;
  SeracMetrics *tallies[MAX_TALLIES];
  uint32_t tally_count;
  bool may_fault[MAX_INSTRUCTIONS];
  char refusal[REASON_BYTES]; /* empty if the program can run */
} Compiled;

/* An input column of an expression. One that is stored is not loaded until something uses it. */
typedef struct {
  Type type;
  bool is_stored;
  ValueNumber value; /* the column's; or if it is stored in a table, the matching row's */
  Origin origin;
} InputColumn;

/* Refuses the program for something that it has, and returns any value. */
ValueNumber program_refuse(Compiled *compiled, const char *what);

/* Adds an instruction, unless its value is already there. */
ValueNumber program_emit(Compiled *compiled, Instruction instruction);

/* The same, for one with a single operand. */
ValueNumber program_unary(Compiled *compiled, Opcode opcode, ValueNumber operand, uint8_t option,
                          int64_t number);

/* The same, for one with two. */
ValueNumber program_binary(Compiled *compiled, Opcode opcode, ValueNumber first, ValueNumber second,
                           uint8_t option, int64_t number);

/* A constant cell. */
ValueNumber program_literal(Compiled *compiled, Cell cell);

/* A column's value. */
ValueNumber program_read(Compiled *compiled, InputColumn column);

/* Makes a value that the CPU would compute here count, whether or not it is used later. */
void program_check(Compiled *compiled, ValueNumber value);

/* How cells hold a type. Refuses one that they cannot. */
CellKind program_kind(Compiled *compiled, Type type);

#endif
