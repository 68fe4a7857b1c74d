package org.apache.iceberg.data

import org.apache.iceberg.{FileFormat, Schema, Table}
import org.apache.iceberg.io.FileWriterFactory

/** Iceberg 1.8 shows its factory of generic writers only to this package. */
object EqualityWriters {
  def of(table: Table, schema: Schema, ids: Array[Int]): FileWriterFactory[Record] =
    new GenericFileWriterFactory.Builder(table)
      .deleteFileFormat(FileFormat.PARQUET)
      .equalityDeleteRowSchema(schema)
      .equalityFieldIds(ids)
      .build()
}
