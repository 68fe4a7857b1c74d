package io.serac.spark

import java.nio.file.Files

import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.expressions.Functions
import io.serac.spark.rules.NativeNames
import io.serac.spark.support.TestSession

/** The manual lists what the code has. */
class DocsTest {
  private val Start = "<!-- `make docs` writes this table from the planner's own. -->\n"
  private val End = "\n<!-- The end of the table. -->"

  private def page(name: String) = TestSession.Root.resolve(s"docs/$name")

  @Test
  def theTableOfSupportIsCurrent(): Unit = {
    val rows = (NativeNames.byKind ++ Functions.namesByFamily).map { case (kind, names) =>
      s"| $kind | ${names.sorted.map(name => s"`${name.replace("|", "\\|")}`").mkString(" ")} |"
    }
    val table = ("| Kind | Native |" +: "|---|---|" +: rows).mkString("\n")
    val text = Files.readString(page("compatibility.md"))
    val current = text.take(text.indexOf(Start) + Start.length) + table +
      text.drop(text.indexOf(End))
    if (sys.props.contains("serac.writeDocs")) Files.writeString(page("compatibility.md"), current)
    else assertEquals(current, text, "run `make docs`")
  }

  @Test
  def everySettingIsListed(): Unit = {
    val getters = Settings.getClass.getMethods.toSeq.filter(_.getReturnType == classOf[Setting[_]])
    val keys = getters.map(_.invoke(Settings).asInstanceOf[Setting[_]].key)
    val text = Files.readString(page("settings.md"))
    assertTrue(keys.nonEmpty)
    assertEquals(Nil, keys.filterNot(key => text.contains(s"`$key`")).toList)
  }
}
