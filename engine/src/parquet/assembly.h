/* Puts nested values together from their leaves: a whole vector at a time, from the leaves up. */
#ifndef SERAC_PARQUET_ASSEMBLY_H
#define SERAC_PARQUET_ASSEMBLY_H

#include "parquet/levels.h"
#include "parquet/shape.h"

/* Whether a group's binding has only constants in it, and so takes a leaf of levels alone. */
bool assembly_needs_witness(const ParquetBinding *group);

/* A column's values in some rows, from the entries of its leaves and witnesses, depth first. The
 * result points into the entries. */
Vector assembly_build(const ParquetBinding *binding, Slots rows, const LeafEntries *leaves);

#endif
