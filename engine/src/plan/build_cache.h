/* The operators of cache.proto. */
#ifndef SERAC_PLAN_BUILD_CACHE_H
#define SERAC_PLAN_BUILD_CACHE_H

#include "plan/builder.h"

/* The maker of a cached table's pieces. */
Operator *build_cache_encode(const Builder *builder, const Serac__CacheEncode *message,
                             Operator *input);

/* Their reader. */
Operator *build_cache_scan(const Builder *builder, const Serac__CacheScan *message);

#endif
