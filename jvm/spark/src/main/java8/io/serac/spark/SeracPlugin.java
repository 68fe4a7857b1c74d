package io.serac.spark;

import java.util.Optional;
import java.util.ResourceBundle;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.package$;
import org.slf4j.LoggerFactory;
import scala.util.Properties;

/**
 * What `spark.plugins` names. It loads on any Java, Scala and Spark, so that on the wrong ones it
 * can say so and let the job run.
 */
public final class SeracPlugin implements SparkPlugin {
  private static final int LEAST_JAVA = 17;

  private final Optional<String> mismatch =
      mismatch(
          package$.MODULE$.SPARK_VERSION(),
          Properties.versionNumberString(),
          System.getProperty("java.specification.version"));

  static Optional<String> mismatch(String spark, String scala, String java) {
    ResourceBundle build = ResourceBundle.getBundle("io.serac.spark.build");
    String wantedSpark = build.getString("spark");
    String wantedScala = build.getString("scala");
    if (spark.startsWith(wantedSpark + ".")
        && scala.startsWith(wantedScala + ".")
        && Double.parseDouble(java) >= LEAST_JAVA) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "this jar is for Spark %s with Scala %s on Java %s or later,"
                + " and this is Spark %s with Scala %s on Java %s",
            wantedSpark, wantedScala, LEAST_JAVA, spark, scala, java));
  }

  @Override
  public DriverPlugin driverPlugin() {
    if (mismatch.isPresent()) {
      LoggerFactory.getLogger(SeracPlugin.class).warn("Serac is off: {}", mismatch.get());
      return null;
    }
    return installer().driverPlugin();
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return mismatch.isPresent() ? null : installer().executorPlugin();
  }

  /** By name, or verifying this class could load it. */
  private static SparkPlugin installer() {
    try {
      return (SparkPlugin) Class.forName("io.serac.spark.Installer").getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Serac's jar is incomplete", e);
    }
  }
}
