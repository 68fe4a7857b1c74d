package io.serac.spark.history

import scala.util.Random

import io.serac.spark.history.Step.Table

/** Draws merges and compactions. */
private object Rewrites {

  /** `source` is a query with the table's columns, in which no id repeats. */
  def merge(random: Random, source: String, columns: Seq[Column]): String = {
    val changed = random.shuffle(columns).head.name
    val some = Seq(
      "WHEN MATCHED AND fresh.id % 4 = 0 THEN DELETE",
      s"WHEN MATCHED AND old.$changed IS NULL THEN UPDATE SET $changed = fresh.$changed"
    )
    val others = Seq(
      "WHEN NOT MATCHED AND fresh.id % 5 > 0 THEN INSERT *",
      s"WHEN NOT MATCHED BY SOURCE AND old.id % 23 = 0 THEN UPDATE SET $changed = NULL",
      "WHEN NOT MATCHED BY SOURCE AND old.id % 19 = 0 THEN DELETE"
    )
    def drawn(clauses: Seq[String]) = clauses.filter(_ => random.nextBoolean())
    val clauses = drawn(some) ++ Seq("WHEN MATCHED AND old.id % 3 > 0 THEN UPDATE SET *") ++
      drawn(others)
    s"MERGE INTO $Table old USING ($source) fresh ON old.id = fresh.id ${clauses.mkString(" ")}"
  }

  /** Each partition is a job of its own, so few are chosen of a column that has many. */
  def compaction(random: Random, columns: Seq[Column], identitySource: Option[Column]): String = {
    val sortable = columns.filter(c => c.children.isEmpty && !c.kind.startsWith("DECIMAL"))
    val keys = (random.shuffle(sortable).take(2).map(_.name) :+ "id").mkString(", ")
    val order = Seq(None, Some(s"$keys DESC"), Some(s"zorder($keys)"))(random.nextInt(3))
    val strategy = order.fold("")(order => s", strategy => 'sort', sort_order => '$order'")
    val where = identitySource.fold("") { column =>
      s""", where => "${column.name} IS NULL OR ${column.name} = ${column.plainLiteral(1)}""""
    }
    val options = "options => map('rewrite-all', 'true')"
    s"CALL ice.system.rewrite_data_files(table => '$Table', $options$strategy$where)"
  }
}
