package io.serac.spark

import java.nio.file.Files

import org.apache.spark.sql.catalyst.analysis.FunctionRegistry
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.expressions.Functions
import io.serac.spark.support.TestSession

/** The manual and the Python package list what the code has. `make docs` rewrites them. */
class DocsTest {
  private val End = "\n<!-- The end of the table. -->"
  private val native = NativeNames.byKind ++ Functions.namesByFamily

  private def check(name: String)(current: String => String): Unit = {
    val path = TestSession.Root.resolve(name)
    val text = Files.readString(path)
    if (sys.props.contains("serac.writeDocs")) Files.writeString(path, current(text)): Unit
    else assertEquals(current(text), text, "run `make docs`")
  }

  private def checkTable(page: String, title: String, head: Seq[String], rows: Seq[Seq[String]]) =
    check(s"docs/$page") { text =>
      val marker = s"<!-- `make docs` writes this table: $title. -->\n"
      assertTrue(text.contains(marker), s"$page lacks $marker")
      val start = text.indexOf(marker) + marker.length
      val lines = (head +: rows).map(_.mkString("| ", " | ", " |"))
      val table = lines.head +: ("|---" * head.size + "|") +: lines.tail
      text.take(start) + table.mkString("\n") + text.drop(text.indexOf(End, start))
    }

  @Test
  def theTableOfSupportIsCurrent(): Unit = {
    val rows = native.map { case (kind, names) =>
      Seq(kind, names.sorted.map(name => s"`${name.replace("|", "\\|")}`").mkString(" "))
    }
    checkTable("compatibility.md", "support", Seq("Kind", "Native"), rows)
  }

  @Test
  def theSettingsAreCurrent(): Unit = Settings.all.groupBy(_.section).foreach { case (title, all) =>
    val rows = all.map { setting =>
      val default = if (setting.default.isEmpty) "none" else s"`${setting.default}`"
      Seq(s"`${setting.key}`", default, setting.meaning)
    }
    checkTable("settings.md", title, Seq("Setting", "Default", "Meaning"), rows)
  }

  @Test
  def theReportsListsAreCurrent(): Unit = {
    def json(names: Iterable[String]) = names.toSeq.sorted.mkString("[\"", "\", \"", "\"]")
    val lacking = FunctionRegistry.expressions.keySet.filter(_.matches("\\w+")) --
      native.flatMap(_._2) -- NativeNames.generators
    check("python/serac/report/support.json") { _ =>
      s"""{\n"operators": ${json(native.head._2)},\n"missing_functions": ${json(lacking)},\n""" +
        s""""methods": ${json(Functions.methods)}\n}\n"""
    }
  }
}
