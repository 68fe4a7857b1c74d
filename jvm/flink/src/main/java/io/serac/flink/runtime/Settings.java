package io.serac.flink.runtime;

import io.serac.core.Engine;
import io.serac.core.Library;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job's settings, which travel to its tasks. docs/flink.md describes them. Those that are null
 * take their defaults from the process that runs the task.
 */
public record Settings(
    boolean enabled,
    boolean strict,
    boolean operators,
    MemorySize memory,
    MemorySize stateCache,
    String libraryFolder,
    String spillFolders)
    implements Serializable {

  private static final ConfigOption<Boolean> ENABLED =
      ConfigOptions.key("serac.enabled").booleanType().noDefaultValue();
  private static final ConfigOption<Boolean> STRICT =
      ConfigOptions.key("serac.strict").booleanType().noDefaultValue();
  private static final ConfigOption<Boolean> OPERATORS =
      ConfigOptions.key("serac.operators.enabled").booleanType().noDefaultValue();
  private static final ConfigOption<MemorySize> STATE_CACHE =
      ConfigOptions.key("serac.operators.cache.size").memoryType().noDefaultValue();
  private static final ConfigOption<MemorySize> MEMORY =
      ConfigOptions.key("serac.memory.size").memoryType().noDefaultValue();
  private static final ConfigOption<String> LIBRARY_FOLDER =
      ConfigOptions.key(Library.FOLDER_PROPERTY).stringType().noDefaultValue();
  private static final List<String> KEYS =
      Stream.of(ENABLED, STRICT, OPERATORS, STATE_CACHE, MEMORY, LIBRARY_FOLDER)
          .map(ConfigOption::key)
          .toList();
  private static final Set<String> REPORTED_KEYS = ConcurrentHashMap.newKeySet();
  public static final Logger LOG = LoggerFactory.getLogger("io.serac.flink");

  /** Takes each setting from the first configuration that has it. */
  public static Settings of(ReadableConfig... configurations) {
    Arrays.stream(configurations).forEach(Settings::warnOfUnknownKeys);
    return new Settings(
        first(configurations, ENABLED).orElse(true),
        first(configurations, STRICT).orElse(false),
        first(configurations, OPERATORS).orElse(true),
        first(configurations, MEMORY).orElse(null),
        first(configurations, STATE_CACHE).orElse(null),
        first(configurations, LIBRARY_FOLDER).orElse(null),
        first(configurations, CoreOptions.TMP_DIRS).orElse(null));
  }

  private static void warnOfUnknownKeys(ReadableConfig configuration) {
    for (String key : configuration.toMap().keySet()) {
      if (key.startsWith("serac.") && !KEYS.contains(key) && REPORTED_KEYS.add(key)) {
        LOG.warn("Serac ignores the setting {}. It has only {}.", key, String.join(", ", KEYS));
      }
    }
  }

  /** The same, but for whether a fallback is an error. */
  public Settings withStrict(boolean isStrict) {
    return new Settings(
        enabled, isStrict, operators, memory, stateCache, libraryFolder, spillFolders);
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
    report(work + " runs on stock Iceberg, because " + reason);
  }

  /** The same for an operator that is left to Flink. */
  public void leaveToFlink(String operator, String reason) {
    report(operator + " runs in Flink, because " + reason);
  }

  private void report(String fallback) {
    String message = "Serac fallback: " + fallback;
    if (strict) {
      throw new UnsupportedOperationException(message + ". serac.strict makes that an error.");
    }
    LOG.warn(message);
  }

  Path newSpillPath() {
    String[] folders =
        ConfigurationUtils.splitPaths(
            spillFolders == null ? CoreOptions.TMP_DIRS.defaultValue() : spillFolders);
    String folder = folders[ThreadLocalRandom.current().nextInt(folders.length)];
    return Path.of(folder, "serac-spill-" + UUID.randomUUID());
  }
}
