/* The layouts of Parquet files that are to be written. */
#ifndef SERAC_PLAN_BUILD_LAYOUT_H
#define SERAC_PLAN_BUILD_LAYOUT_H

#include "parquet/write/writer.h"
#include "plan/builder.h"

/* The options for files of rows that have this schema. */
const ParquetOptions *build_layout(const Builder *builder, const Serac__FileLayout *message,
                                   Schema schema);

#endif
