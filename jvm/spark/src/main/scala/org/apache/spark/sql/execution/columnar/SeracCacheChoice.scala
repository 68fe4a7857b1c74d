package org.apache.spark.sql.execution.columnar

/** Spark chooses a cache serializer once for its process, which may outlive an application. */
object SeracCacheChoice {
  def forget(): Unit = InMemoryRelation.clearSerializer()
}
