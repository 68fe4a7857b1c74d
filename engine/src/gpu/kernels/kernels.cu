/* The kernels' entry points on a device. A warp-wise kernel's blocks have one warp. */
#include "gpu/kernels/decode.h"
#include "gpu/kernels/list.h"
#include "gpu/kernels/rows.h"
#include "gpu/kernels/snappy.h"

#define WARP_WISE(name, Parameter)                                                                 \
  extern "C" __global__ void serac_##name(Parameter parameter) {                                   \
    name(parameter, blockIdx.x);                                                                   \
  }

#define THREAD_WISE(name, Parameter)                                                               \
  extern "C" __global__ void serac_##name(Parameter parameter) {                                   \
    name(parameter, blockIdx.x *blockDim.x + threadIdx.x, gridDim.x * blockDim.x);                 \
  }

FOR_EACH_KERNEL(WARP_WISE, THREAD_WISE)
