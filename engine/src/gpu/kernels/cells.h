/* Comparing, searching and hashing cells. */
#ifndef SERAC_GPU_KERNELS_CELLS_H
#define SERAC_GPU_KERNELS_CELLS_H

#include "gpu/kernels/dialect.h"

/* The bits of the one NaN that Java makes. */
#define USUAL_NAN ((Cell)0x7FF8000000000000)

DEVICE uint32_t cell_size(Cell string) {
  return (uint32_t)load_bytes((Address)string, 4);
}

DEVICE const uint8_t *cell_bytes(Cell string) {
  return AT(const uint8_t, (Address)string + 4);
}

/* Makes NaNs one, and zeros one. */
DEVICE Cell normal_real(Cell cell) {
  uint64_t magnitude = (uint64_t)cell << 1 >> 1;
  return magnitude > 0x7FF0000000000000 ? USUAL_NAN : (magnitude == 0 ? 0 : cell);
}

/* Turns a double into an integer of the same order, and back. */
DEVICE Cell flip_real(Cell cell) {
  return cell < 0 ? cell ^ INT64_MAX : cell;
}

/* As Spark orders them. */
DEVICE ValueOrder compare_cells(uint32_t kind, Cell left, Cell right) {
  if (kind == CELL_REAL) {
    left = flip_real(normal_real(left));
    right = flip_real(normal_real(right));
  } else if (kind == CELL_STRING && left != right) {
    const uint8_t *left_bytes = cell_bytes(left);
    const uint8_t *right_bytes = cell_bytes(right);
    left = cell_size(left);
    right = cell_size(right);
    for (Cell i = 0; i < left && i < right; i++) {
      if (left_bytes[i] != right_bytes[i]) {
        return left_bytes[i] < right_bytes[i] ? ORDER_LESS : ORDER_GREATER;
      }
    }
  }
  return left < right ? ORDER_LESS : (left == right ? ORDER_EQUAL : ORDER_GREATER);
}

/* Whether two keys have the same bits, or the same bytes. */
DEVICE bool same_key(bool is_string, Cell left, Cell right) {
  return left == right || (is_string && compare_cells(CELL_STRING, left, right) == ORDER_EQUAL);
}

DEVICE bool search_string(uint32_t search, Cell text, Cell part) {
  uint32_t size = cell_size(part);
  if (size > cell_size(text)) {
    return false;
  }
  uint32_t last = search == SEARCH_START ? 0 : cell_size(text) - size;
  for (uint32_t start = search == SEARCH_END ? last : 0; start <= last; start++) {
    uint32_t same = 0;
    while (same < size && cell_bytes(text)[start + same] == cell_bytes(part)[same]) {
      same++;
    }
    if (same == size) {
      return true;
    }
  }
  return false;
}

DEVICE uint64_t hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 32;
}

/* Adds a key to a hash. */
DEVICE uint64_t hash_key(uint64_t hash, bool is_string, Cell key) {
  if (!is_string) {
    return hash_word(hash, (uint64_t)key);
  }
  uint32_t size = cell_size(key);
  for (uint32_t i = 0; i < size; i += 8) {
    hash = hash_word(hash, load_bytes((Address)key + 4 + i, size - i < 8 ? size - i : 8));
  }
  return hash_word(hash, size);
}

#endif
