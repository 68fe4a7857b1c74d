package io.serac.flink.runtime;

import io.serac.core.Engine;
import io.serac.core.Library;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.slf4j.LoggerFactory;

/**
 * A job's settings, which travel to its tasks. docs/flink.md describes them. Those that are null
 * take their defaults from the process that runs the task.
 */
public record Settings(
    boolean enabled, boolean strict, MemorySize memory, String libraryFolder, String spillFolders)
    implements Serializable {

  private static final ConfigOption<Boolean> ENABLED =
      ConfigOptions.key("serac.enabled").booleanType().noDefaultValue();
  private static final ConfigOption<Boolean> STRICT =
      ConfigOptions.key("serac.strict").booleanType().noDefaultValue();
  private static final ConfigOption<MemorySize> MEMORY =
      ConfigOptions.key("serac.memory.size").memoryType().noDefaultValue();
  private static final ConfigOption<String> LIBRARY_FOLDER =
      ConfigOptions.key(Library.FOLDER_PROPERTY).stringType().noDefaultValue();

  /** Takes each setting from the first configuration that has it. */
  public static Settings of(ReadableConfig... configurations) {
    return new Settings(
        first(configurations, ENABLED).orElse(true),
        first(configurations, STRICT).orElse(false),
        first(configurations, MEMORY).orElse(null),
        first(configurations, LIBRARY_FOLDER).orElse(null),
        first(configurations, CoreOptions.TMP_DIRS).orElse(null));
  }

  private static <T> Optional<T> first(ReadableConfig[] configurations, ConfigOption<T> option) {
    return Arrays.stream(configurations).flatMap(c -> c.getOptional(option).stream()).findFirst();
  }

  /** Loads the engine if need be, and says why it cannot run in this process, if it cannot. */
  public Optional<String> loadFailure() {
    if (libraryFolder != null) {
      System.setProperty(Library.FOLDER_PROPERTY, libraryFolder);
    }
    return Engine.loadFailure();
  }

  /** The native memory of all the process's tasks together. */
  public long memoryBytes() {
    return memory == null ? Runtime.getRuntime().maxMemory() / 4 : memory.getBytes();
  }

  /** Logs why some work is left to Iceberg's own code, or throws in strict mode. */
  public void fallBack(String work, String reason) {
    String message = "Serac fallback: " + work + " runs on stock Iceberg, because " + reason;
    if (strict) {
      throw new UnsupportedOperationException(message + ". serac.strict makes that an error.");
    }
    LoggerFactory.getLogger("io.serac.flink").warn(message);
  }

  Path newSpillPath() {
    String[] folders =
        ConfigurationUtils.splitPaths(
            spillFolders == null ? CoreOptions.TMP_DIRS.defaultValue() : spillFolders);
    String folder = folders[ThreadLocalRandom.current().nextInt(folders.length)];
    return Path.of(folder, "serac-spill-" + UUID.randomUUID());
  }
}
