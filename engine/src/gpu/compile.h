/* Turns a pipeline into one program. */
#ifndef SERAC_GPU_COMPILE_H
#define SERAC_GPU_COMPILE_H

#include "gpu/gpu.h"
#include "gpu/program.h"

/* The program, which may have a refusal. It lasts as long as the task. */
const Compiled *compile_pipeline(const GpuPipeline *pipeline);

#endif
