/* Every kernel, with the type of its one parameter. */
#ifndef SERAC_GPU_KERNELS_LIST_H
#define SERAC_GPU_KERNELS_LIST_H

/* Calls one of two macros for each, by its kind: see dialect.h. */
#define FOR_EACH_KERNEL(WARP_WISE, THREAD_WISE)                                                    \
  WARP_WISE(inflate_snappy, Inflation)                                                             \
  THREAD_WISE(check_inflated, Inflation)                                                           \
  WARP_WISE(decode_pages, Decoding)                                                                \
  THREAD_WISE(index_table, Table)                                                                  \
  THREAD_WISE(run_rows, Address)                                                                   \
  THREAD_WISE(finish_groups, Address)

#endif
