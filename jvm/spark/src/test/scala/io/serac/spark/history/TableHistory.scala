package io.serac.spark.history

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.util.Random

import org.junit.jupiter.api.DynamicTest

import io.serac.spark.history.Step.{DeleteEqual, Sql, Table}
import io.serac.spark.support.OlderHost

/** Draws the steps of a table's life from a seed. It runs none of them, and checks nothing. */
final class TableHistory private (random: Random) {
  private var version = pick(Seq(1, 2, 2, 3)).min(OlderHost.formatVersion)
  private var rowCount = 0
  private var nameCount = 0
  private var partitionField = Option.empty[String]
  private var identitySource = Option.empty[Column]
  private var columns = Seq(
    primitive().copy(kind = "INT"),
    primitive(),
    primitive(),
    Column("s", "struct", Seq(primitive().copy(pinned = true), primitive()), pinned = true),
    Column("l", "array", Seq(primitive().copy(pinned = true), primitive()))
  )

  private def pick[T](choices: Seq[T]): T = choices(random.nextInt(choices.size))

  private def newName(): String = {
    nameCount += 1
    s"c$nameCount"
  }

  private def primitive() = Column(newName(), pick(Column.Primitives))

  private def pin(wanted: Column => Boolean): Unit =
    columns = columns.map(column => if (wanted(column)) column.copy(pinned = true) else column)

  private def condition = Column.condition(random, columns)

  /** Narrow enough to leave most rows. */
  private def fewRows = s"$condition AND id % ${2 + random.nextInt(3)} = 0"

  private def alter(change: String) = Sql(s"ALTER TABLE $Table $change", writes = false)

  private def create(): Step = Sql(
    s"""CREATE TABLE $Table (id BIGINT, ${columns.map(c => s"${c.name} ${c.sqlType}").mkString(
        ", ")})
      USING iceberg TBLPROPERTIES ('format-version' = '$version', $mergeOnRead,
      'write.delete.granularity' = '${pick(Seq("file", "partition"))}',
      'write.parquet.row-group-size-bytes' = '2048', 'write.parquet.page-row-limit' = '60',
      'read.split.target-size' = '${pick(Seq(8192, 16384))}', 'read.split.open-file-cost' = '1')""",
    writes = false
  )

  private def mergeOnRead = {
    val mode = if (version == 1) "copy-on-write" else "merge-on-read"
    s"'write.delete.mode' = '$mode', 'write.update.mode' = '$mode'"
  }

  /** Rows with every `step`th id from `start` on, of which the last are new. */
  private def rows(start: Int, step: Int, added: Int): String = {
    rowCount += added
    val values = columns.map(column => s"${column.value(random)} ${column.name}").mkString(", ")
    s"SELECT id, $values FROM range($start, $rowCount, $step, 2)"
  }

  private def insert(): Step =
    Sql(s"INSERT INTO $Table BY NAME ${rows(rowCount, 1, 300 + random.nextInt(600))}")

  private def delete(): Step = Sql(s"DELETE FROM $Table WHERE $fewRows")

  private def overwrite(): Step =
    Sql(s"INSERT OVERWRITE $Table SELECT * FROM $Table WHERE id % 9 > 0")

  private def merge(): Step = {
    val source = rows(random.nextInt(rowCount), 3 + random.nextInt(5), 60)
    Sql(Rewrites.merge(random, source, columns))
  }

  private def compact(): Step = Sql(Rewrites.compaction(random, columns, identitySource))

  /** Range distribution is left out: Spark counts a MERGE's rows again when it samples them. */
  private def chooseModes(): Step = {
    val mode = if (version == 1) "copy-on-write" else pick(Seq("copy-on-write", "merge-on-read"))
    val modes = Seq("delete", "update", "merge").map(command => s"'write.$command.mode' = '$mode'")
    val distribution = s"'write.merge.distribution-mode' = '${pick(Seq("none", "hash"))}'"
    alter(s"SET TBLPROPERTIES (${modes.mkString(", ")}, $distribution)")
  }

  private def order(): Step = {
    val key = columns.find(_.children.isEmpty)
    pin(key.contains)
    alter(s"WRITE ORDERED BY ${key.fold("")(_.name + " DESC, ")}id")
  }

  private def update(): Step = {
    val column = pick(columns)
    Sql(s"UPDATE $Table SET ${column.name} = ${column.value(random)} WHERE $fewRows")
  }

  private def upgrade(): Step = {
    version += 1
    alter(s"SET TBLPROPERTIES ('format-version' = '$version', $mergeOnRead)")
  }

  private def deleteEqual(): Step = {
    val names = random.shuffle("id" +: columns.filter(_.children.isEmpty).map(_.name))
    val chosen = names.take(1 + random.nextInt(2))
    // Older builds of Iceberg cannot read equality deletes on a column that was dropped.
    if (OlderHost.isRunning) pin(column => chosen.contains(column.name))
    val keys = chosen.mkString(", ")
    val every = if (keys.contains("id")) 5 else 150
    DeleteEqual(
      s"SELECT $keys FROM $Table WHERE id % $every = ${random.nextInt(every)}",
      Option.when(random.nextBoolean())(random.nextInt(100)))
  }

