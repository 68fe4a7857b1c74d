/* Parquet as Spark's own readers take it. They differ by version and setting, and have errors of
 * their own, so this lists only what all of them read alike. Any other file is refused, which
 * leaves it to Spark. So is a value that Spark would move to another calendar, or cut short. */
#ifndef SERAC_FILES_SPARK_PARQUET_H
#define SERAC_FILES_SPARK_PARQUET_H

#include "parquet/binding.h"
#include "scan.pb-c.h"

/* The rules for some settings, which must outlive them. */
ParquetDialect spark_parquet_dialect(const Serac__SparkParquet *settings);

#endif
