/* One map task's output file. A failure raises SERAC_ERROR_FILE, and leaves the unfinished file for
 * the host to delete. */
#ifndef SERAC_EXEC_SHUFFLE_BLOCK_FILE_H
#define SERAC_EXEC_SHUFFLE_BLOCK_FILE_H

#include "base/context.h"

typedef struct BlockFile BlockFile;

/* Creates or empties the file. The path must last until the file is finished. */
BlockFile *block_file_create(Context *context, const char *path);

/* Appends a block. */
void block_file_add(BlockFile *file, SeracBytes block);

/* Closes the file and frees its buffer. */
void block_file_finish(BlockFile *file);

#endif
