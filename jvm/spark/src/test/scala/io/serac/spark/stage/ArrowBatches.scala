package io.serac.spark.stage

import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Lets tests in other packages read what the engine exports. */
object ArrowBatches {
  def apply(address: Long, types: Array[DataType]): ColumnarBatch =
    ArrowColumn.batch(address, types)
}
