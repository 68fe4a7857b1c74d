# UNTESTED: this image has never been built. docs/installing.md has the commands.
# The context is dist/release, which `make release` fills.
ARG SPARK_IMAGE=apache/spark:4.1.1-scala2.13-java17-python3-ubuntu
FROM ${SPARK_IMAGE}

# These must fit the image's Spark and Scala.
ARG SERAC_JAR=serac-spark-4.1.jar
ARG ICEBERG_RUNTIME=iceberg-spark-runtime-4.1_2.13
ARG ICEBERG_VERSION=1.12.0
ARG REPOSITORY=https://repo.maven.apache.org/maven2/org/apache/iceberg

COPY --chmod=644 ${SERAC_JAR} /opt/spark/jars/
ADD --chmod=644 \
  ${REPOSITORY}/${ICEBERG_RUNTIME}/${ICEBERG_VERSION}/${ICEBERG_RUNTIME}-${ICEBERG_VERSION}.jar \
  /opt/spark/jars/
