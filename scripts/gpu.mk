# The GPU back end, included by the Makefile. docs/gpu.md describes it.

# GPU=false leaves it out, and NVIDIA's compiler with it. So does a demo, unless it has been built.
WANTS_GPU := $(filter-out demo demo-flink,$(or $(MAKECMDGOALS),all))$(wildcard build/cuda/image.c)
GPU ?= $(if $(and $(filter Linux,$(shell uname)),$(WANTS_GPU)),true,false)
GPU_IMAGE := $(if $(filter true,$(GPU)),build/cuda/image.c)
GPU_CMAKE := '-DSERAC_GPU_IMAGE=$(abspath $(GPU_IMAGE))'
CUDA_BIN := build/cuda/packages/nvidia/cu13/bin
# The driver compiles the last of these for any other generation.
GPU_TARGETS := -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 \
  -gencode arch=compute_75,code=compute_75

.PHONY: gpu-check

# It changes only with GPU, and the engine is then configured again.
build/gpu: FORCE
	@mkdir -p $(@D)
	@echo $(GPU) | cmp -s - $@ || echo $(GPU) > $@

$(CUDA_BIN)/nvcc: scripts/cuda-requirements.txt
	python3 -m venv build/cuda/venv
	build/cuda/venv/bin/pip install --quiet --no-deps --upgrade --target build/cuda/packages \
	  --requirement $<
	@touch $@

# Java never fuses a multiply with an add.
build/cuda/image.c: build/werror $(CUDA_BIN)/nvcc $(wildcard engine/src/gpu/kernels/*)
	$(CUDA_BIN)/nvcc --fatbin --fmad=false $(GPU_TARGETS) -Iengine/src \
	  $(if $(filter true,$(WERROR)),--Werror all-warnings) \
	  engine/src/gpu/kernels/kernels.cu -o $(@D)/kernels.fatbin
	$(CUDA_BIN)/bin2c --const --type longlong --name serac_gpu_image $(@D)/kernels.fatbin > $@

GPU_SF ?= 10

gpu-check: setup build/engine/build.ninja
	cmake --build build/engine --target gpu_check
	build/engine/tests/gpu/gpu_check $(GPU_SF)
