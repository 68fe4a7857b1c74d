package io.serac.spark.support

import java.net.InetSocketAddress
import java.util.concurrent.TimeoutException
import java.util.concurrent.atomic.AtomicInteger

import scala.jdk.CollectionConverters._
import scala.util.Using

import com.sun.net.httpserver.{HttpExchange, HttpServer}
import org.apache.iceberg.CatalogUtil
import org.apache.iceberg.catalog.{Namespace, TableIdentifier}
import org.apache.iceberg.exceptions.{NoSuchNamespaceException, NoSuchTableException}
import org.apache.iceberg.jdbc.JdbcCatalog
import org.apache.iceberg.rest.CatalogHandlers
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode
import org.apache.iceberg.rest.credentials.ImmutableCredential
import org.apache.iceberg.rest.requests._
import org.apache.iceberg.rest.responses._
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.ObjectMapper

/**
 * As much of Iceberg's REST protocol as creating, changing and reading tables takes. Clients have
 * no credentials of their own: each table comes with `vended`, and with an address for new ones.
 */
final class RestCatalogServer(s3: S3Server) extends AutoCloseable {
  @volatile var vended: Map[String, String] = s3.temporaryCredentials()

  /** How often a client has asked for new credentials. */
  val refreshes = new AtomicInteger

  /** While this is set, a commit is answered as by a gateway that has lost the catalog. */
  @volatile var timesOut = false

  private val catalog =
    CatalogUtil.buildIcebergCatalog(
      "behind",
      s3.newCatalog().asJava,
      null).asInstanceOf[JdbcCatalog]
  private val server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0)
  private val json = {
    val mapper =
      Class.forName("org.apache.iceberg.rest.RESTObjectMapper").getDeclaredMethod("mapper")
    mapper.setAccessible(true)
    mapper.invoke(null).asInstanceOf[ObjectMapper]
  }
  server.createContext("/v1/", exchange => Using.resource(exchange)(respond))
  server.start()

  /** A client's catalog properties. */
  val properties: Map[String, String] =
    s3.address ++ Map("type" -> "rest", "uri" -> s"http://127.0.0.1:${server.getAddress.getPort}")

  private def respond(exchange: HttpExchange): Unit = {
    val (status, body) =
      try 200 -> answer(exchange)
      catch {
        case e @ (_: NoSuchTableException | _: NoSuchNamespaceException) => 404 -> error(404, e)
        case e: TimeoutException => 504 -> error(504, e)
        case e: Exception => 400 -> error(400, e)
      }
    exchange.sendResponseHeaders(status, 0)
    exchange.getResponseBody.write(json.writeValueAsBytes(body))
  }

  private def error(status: Int, cause: Throwable) = ErrorResponse.builder()
    .responseCode(status)
    .withType(cause.getClass.getSimpleName)
    .withMessage(cause.toString)
    .build()

  private def answer(exchange: HttpExchange): AnyRef = {
    def request[T](kind: Class[T]) = json.readValue(exchange.getRequestBody, kind)
    s"${exchange.getRequestMethod} ${exchange.getRequestURI.getPath.stripPrefix("/v1/")}" match {
      case "GET config" => ConfigResponse.builder().build()
      case "GET credentials" =>
        refreshes.incrementAndGet()
        ImmutableLoadCredentialsResponse.builder()
          .addCredentials(credential(s3.temporaryCredentials()))
          .build()
      case "POST namespaces" =>
        CatalogHandlers.createNamespace(catalog, request(classOf[CreateNamespaceRequest]))
      case s"POST namespaces/$_/tables/$_/metrics" => java.util.Map.of()
      case s"POST namespaces/$space/tables/$name" =>
        if (timesOut) throw new TimeoutException
        val table = TableIdentifier.of(space, name)
        CatalogHandlers.updateTable(catalog, table, request(classOf[UpdateTableRequest]))
      case s"POST namespaces/$space/tables" =>
        val create = request(classOf[CreateTableRequest])
        vend(
          if (create.stageCreate)
            CatalogHandlers.stageTableCreate(catalog, Namespace.of(space), create)
          else CatalogHandlers.createTable(catalog, Namespace.of(space), create))
      case s"GET namespaces/$space/tables/$name" =>
        vend(CatalogHandlers.loadTable(catalog, TableIdentifier.of(space, name), SnapshotMode.ALL))
      case s"GET namespaces/$space" => CatalogHandlers.loadNamespace(catalog, Namespace.of(space))
      case other => throw new UnsupportedOperationException(other)
    }
  }

  private def credential(keys: Map[String, String]) =
    ImmutableCredential.builder().prefix("s3://").config(keys.asJava).build()

  private def vend(table: LoadTableResponse) = LoadTableResponse.builder()
    .withTableMetadata(table.tableMetadata)
    .addConfig("client.refresh-credentials-endpoint", "v1/credentials")
    .addCredential(credential(vended))
    .build()

  override def close(): Unit = {
    server.stop(0)
    catalog.close()
  }
}
