/* Turns Field messages into the columns that a scan looks for. */
#ifndef SERAC_PLAN_BUILD_PROJECTION_H
#define SERAC_PLAN_BUILD_PROJECTION_H

#include "plan/builder.h"
#include "scan/columns.h"

/* A column for each field. The table format says how they are found. */
Projection build_projection(const Builder *builder, Serac__Field *const *fields, size_t count);

/* The types of its columns. */
Schema projection_schema(Context *context, Projection projection);

#endif
