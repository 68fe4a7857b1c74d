/* Import of Arrow arrays, whose buffers the host has copied end to end. Nothing in them is trusted:
 * a user's Python function made them.
 *
 * Numbers have 64 bits. A *buffer* is its size, then its bytes, padded to a multiple of eight. A
 * *bitmap* is the place of its first bit, from 0 to 7, then a buffer. A batch is its number of
 * rows, then an array for each column. An array of the null type is nothing at all. Any other
 * starts with its validity, a bitmap that is empty if nothing is null, and goes on by its type:
 *
 *   boolean          a bitmap
 *   fixed width      a buffer. Bytes and shorts have their own width, and decimals 128 bits
 *   string, binary   a buffer of offsets, then one of the bytes from the first offset to the last
 *   array, map       a buffer of offsets, then the elements, or the keys and the values, likewise
 *   struct           an array for each field
 *
 * Offsets have 32 or 64 bits, and start anywhere. An array without rows may have none. Variants
 * cannot be imported. */
#ifndef SERAC_VECTOR_ARROW_IMPORT_H
#define SERAC_VECTOR_ARROW_IMPORT_H

#include "vector/vector.h"

/* Reads a batch that lies in the engine's memory, at a multiple of eight. The result points into
 * it. Raises SERAC_ERROR_FILE if it is malformed, or if a decimal has too many digits. */
Batch arrow_import(Arena *arena, Schema schema, SeracBytes bytes);

#endif
