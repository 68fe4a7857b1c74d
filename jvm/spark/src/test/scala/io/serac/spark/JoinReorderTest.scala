package io.serac.spark

import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan}
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse}

import io.serac.spark.sql.Rerun
import io.serac.spark.support.{Checks, TestSession}

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class JoinReorderTest {
  private val Chain = """FROM sale JOIN shop ON sale.shop = shop.id JOIN town ON shop.town = town.id
    WHERE town.name = 'town 3'"""
  private val ChainAsWritten = "((sale shop) town)"

  private val spark = TestSession.fresh()
  create("sale", 600000, "id, nullif(id % 2003, 5) shop, id % 30011 buyer, int(id % 1000) day")
  create("shop", 2000, "id, nullif(id % 20, 7) town, string(id % 3) kind")
  create("buyer", 30000, "id, id % 20 town, id % 90 age, string(id % 3) kind")
  create("town", 20, "id, concat('town ', id) name")
  create("visit", 60000, "id % 2003 shop, id % 30011 buyer, id % 7 minutes")

  private def create(name: String, rows: Int, columns: String): Unit =
    TestSession.setUp(
      spark,
      s"CREATE TABLE $name USING iceberg AS SELECT $columns FROM range($rows)")

  private def order(sql: String, settings: (String, String)*): String = {
    def show(plan: LogicalPlan): String = plan match {
      case join: Join => s"(${show(join.left)} ${show(join.right)})"
      case scan: DataSourceV2ScanRelation => scan.relation.table.name.split('.').last
      case _ => plan.children.map(show).mkString(" ")
    }
    TestSession.withSettings(
      spark,
      settings.toMap)(show(spark.sql(sql).queryExecution.optimizedPlan))
  }

  private def reorders(sql: String, expected: String): Unit = {
    assertEquals(expected, order(sql))
    assertFalse(
      order(sql, Settings.JoinReorder.key -> "false") == expected,
      "written in that order")
    Checks.nativeLikeStock(spark, sql)
  }

  private def leaves(sql: String): Unit =
    assertEquals(order(sql, Settings.JoinReorder.key -> "false"), order(sql))

  @Test
  def joinsSmallTablesFirstAndKeepsColumnOrder(): Unit =
    reorders(s"SELECT * $Chain", "(sale (shop town))")

  @Test
  def reordersSmallTablesForTheSqlTests(): Unit = {
    val sql = s"SELECT * ${Chain.replace("sale", "visit")}"
    assertEquals("(visit (shop town))", order(sql, Rerun.DefaultPlanner.settings.toSeq: _*))
  }

  @Test
  def leavesAGoodOrder(): Unit = leaves(
    """SELECT sum(day) FROM town JOIN shop ON shop.town = town.id JOIN sale ON sale.shop = shop.id
      WHERE town.name = 'town 3'""")

  @Test
  def usesBoundsToFindTheSelectiveJoin(): Unit = {
    def query(shops: Int, age: Int) =
      s"""SELECT sum(day) FROM sale JOIN shop ON sale.shop = shop.id
        JOIN buyer ON sale.buyer = buyer.id WHERE shop.town < $shops AND age < $age"""
    reorders(query(shops = 19, age = 2), "((sale buyer) shop)")
    leaves(query(shops = 1, age = 88))
  }

  @Test
  def avoidsAManyToManyJoin(): Unit = {
    val sql = """SELECT sum(day), count(*) FROM shop JOIN buyer ON shop.town = buyer.town
      JOIN sale ON sale.shop = shop.id AND sale.buyer = buyer.id WHERE age < 45"""
    reorders(sql, "((sale buyer) shop)")
  }

  @Test
  def doesNotTakeACompositeKeyForASelectiveOne(): Unit = reorders(
    """SELECT sum(minutes), count(*) FROM sale
      JOIN visit ON sale.shop = visit.shop AND sale.buyer = visit.buyer
      JOIN town ON sale.day = town.id""",
    "(visit (sale town))"
  )

  @Test
  def keepsConditionsThatAreNotKeys(): Unit = reorders(
    s"SELECT count(*), sum(day) $Chain AND (day < shop.id OR town.id > day) AND shop.id > town.id",
    "(sale (shop town))")

  @Test
  def joinsAggregatesAndSubqueryFilters(): Unit = reorders(
    """SELECT sum(total) FROM (SELECT id, shop, sum(day) total FROM sale GROUP BY id, shop) sale
      JOIN shop ON sale.shop = shop.id JOIN town ON shop.town = town.id
      WHERE town.name = 'town 3' AND shop.id IN (SELECT age FROM buyer)""",
    "((sale buyer) ((shop buyer) town))"
  )

  @Test
  def leavesWhatAnotherOrderCouldChange(): Unit = {
    assertEquals(ChainAsWritten, order(s"SELECT /*+ MERGE(shop) */ day $Chain"))
    assertEquals(ChainAsWritten, order(s"SELECT day, rand(7) $Chain"))
    assertEquals(ChainAsWritten, order(s"SELECT day $Chain AND shop.id / town.id > 1"))
  }

  @Test
  def leavesACycleWithAKeyOfUnknownSize(): Unit = leaves(
    """SELECT sum(day) FROM sale JOIN shop ON sale.shop = shop.id
      JOIN buyer ON sale.buyer = buyer.id AND shop.kind = buyer.kind""")

  /** Each key has five values, which only a Puffin file says. */
  @Test
  def doesNotMoveAJoinAheadOnAGuess(): Unit = {
    val keys = "string(id % 5) text, id % 5 * 1000000007 sparse, id % 5 * 10000 dense"
    create("event", 600000, s"string(id) login, $keys")
    create("vip", 50, "string(id) login")
    create("offer", 50000, s"$keys, if(id % 2 = 0, 'live', 'old') state")
    for (key <- Seq("text", "sparse", "dense")) {
      leaves(s"""SELECT count(*) FROM event JOIN vip ON coalesce(event.login, '') = vip.login
        JOIN offer USING ($key) WHERE state = 'live'""")
    }
  }

  @Test
  def movesAJoinOnStringsThatPuffinHasCounted(): Unit = {
    create("parcel", 600000, "id % 2003 shop, string(id % 3000) code")
    create("depot", 3000, "string(id) code, id % 100 size")
    val sql = """SELECT count(*) FROM parcel JOIN shop ON parcel.shop = shop.id
      JOIN depot USING (code) WHERE size = 1"""
    leaves(sql)
    TestSession.setUp(spark, "CALL system.compute_table_stats('db.depot')")
    reorders(sql, "((parcel depot) shop)")
  }

  @Test
  def leavesSmallTables(): Unit = leaves(s"SELECT minutes ${Chain.replace("sale", "visit")}")

  @Test
  def isOffWithSerac(): Unit =
    assertEquals(ChainAsWritten, order(s"SELECT day $Chain", Settings.Enabled.key -> "false"))
}
