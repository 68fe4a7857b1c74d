package io.serac.spark.source.iceberg

import java.nio.charset.StandardCharsets.UTF_8
import java.security.MessageDigest
import java.util.{Collections, UUID, WeakHashMap}

import com.google.protobuf.ByteString
import org.apache.hadoop.security.UserGroupInformation
import org.apache.iceberg.io.FileIO

/** Says whose bytes a scan's are, so that the executors' cache serves them to no one else. */
private object CacheScope {
  private val Bytes = 16

  /**
   * Nothing tells whether two FileIOs have the same credentials, so each has a scope of its own.
   */
  private val tokens = Collections.synchronizedMap(new WeakHashMap[FileIO, UUID])

  /**
   * A table's name starts with its catalog's. A file that is read without a FileIO is opened each
   * time, so the system checks who may.
   */
  def of(table: String, remote: Option[FileIO]): ByteString = {
    val token = remote.map(tokens.computeIfAbsent(_, _ => UUID.randomUUID()))
    val owner = Seq(token, UserGroupInformation.getCurrentUser.getUserName, table).mkString("\n")
    val digest = MessageDigest.getInstance("SHA-256").digest(owner.getBytes(UTF_8))
    ByteString.copyFrom(digest, 0, Bytes)
  }
}
