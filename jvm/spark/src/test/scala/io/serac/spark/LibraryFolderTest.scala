package io.serac.spark

import java.io.File
import java.net.URLClassLoader
import java.util.{List => JavaList, Optional}

import scala.util.Using

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

import io.serac.core.Library
import io.serac.spark.support.TestSession

class LibraryFolderTest {

  /** The engine loads once for each class loader, so the attempt gets its own. */
  @Test
  def aFolderThatWillNotDoIsPassedOver(): Unit = {
    val path = sys.props("java.class.path").split(File.pathSeparator).map(new File(_).toURI.toURL)
    sys.props(Library.FOLDER_PROPERTY) = TestSession.newFolder().resolve("missing").toString
    try Using.resource(new URLClassLoader(path, ClassLoader.getPlatformClassLoader)) { loader =>
        val load =
          loader.loadClass(classOf[Library].getName).getMethod("load", classOf[JavaList[_]])
        assertEquals(Optional.empty, load.invoke(null, JavaList.of()))
      }
    finally sys.props -= Library.FOLDER_PROPERTY
  }
}
