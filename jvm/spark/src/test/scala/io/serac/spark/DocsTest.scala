package io.serac.spark

import java.nio.file.Files

import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.expressions.Functions
import io.serac.spark.support.TestSession

/** The manual lists what the code has. */
class DocsTest {
  private def assertListed(page: String, names: Seq[String]): Unit = {
    val text = Files.readString(TestSession.Root.resolve(s"docs/$page"))
    assertTrue(names.nonEmpty)
    assertEquals(Nil, names.filterNot(name => text.contains(s"`$name`")).toList)
  }

  @Test
  def everyNativeFunctionIsListed(): Unit = assertListed("compatibility.md", Functions.names)

  @Test
  def everySettingIsListed(): Unit = {
    val getters = Settings.getClass.getMethods.toSeq.filter(_.getReturnType == classOf[Setting[_]])
    assertListed("settings.md", getters.map(_.invoke(Settings).asInstanceOf[Setting[_]].key))
  }
}
