package io.serac.spark

import org.apache.xbean.asm9.{ClassWriter, Opcodes}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.source.iceberg.{BrokenLinks, IcebergRelease}

/** Which releases of Iceberg are accepted. The tests' own stands in for a newer one. */
class IcebergReleaseTest {
  @Test
  def aNewerReleaseWithAllMembersIsAccepted(): Unit =
    for (version <- Seq("1.13.0", "2.0.0-vendor-1")) {
      val release = new IcebergRelease(version)
      assertTrue(release.isNewer)
      assertEquals(None, release.mismatch)
    }

  @Test
  def anOlderReleaseIsRefused(): Unit = for (version <- Seq("1.7.2", "0.14.0", "unknown")) {
    assertEquals(
      Some(s"Serac needs Iceberg 1.8 or later, and this is $version"),
      new IcebergRelease(version).mismatch)
  }

  @Test
  def missingAndChangedMembersAreNamed(): Unit = {
    val caller = new ClassWriter(0)
    caller.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, "Caller", null, "java/lang/Object", null)
    val code = caller.visitMethod(Opcodes.ACC_STATIC, "run", "()V", null, null)
    for ((owner, name, descriptor) <- Seq(
        ("DataFile", "recordCount", "()J"),
        ("DataFile", "fileSizeInBytes", "()I"),
        ("Table", "vanished", "()V"),
        ("Vanished", "name", "()V"))) {
      val path = s"org/apache/iceberg/$owner"
      code.visitMethodInsn(Opcodes.INVOKEINTERFACE, path, name, descriptor, true)
    }
    assertEquals(
      Seq("DataFile.fileSizeInBytes", "Table.vanished", "Vanished.name")
        .map("it lacks org.apache.iceberg." + _),
      BrokenLinks.of(caller.toByteArray, "org/apache/iceberg/")
    )
  }
}
