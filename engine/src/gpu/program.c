#include "gpu/program.h"

ValueNumber program_refuse(Compiled *compiled, const char *what) {
  reason_give(compiled->refusal, "the GPU does not run %s", what);
  return 0;
}

static bool may_fault(const Compiled *compiled, Instruction step) {
  switch (step.opcode) {
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_MULTIPLY:
  case OP_REMAINDER:
  case OP_WITHIN:
  case OP_TO_REAL:
  case OP_REAL_DIVIDE:
    return true;
  default:
    return step.opcode > OP_ADD && step.opcode < OP_CHECK &&
           (compiled->may_fault[step.first] || compiled->may_fault[step.second] ||
            (step.opcode == OP_CHOOSE && compiled->may_fault[step.number]));
  }
}

ValueNumber program_emit(Compiled *compiled, Instruction instruction) {
  Program *program = &compiled->program;
  uint32_t number = 0;
  while (number < program->instruction_count &&
         memcmp(&program->instructions[number], &instruction, sizeof instruction) != 0) {
    number++;
  }
  if (number == MAX_INSTRUCTIONS) {
    return program_refuse(compiled, "a pipeline of more than 128 steps");
  }
  if (number == program->instruction_count) {
    compiled->may_fault[number] = may_fault(compiled, instruction);
    program->instructions[program->instruction_count++] = instruction;
  }
  return (ValueNumber)number;
}

ValueNumber program_unary(Compiled *compiled, Opcode opcode, ValueNumber operand, uint8_t option,
                          int64_t number) {
  return program_binary(compiled, opcode, operand, operand, option, number);
}

ValueNumber program_binary(Compiled *compiled, Opcode opcode, ValueNumber first, ValueNumber second,
                           uint8_t option, int64_t number) {
  return program_emit(compiled, (Instruction){(uint8_t)opcode, first, second, option, 0, number});
}

ValueNumber program_literal(Compiled *compiled, Cell cell) {
  return program_unary(compiled, OP_LITERAL, 0, 0, cell);
}

ValueNumber program_read(Compiled *compiled, InputColumn column) {
  if (!column.is_stored) {
    return column.value;
  }
  uint32_t number = 0;
  while (number < compiled->column_count &&
         memcmp(&compiled->origins[number], &column.origin, sizeof(Origin)) != 0) {
    number++;
  }
  if (number == MAX_COLUMNS) {
    return program_refuse(compiled, "a pipeline that reads more than 64 columns");
  }
  compiled->origins[number] = column.origin;
  compiled->column_count = MAX(compiled->column_count, number + 1);
  Opcode opcode = column.origin.join == FROM_SCAN ? OP_SCANNED : OP_BUILT;
  return program_unary(compiled, opcode, column.value, 0, number);
}

void program_check(Compiled *compiled, ValueNumber value) {
  if (compiled->may_fault[value]) {
    program_unary(compiled, OP_CHECK, value, 0, 0);
    compiled->may_fault[value] = false;
  }
}

CellKind program_kind(Compiled *compiled, Type type) {
  if (type.kind == TYPE_FLOAT || type_is_packed(type)) {
    program_refuse(compiled, type.kind == TYPE_FLOAT ? "floats" : "nested values");
  }
  Storage storage = type_storage(type);
  return storage == STORAGE_STRING ? CELL_STRING
                                   : (storage == STORAGE_DOUBLE ? CELL_REAL : CELL_INTEGER);
}
