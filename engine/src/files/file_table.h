/* Plain files as a table: those of Spark's file source.
 *
 * The host can read them too, and alone knows which faults to ignore and what to call the others.
 * So when a format's reader fails, for any cause that lies in the file, the host reads the rest of
 * that split. Its rows carry their positions, by which those already returned are passed over. */
#ifndef SERAC_FILES_FILE_TABLE_H
#define SERAC_FILES_FILE_TABLE_H

#include "plan/builder.h"
#include "scan/file_reader.h"

/* What to ask of the format's reader, for a scan's request. */
ReadRequest file_table_request(const Builder *builder, const Serac__FileTable *message,
                               const ReadRequest *request);

/* A reader for the scan's request, given the format's reader for the one above. */
FileReader *file_table_reader(const Execution *execution, const Serac__FileTable *message,
                              const ReadRequest *request, FileReader *format);

#endif
