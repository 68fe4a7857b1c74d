"""Runs the same queries on the same Iceberg tables in several engines."""
