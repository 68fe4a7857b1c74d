# Drives CMake for the engine and Maven for the JVM code.

# WERROR=false lets the JVM compilers' warnings pass.
WERROR ?= true
MVN := mvn -Dserac.werror=$(WERROR)
# Unlike --quiet, this still shows the warnings that fail a build.
QUIET_MVN := MAVEN_OPTS="$$MAVEN_OPTS -Dorg.slf4j.simpleLogger.defaultLogLevel=warn" $(MVN)

JAR := dist/serac-spark-4.1.jar
LIBRARY := build/engine/libserac_jni.so
CLASSES := jvm/spark/target/serac-spark-shaded.jar

# Folders are listed too, so that deleting a file counts as a change.
sources = $(shell find $(wildcard $(1)) /dev/null -not -path /dev/null)

.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: all classes test-jvm clean FORCE

all: $(JAR)

build/engine/build.ninja:
	cmake -S engine -B build/engine -G Ninja -DCMAKE_BUILD_TYPE=Release \
	  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

# Ninja knows what is stale, and leaves the library untouched when nothing is.
$(LIBRARY): build/engine/build.ninja FORCE
	@cmake --build build/engine --target serac_jni

classes: $(CLASSES)

$(CLASSES): pom.xml jvm/core/pom.xml jvm/spark/pom.xml \
    $(call sources,proto jvm/core/src/main jvm/spark/src/main)
	$(QUIET_MVN) --projects jvm/spark --also-make -Dmaven.test.skip package

$(JAR): $(LIBRARY) $(CLASSES)
	scripts/pack-jar.sh $(CLASSES) $(LIBRARY) $@

# Spark and Iceberg, without Serac.
build/spark.classpath: pom.xml bench/pom.xml
	$(QUIET_MVN) --projects bench dependency:build-classpath -Dmdep.outputFile=$(abspath $@)
	@touch $@

# TEST=SomeTest or TEST='SomeTest#method' runs a part.
test-jvm: $(JAR) build/spark.classpath
	$(MVN) --projects jvm/spark --also-make -Dmaven.main.skip test \
	  $(if $(TEST),'-Dtest=$(TEST)' -Dsurefire.failIfNoSpecifiedTests=false)

clean:
	rm -rf build dist target jvm/*/target bench/target
