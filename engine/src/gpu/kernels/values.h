/* The instructions that compute a value from others.
 *
 * Both arms of a branch are evaluated. A step that the CPU might fail on, or that passes 64 bits,
 * yields a fault, which spreads as far as Spark's order of evaluation would carry the error. */
#ifndef SERAC_GPU_KERNELS_VALUES_H
#define SERAC_GPU_KERNELS_VALUES_H

#include "gpu/kernels/cells.h"

enum {
  IS_NULL = 1,
  IS_FAULT = 2
};

/* The cell means nothing unless the flags are zero. */
typedef struct {
  Cell cell;
  uint32_t flags;
} Value;

/* The values of one row. */
typedef struct {
  Cell cells[MAX_INSTRUCTIONS];
  uint8_t flags[MAX_INSTRUCTIONS];
} Row;

DEVICE Value make_value(Cell cell, uint32_t flags) {
  Value value = {cell, flags};
  return value;
}

DEVICE Value row_value(const Row *row, uint32_t number) {
  return make_value(row->cells[number], row->flags[number]);
}

DEVICE Value column_value(const Column *column, uint32_t row) {
  if (column->cells == 0) {
    return make_value(column->constant, (uint32_t)column->constant_is_null);
  }
  if (column->nulls != 0 && AT(const uint8_t, column->nulls)[row]) {
    return make_value(0, IS_NULL);
  }
  return make_value(AT(const Cell, column->cells)[row], 0);
}

DEVICE Value exact_value(__int128 exact) {
  return make_value((Cell)exact, exact == (Cell)exact ? 0 : IS_FAULT);
}

DEVICE Cell date_part(uint32_t part, Cell days) {
  Cell shifted = days + 719468; /* from 1 March of the year 0 */
  Cell era = (shifted >= 0 ? shifted : shifted - 146096) / 146097;
  uint32_t day = (uint32_t)(shifted - era * 146097);
  uint32_t year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
  day -= year * 365 + year / 4 - year / 100;
  uint32_t month = (day * 5 + 2) / 153;
  if (part == DATE_YEAR) {
    return era * 400 + year + (month >= 10);
  }
  return part == DATE_MONTH ? (month + 2) % 12 + 1 : day - (month * 153 + 2) / 5 + 1;
}

DEVICE bool is_listed(Instruction step, Address pool, Cell cell) {
  Address next = pool + (Address)step.number;
  for (uint32_t i = 0; i < step.count; i++) {
    bool is_string = step.option == CELL_STRING;
    Cell member = (Cell)(is_string ? next : load_bytes(next, 8));
    if (compare_cells(step.option, cell, member) == ORDER_EQUAL) {
      return true;
    }
    next += is_string ? 4 + cell_size(member) : 8;
  }
  return false;
}

/* A step whose result is null if an operand is. With one operand, that is both. */
DEVICE Value compute_strict(Instruction step, Address pool, Cell left, Cell right) {
  Value by_zero = make_value(0, step.option ? IS_FAULT : IS_NULL);
  switch (step.opcode) {
  case OP_ADD:
    return exact_value((__int128)left + right);
  case OP_SUBTRACT:
    return exact_value((__int128)left - right);
  case OP_MULTIPLY:
    return exact_value((__int128)left * right);
  case OP_REMAINDER:
    return right == 0 ? by_zero : make_value(right == -1 ? 0 : left % right, 0);
  case OP_WITHIN:
    return make_value(left,
                      left <= step.number && left >= -step.number - step.option ? 0 : IS_FAULT);
  case OP_ROUND:
    return make_value(left / step.number + left % step.number * 2 / step.number, 0);
  case OP_TO_REAL: { /* a quotient is correctly rounded if its operands are exact */
    bool is_exact = step.number == 1 || (left < (Cell)1 << 53 && left > -((Cell)1 << 53));
    return make_value(cell_of((double)left / (double)step.number), is_exact ? 0 : IS_FAULT);
  }
  case OP_REAL_ADD:
    return make_value(cell_of(real_of(left) + real_of(right)), 0);
  case OP_REAL_SUBTRACT:
    return make_value(cell_of(real_of(left) - real_of(right)), 0);
  case OP_REAL_MULTIPLY:
    return make_value(cell_of(real_of(left) * real_of(right)), 0);
  case OP_REAL_DIVIDE:
    return real_of(right) == 0 ? by_zero : make_value(cell_of(real_of(left) / real_of(right)), 0);
  case OP_NORMALIZE:
    return make_value(normal_real(left), 0);
  case OP_COMPARE:
    return make_value((compare_cells(step.option, left, right) & step.number) != 0, 0);
  case OP_IN:
    return make_value(is_listed(step, pool, left), 0);
  case OP_SEARCH:
    return make_value(search_string(step.option, left, right), 0);
  case OP_DATE_PART:
    return make_value(date_part(step.option, left), 0);
  default:
    return make_value(!left, 0);
  }
}

DEVICE Value connect(Cell deciding, Value left, Value right) {
  if ((left.flags & IS_FAULT) || (left.flags == 0 && left.cell == deciding)) {
    return left;
  }
  return right.flags == 0 && right.cell != deciding ? left : right;
}

/* A step from OP_ADD to OP_CHOOSE. */
DEVICE Value compute(Instruction step, Address pool, const Row *row) {
  Value left = row_value(row, step.first);
  Value right = row_value(row, step.second);
  uint32_t flags = left.flags | right.flags;
  switch (step.opcode) {
  case OP_IS_NULL:
    return make_value(left.flags & IS_NULL, left.flags & IS_FAULT);
  case OP_CONNECT:
    return connect(step.option, left, right);
  case OP_CHOOSE:
    if (left.flags & IS_FAULT) {
      return left;
    }
    return left.flags == 0 && left.cell ? right : row_value(row, (uint32_t)step.number);
  default:
    return flags != 0 ? make_value(0, flags) : compute_strict(step, pool, left.cell, right.cell);
  }
}

#endif
