# Portable builds, included by the Makefile. docs/installing.md describes them.

RELEASE := dist/release
ARCHITECTURES := x86_64 aarch64
OTHER_ARCHITECTURE := $(filter-out $(shell uname -m),$(ARCHITECTURES))
RELEASE_LIBRARIES := $(ARCHITECTURES:%=build/release-%/libserac_jni.so)

.PHONY: release release-jars test-emulated

release: release-jars $(VENV)/build.installed
	SERAC_JARS=$(RELEASE) $(VENV)/bin/hatchling build --target wheel --directory $(RELEASE)

release-jars: all $(SPARK_JARS) $(RELEASE_LIBRARIES)
	scripts/release-jars.sh $(RELEASE) $(SPARKS)

$(RELEASE_LIBRARIES): build/release-%/libserac_jni.so: $(GPU_IMAGE) FORCE
	@scripts/install-packages.sh cross
	scripts/release-engine.sh $* $(@D) $(GPU_CMAKE)

test-emulated: setup
	@scripts/install-packages.sh cross
	PKG_CONFIG_LIBDIR=/usr/lib/$(OTHER_ARCHITECTURE)-linux-gnu/pkgconfig \
	  cmake -S engine -B build/engine-emulated -G Ninja -DCMAKE_BUILD_TYPE=Release -DSERAC_JNI=OFF \
	  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=$(OTHER_ARCHITECTURE)-linux-gnu-gcc \
	  -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-$(OTHER_ARCHITECTURE)
	cmake --build build/engine-emulated
	ctest --test-dir build/engine-emulated --output-on-failure --no-tests=error --parallel $(CORES)
