/* Turns a LineFiles message into a file reader. */
#ifndef SERAC_PLAN_BUILD_LINES_H
#define SERAC_PLAN_BUILD_LINES_H

#include "plan/builder.h"
#include "scan/file_reader.h"

/* A reader of text, CSV or JSON. */
FileReader *build_line_reader(const Builder *builder, const Serac__LineFiles *message,
                              const ReadRequest *request);

#endif
