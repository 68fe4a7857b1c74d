package io.serac.spark.verify

import java.util.{HashMap, List => JavaList, Map => JavaMap, Set => JavaSet, UUID}

import scala.collection.compat._
import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._

import _root_.io.serac.spark.verify.ScratchCatalog._
import org.apache.hadoop.conf.Configuration
import org.apache.iceberg._
import org.apache.iceberg.catalog._
import org.apache.iceberg.exceptions._
import org.apache.iceberg.hadoop.{Configurable, HadoopFileIO}
import org.apache.iceberg.io.FileIO
import org.apache.iceberg.view.{View, ViewBuilder}

/**
 * Stands in front of a user's Iceberg catalog, which it only reads. A table is copied when it is
 * first loaded: the copy has the same snapshots, and so the same files, but its location is in the
 * [[Scratch]] folder.
 */
final class ScratchCatalog
    extends BaseMetastoreCatalog
    with SupportsNamespaces
    with ViewCatalog
    with Configurable[Configuration] {
  private var conf: Configuration = _
  private var title: String = _
  private var options: JavaMap[String, String] = _
  private var real: Catalog = _

  /** Kept, since a catalog may close the FileIO of a table that nobody holds. */
  private val originals = TrieMap.empty[TableIdentifier, Option[BaseTable]]

  override def setConf(passed: Configuration): Unit = conf = passed

  /** The real catalog's `type` or `catalog-impl` comes with a prefix. */
  override def initialize(name: String, passed: JavaMap[String, String]): Unit = {
    title = name
    options = (passed.asScala.toMap - CatalogProperties.CATALOG_IMPL).map { case (key, value) =>
      key.stripPrefix(RealPrefix) -> value
    }.asJava
    real = CatalogUtil.buildIcebergCatalog(name, options, conf)
  }

  override def name(): String = title

  override protected def properties(): JavaMap[String, String] = withoutPaths(options)

  override protected def newTableOps(table: TableIdentifier): TableOperations =
    new Operations(table, scratch)

  override protected def defaultWarehouseLocation(table: TableIdentifier): String = newLocation()

  override def buildTable(table: TableIdentifier, schema: Schema): Catalog.TableBuilder =
    new BaseMetastoreCatalogTableBuilder(table, schema) {
      override def withLocation(location: String): Catalog.TableBuilder = this

      override def withProperties(passed: JavaMap[String, String]): Catalog.TableBuilder =
        super.withProperties(withoutPaths(passed))
    }

  override def dropTable(table: TableIdentifier, purge: Boolean): Boolean = {
    val exists = tableExists(table)
    if (exists) Scratch.synchronized(scratch.commit(fullName(table), None))
    exists
  }

  override def listTables(space: Namespace): JavaList[TableIdentifier] =
    (real.listTables(space).asScala.toList ++ originals.keys.filter(_.namespace == space)).distinct
      .filter(tableExists).asJava

  override def renameTable(from: TableIdentifier, to: TableIdentifier): Unit = refuse()

  private def namespaces = real.asInstanceOf[SupportsNamespaces]

  /** A copy needs none. */
  override def createNamespace(space: Namespace, passed: JavaMap[String, String]): Unit =
    created(space) = passed

  private val created = TrieMap.empty[Namespace, JavaMap[String, String]]

  override def listNamespaces(parent: Namespace): JavaList[Namespace] =
    namespaces.listNamespaces(parent)

  override def loadNamespaceMetadata(space: Namespace): JavaMap[String, String] =
    created.getOrElse(space, namespaces.loadNamespaceMetadata(space))

  override def dropNamespace(space: Namespace): Boolean = refuse()

  override def setProperties(space: Namespace, passed: JavaMap[String, String]): Boolean = refuse()

  override def removeProperties(space: Namespace, keys: JavaSet[String]): Boolean = refuse()

  private def views = Some(real).collect { case catalog: ViewCatalog => catalog }

  override def listViews(space: Namespace): JavaList[TableIdentifier] =
    views.fold(JavaList.of[TableIdentifier]())(_.listViews(space))

  override def loadView(view: TableIdentifier): View =
    views.getOrElse(throw new NoSuchViewException("View does not exist: %s", view)).loadView(view)

  override def buildView(view: TableIdentifier): ViewBuilder = refuse()

  override def dropView(view: TableIdentifier): Boolean = refuse()

  override def renameView(from: TableIdentifier, to: TableIdentifier): Unit = refuse()

  /** As SQL quotes it. */
  private def fullName(table: TableIdentifier): String =
    (title +: table.namespace.levels :+ table.name)
      .map(part => s"`${part.replace("`", "``")}`").mkString(".")

  private def original(table: TableIdentifier): Option[BaseTable] = originals.getOrElseUpdate(
    table,
    try Some(real.loadTable(table)).collect { case stored: BaseTable => stored }
    catch { case _: NoSuchTableException => None })

  private final class Operations(table: TableIdentifier, layers: Scratch)
      extends BaseMetastoreTableOperations {
    override protected val tableName: String = fullName(table)

    override val io: FileIO = {
      val own = new HadoopFileIO(conf)
      new ScratchIO(layers.root, own, original(table).fold[FileIO](own)(_.io))
    }

    private def latest: Option[String] = Scratch.synchronized {
      layers.metadataOf(tableName).getOrElse(original(table).map(copied))
    }

    private def copied(source: BaseTable): String = {
      if (source.properties.containsKey("encryption.key-id")) {
        throw new SecurityException(s"refused, because $tableName is encrypted")
      }
      val location = newLocation()
      val copy = TableMetadata.buildFrom(source.operations.current).setLocation(location)
        .removeProperties(source.properties.keySet.asScala.filter(isPath).asJava).build()
      val file = s"$location/metadata/00000-${UUID.randomUUID()}.metadata.json"
      TableMetadataParser.write(copy, io.newOutputFile(file))
      layers.pin(tableName, file)
      file
    }

    override protected def doRefresh(): Unit = latest match {
      case Some(file) => refreshFromMetadataLocation(file)
      case None => disableRefresh()
    }

    override protected def doCommit(base: TableMetadata, next: TableMetadata): Unit = {
      val file = writeNewMetadata(next, currentVersion + 1)
      Scratch.synchronized {
        if (latest != Option(base).map(_.metadataFileLocation)) {
          throw new CommitFailedException("%s has changed", tableName)
        }
        layers.commit(tableName, Some(file))
      }
    }
  }
}

private object ScratchCatalog {
  private val RealPrefix = "serac-real-"

  private def scratch: Scratch = Scratch.inUse.getOrElse(refuse())

  private def newLocation() = s"${scratch.root}/tables/${UUID.randomUUID()}"

  /** Whether a table's property, or a catalog's default for it, says where files go. */
  private def isPath(key: String): Boolean =
    key.matches("(.*\\.)?write\\.(.*\\.path|location-provider\\.impl)")

  private def withoutPaths(passed: JavaMap[String, String]): JavaMap[String, String] =
    new HashMap(passed.asScala.filterNot(entry => isPath(entry._1)).asJava)

  private def refuse(): Nothing =
    throw new SecurityException("refused, because a scratch copy of a catalog cannot do that")
}
