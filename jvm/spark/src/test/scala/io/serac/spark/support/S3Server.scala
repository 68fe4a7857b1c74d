package io.serac.spark.support

import java.lang.ProcessBuilder.Redirect
import java.net.URI
import java.util.UUID

import com.fasterxml.jackson.databind.ObjectMapper
import software.amazon.awssdk.auth.credentials.{AwsBasicCredentials, StaticCredentialsProvider}
import software.amazon.awssdk.regions.Region
import software.amazon.awssdk.services.sts.StsClient
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest

/** SeaweedFS on loopback, with one bucket. It refuses requests that are not properly signed. */
final class S3Server extends AutoCloseable {
  System.setProperty("aws.disableEc2Metadata", "true")
  System.setProperty("com.amazonaws.sdk.disableEc2Metadata", "true")

  private val script = TestSession.Root.resolve("scripts/s3_server.py").toString
  private val process = new ProcessBuilder("python3", script, TestSession.newFolder().toString)
    .redirectError(Redirect.INHERIT)
    .start()
  private val access = {
    val line = process.inputReader().readLine()
    Checks.check(line != null, "the S3 server did not start")
    new ObjectMapper().readTree(line)
  }

  private def setting(name: String) = access.get(name).asText

  private lazy val tokens = StsClient.builder()
    .endpointOverride(URI.create(setting("endpoint")))
    .region(Region.of(setting("region")))
    .credentialsProvider(
      StaticCredentialsProvider.create(AwsBasicCredentials.create(
        setting("key"),
        setting("secret"))))
    .build()

  /** S3FileIO's properties, but for the credentials. */
  val address: Map[String, String] = Map(
    "io-impl" -> "org.apache.iceberg.aws.s3.S3FileIO",
    "client.region" -> setting("region"),
    "s3.endpoint" -> setting("endpoint"),
    "s3.path-style-access" -> "true"
  )

  val credentials: Map[String, String] =
    Map("s3.access-key-id" -> setting("key"), "s3.secret-access-key" -> setting("secret"))

  /** New credentials from the server's token service. */
  def temporaryCredentials(): Map[String, String] = {
    val request = AssumeRoleRequest.builder().roleArn(setting("role")).roleSessionName("test")
    val issued = tokens.assumeRole(request.build()).credentials
    Map(
      "s3.access-key-id" -> issued.accessKeyId,
      "s3.secret-access-key" -> issued.secretAccessKey,
      "s3.session-token" -> issued.sessionToken,
      "s3.session-token-expires-at-ms" -> issued.expiration.toEpochMilli.toString
    )
  }

  /** The properties of a new, empty catalog whose files are all on this server. */
  def newCatalog(): Map[String, String] = address ++ credentials ++ Map(
    "type" -> "jdbc",
    "uri" -> s"jdbc:sqlite:${TestSession.newFolder().resolve("catalog.db")}",
    "warehouse" -> s"s3://${setting("bucket")}/${UUID.randomUUID}"
  )

  /** Hadoop's settings for S3A on this server, with nothing left for it to look up. */
  val s3a: Map[String, String] = Map(
    "fs.s3a.endpoint" -> setting("endpoint"),
    "fs.s3a.endpoint.region" -> setting("region"),
    "fs.s3a.path.style.access" -> "true",
    "fs.s3a.aws.credentials.provider" -> "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    "fs.s3a.access.key" -> setting("key"),
    "fs.s3a.secret.key" -> setting("secret")
  )

  def bucket: String = setting("bucket")

  override def close(): Unit = {
    process.getOutputStream.close()
    process.waitFor()
  }
}
