"""Runs Spark's and Iceberg's own tests with Serac on. See tests/host-suites/README.md."""
