package io.serac.spark.verify

import scala.util.Try

import org.apache.spark.sql.catalyst.analysis._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.connector.catalog.{CatalogPlugin, Table}
import org.apache.spark.sql.execution.command.{CreateViewCommand, ExplainCommand}
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

/**
 * While `serac verify` runs, refuses every command but those known to change only the session or a
 * scratch copy. It judges the tables and catalogs themselves, and not the settings that made them.
 */
object ScratchGuard extends (LogicalPlan => Unit) {
  private val Harmless = Seq(
    "Show\\w+",
    "Desc\\w+",
    "Set(Catalog|Namespace)?Command",
    "SetCatalogAndNamespace",
    "ResetCommand",
    "(Cache|Uncache|Refresh)Table\\w*",
    "ClearCacheCommand",
    "RefreshResource",
    "CreateTempViewUsing",
    "DropTempViewCommand",
    "(Create|Set|Drop)Variable",
    "Add(Jars|Files|Archives)Command",
    "NoopCommand"
  ).mkString("|")

  private val SessionCatalog = "spark_catalog"

  override def apply(plan: LogicalPlan): Unit = Scratch.inUse.foreach { scratch =>
    plan.foreach {
      case command: Command if !isSafe(command, scratch) =>
        val name = command.nodeName.stripSuffix("$")
        throw new SecurityException(s"refused, because $name could change more than a scratch copy")
      case _ =>
    }
  }

  private def isSafe(command: Command, scratch: Scratch): Boolean = {
    def isCopy(table: Table) = Option(table.properties.get("location")).exists(scratch.holds)
    def namesCopy(target: LogicalPlan) = target.collectLeaves().forall {
      case relation: DataSourceV2Relation => isCopy(relation.table)
      case resolved: ResolvedTable => isCopy(resolved.table)
      case _ => false
    }
    command match {
      case write: RowLevelWrite => namesCopy(write.originalTable)
      case write: V2WriteCommand => namesCopy(write.table)
      case delete: DeleteFromTable => namesCopy(delete.table)
      case alter: AlterTableCommand => namesCopy(alter.table)
      case TruncateTable(table) => namesCopy(table)
      case create: V2CreateTablePlan => isInScratch(create.name, isIceberg(create))
      case drop: DropTable => isInScratch(drop.child, reachesIceberg = false)
      case create: CreateNamespace => isInScratch(create.name, reachesIceberg = false)
      case files: InsertIntoHadoopFsRelationCommand =>
        files.catalogTable.isEmpty && scratch.holds(files.outputPath.toString)
      case view: CreateViewCommand => view.viewType != PersistedView
      case _: ExplainCommand => true
      case _ => command.nodeName.stripSuffix("$").matches(Harmless)
    }
  }

  private def isIceberg(create: V2CreateTablePlan): Boolean = create.productIterator.exists {
    case spec: TableSpecBase => spec.provider.exists(_.equalsIgnoreCase("iceberg"))
    case _ => false
  }

  /** Iceberg's session catalog passes on to Spark's own what it does not handle, drops too. */
  private def isInScratch(name: LogicalPlan, reachesIceberg: Boolean): Boolean = {
    val target = Some(name).collect {
      case ResolvedIdentifier(catalog, table) if !table.name.contains('/') => catalog
      case namespace: ResolvedNamespace => namespace.catalog
    }
    target.exists(catalog =>
      isScratch(catalog) && (reachesIceberg || catalog.name != SessionCatalog))
  }

  /** By reflection, since Iceberg may be absent. */
  def isScratch(catalog: CatalogPlugin): Boolean =
    Try(catalog.getClass.getMethod("icebergCatalog").invoke(catalog).getClass.getName).toOption
      .contains("io.serac.spark.verify.ScratchCatalog")
}
