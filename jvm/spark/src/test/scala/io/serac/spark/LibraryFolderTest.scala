package io.serac.spark

import java.io.File
import java.net.URLClassLoader
import java.nio.file.{Files, Path}
import java.util.Optional

import scala.util.Using

import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.core.Engine
import io.serac.spark.support.TestSession

class LibraryFolderTest {

  /** The engine loads once for each class loader, so each attempt gets its own. */
  private def loadFailure(folder: Path): Optional[String] = {
    val path = sys.props("java.class.path").split(File.pathSeparator).map(new File(_).toURI.toURL)
    sys.props(Engine.FOLDER_PROPERTY) = folder.toString
    try Using.resource(new URLClassLoader(path, ClassLoader.getPlatformClassLoader)) { loader =>
        loader.loadClass(classOf[Engine].getName).getMethod("loadFailure").invoke(null)
          .asInstanceOf[Optional[String]]
      }
    finally sys.props -= Engine.FOLDER_PROPERTY
  }

  @Test
  def aFolderThatWillNotDoIsNamedWithTheSettingThatHelps(): Unit = {
    val folder = TestSession.newFolder().resolve("missing")
    val message = loadFailure(folder).get
    assertTrue(Seq(s"$folder", "spark.serac.libraryFolder").forall(message.contains), message)
    assertEquals(Optional.empty, loadFailure(Files.createDirectory(folder)))
    assertEquals(0, folder.toFile.list().length)
  }
}
