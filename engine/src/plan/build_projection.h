/* Turns Field messages into what Iceberg's binding looks for. */
#ifndef SERAC_PLAN_BUILD_PROJECTION_H
#define SERAC_PLAN_BUILD_PROJECTION_H

#include "iceberg/binding.h"
#include "plan/builder.h"

/* A column for each field. */
IcebergProjection build_projection(const Builder *builder, Serac__Field *const *fields,
                                   size_t count, bool has_name_mapping);

#endif
