/* UUIDs, which the engine holds as text and files as bytes. */
#ifndef SERAC_PARQUET_WRITE_UUID_H
#define SERAC_PARQUET_WRITE_UUID_H

#include "base/context.h"

/* Sets the 16 bytes of whatever Java's UUID.fromString accepts in ASCII, or else raises
 * SERAC_ERROR_UUID. */
void uuid_parse(Context *context, SeracBytes text, uint8_t bytes[16]);

#endif
