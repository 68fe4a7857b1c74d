/* The operator that writes plain Parquet files. */
#ifndef SERAC_PLAN_BUILD_FILE_WRITE_H
#define SERAC_PLAN_BUILD_FILE_WRITE_H

#include "plan/builder.h"

/* A writer of the input's rows. */
Operator *build_file_write(const Builder *builder, const Serac__FileWrite *message,
                           Operator *input);

#endif
