/* Sends a column chunk to a device as it is stored, and starts the kernels that make cells of it.
 * The host reads the pages' headers, tests their checksums, and decodes the dictionary. */
#ifndef SERAC_GPU_CHUNKS_H
#define SERAC_GPU_CHUNKS_H

#include "gpu/device_slot.h"
#include "parquet/file.h"
#include "parquet/shape.h"

typedef struct ChunkSender ChunkSender;

/* Makes a sender, which dies with the context. */
ChunkSender *chunk_sender_create(Context *context);

/* A column of a file's current row group, which is ready once the slot's current lane is. What the
 * kernels cannot read fails the slot, and a damaged file raises. */
Column chunk_send(ChunkSender *sender, DeviceSlot *slot, Address status, ParquetFile *file,
                  const ParquetBinding *binding);

/* Frees the buffers. */
void chunk_sender_release(ChunkSender *sender);

#endif
