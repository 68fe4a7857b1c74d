/* One map task's output: a file of blocks in partition order. Blocks that come in any other order
 * wait in memory, then in a nameless file beside the output. A failure raises SERAC_ERROR_FILE, and
 * leaves the unfinished output for the host to delete. */
#ifndef SERAC_EXEC_SHUFFLE_BLOCK_FILE_H
#define SERAC_EXEC_SHUFFLE_BLOCK_FILE_H

#include "base/context.h"

typedef struct BlockFile BlockFile;

/* Creates or empties the file. `ordered` promises that blocks come in partition order, so that they
 * need not wait. The path must last until the file is finished. */
BlockFile *block_file_create(Context *context, const char *path, bool ordered);

/* Adds a copy of a block. */
void block_file_add(BlockFile *file, SeracBlock block);

/* Writes what was waiting, closes the file and frees its buffers. */
void block_file_finish(BlockFile *file);

#endif