  private def changeSchema(): Step = {
    val parent = pick(None +: None +: columns.filter(_.children.nonEmpty).map(Some(_)))
    val prefix = parent.fold("")(_.prefix)
    val siblings = parent.fold(columns)(_.children)
    val old = pick(siblings)
    val others = siblings.filter(_ != old)
    def replaced(column: Column) = siblings.map(sibling => if (sibling == old) column else sibling)
    val (change, after) = random.nextInt(6) match {
      case 0 | 1 if Column.Promotions.contains(old.kind) =>
        val wider = old.copy(kind = Column.Promotions(old.kind))
        (s"ALTER COLUMN $prefix${old.name} TYPE ${wider.kind}", replaced(wider))
      case 0 | 2 if !old.pinned => (s"DROP COLUMN $prefix${old.name}", others)
      case 3 =>
        val renamed = old.copy(name = newName())
        (s"RENAME COLUMN $prefix${old.name} TO ${renamed.name}", replaced(renamed))
      case 4 => (s"ALTER COLUMN $prefix${old.name} FIRST", old +: others)
      case _ =>
        val added = primitive()
        (s"ADD COLUMN $prefix${added.name} ${added.kind}", siblings :+ added)
    }
    columns = parent.fold(after)(p => columns.map(c => if (c == p) c.copy(children = after) else c))
    alter(change)
  }

  /** A column is partitioned by once at most, and is pinned from then on. */
  private def changePartitions(): Step = {
    val free = columns.filter(column => column.children.isEmpty && !column.pinned)
    if (partitionField.nonEmpty) {
      val dropped = partitionField.get
      partitionField = None
      identitySource = None
      alter(s"DROP PARTITION FIELD $dropped")
    } else if (free.isEmpty) {
      insert()
    } else {
      val source = pick(free)
      val isHashable = source.kind != "FLOAT" && source.kind != "DOUBLE"
      val transform =
        if (isHashable && random.nextBoolean()) s"bucket(3, ${source.name})" else source.name
      pin(_ == source)
      partitionField = Some(newName())
      identitySource = Option.when(transform == source.name)(source)
      alter(s"ADD PARTITION FIELD $transform AS ${partitionField.get}")
    }
  }

  private def any(): Step = random.nextInt(16) match {
    case 0 | 1 | 2 | 3 | 4 if version == 1 => upgrade()
    case 0 if version < OlderHost.formatVersion => upgrade()
    case 0 | 1 | 2 => deleteEqual()
    case 3 | 4 | 5 => delete()
    case 6 => update()
    case 7 | 8 | 9 => insert()
    case 10 | 11 => changePartitions()
    case _ => changeSchema()
  }

  private def entry(step: Step) = TableHistory.Entry(step, columns, version)

  private def draw(length: Int): Seq[TableHistory.Entry] =
    Seq(entry(create()), entry(insert())) ++ Seq.fill(length - 2)(entry(any()))

  /** What may come between two writes. */
  private def interlude(): Step = random.nextInt(10) match {
    case 0 | 1 | 2 | 3 | 4 if version == 1 => upgrade()
    case 0 if version < OlderHost.formatVersion => upgrade()
    case 1 => deleteEqual()
    case 2 => order()
    case 3 | 4 | 5 => changePartitions()
    case _ => changeSchema()
  }

  private def drawWrites(): Seq[TableHistory.Entry] = {
    val writes = Seq[() => Step](delete _, update _, merge _, merge _, compact _) :+
      pick(Seq[() => Step](insert _, overwrite _))
    Seq(entry(create()), entry(insert())) ++ random.shuffle(writes).flatMap { write =>
      Seq(entry(interlude()), entry(chooseModes()), entry(write()))
    }
  }
}

object TableHistory {

  /** A step, with the table's format version and its columns but for `id` afterwards. */
  final case class Entry(step: Step, columns: Seq[Column], version: Int)

  def apply(seed: Long, length: Int): Seq[Entry] = new TableHistory(new Random(seed)).draw(length)

  /** A history with each kind of write, in either mode. */
  def ofWrites(seed: Long): Seq[Entry] = new TableHistory(new Random(seed)).drawWrites()

  /**
   * A test for each seed. `SERAC_HISTORIES`, or the property `serac.histories`, gives other seeds
   * than the usual ones, such as `1-200`.
   */
  def tests(usual: String)(check: Long => Unit): java.util.List[DynamicTest] = {
    val asked = sys.props.get("serac.histories").orElse(sys.env.get("SERAC_HISTORIES"))
    val bounds = asked.getOrElse(usual).split('-').map(_.toInt)
    (bounds.head to bounds.last)
      .map(seed => DynamicTest.dynamicTest(s"seed $seed", () => check(seed * 7919L))).asJava
  }

  /** Adds the steps to whatever goes wrong in `body`. */
  def explaining[T](steps: Seq[Entry])(body: => T): T =
    try body
    catch {
      case failure @ (_: Exception | _: AssertionError) =>
        throw new AssertionError(s"$failure\nafter\n${steps.map(_.step).mkString("\n")}", failure)
    }
}
