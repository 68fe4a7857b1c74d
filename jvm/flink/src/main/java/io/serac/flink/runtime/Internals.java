package io.serac.flink.runtime;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;

/**
 * All reflection into Iceberg and Flink. Iceberg's builders make each job's topology, so operator
 * ids, state and metrics are stock's, and only parts inside are then replaced. Every method throws
 * {@link Unsupported} on a version that it does not know.
 */
public final class Internals {
  private static final String VERSION = "1.12.";

  /** The fields that only tasks reach, by Iceberg's class. The client reaches the others itself. */
  private static final Map<String, List<String>> TASK_FIELDS =
      Map.of(
          "IcebergFilesCommitter", List.of("maxCommittedCheckpointId"),
          "IcebergWriteAggregator", List.of("lastCheckpointId"),
          "IcebergSinkWriter", List.of("taskWriterFactory", "subTaskId", "attemptId", "writer"),
          "dynamic.DynamicWriteResultAggregator", List.of("lastCheckpointId"),
          "dynamic.DynamicWriter", List.of("taskWriterFactories"),
          "FlinkFileWriterFactory", List.of("table", "writerProperties"),
          "RowDataTaskWriterFactory",
              List.of(
                  "tableSupplier",
                  "flinkSchema",
                  "schema",
                  "spec",
                  "format",
                  "targetFileSizeBytes",
                  "equalityFieldIds",
                  "upsert",
                  "fileWriterFactory",
                  "outputFileFactory"));

  private Internals() {}

  private interface Access<T> {
    T run() throws ReflectiveOperationException;
  }

  @SuppressWarnings("unchecked")
  public static <T> T get(Object owner, String name) {
    return checked(owner, () -> (T) field(owner.getClass(), name).get(owner));
  }

  public static void set(Object owner, String name, Object value) {
    checked(
        owner,
        () -> {
          field(owner.getClass(), name).set(owner, value);
          return null;
        });
  }

  /** Calls a method without parameters, which the given class declares. */
  @SuppressWarnings("unchecked")
  public static <T> T call(Class<?> kind, Object owner, String name) {
    return checked(
        owner,
        () -> {
          Method method = kind.getDeclaredMethod(name);
          method.setAccessible(true);
          return (T) method.invoke(owner);
        });
  }

  private static Field field(Class<?> kind, String name) throws NoSuchFieldException {
    for (Class<?> level = kind; level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    throw new NoSuchFieldException(kind.getName() + "." + name);
  }

  /** Lets the client fall back, where a sink's tasks could only fail. */
  public static void requireKnownSinks() {
    requireKnownVersion();
    try {
      for (var fields : TASK_FIELDS.entrySet()) {
        Class<?> kind =
            Class.forName(
                "org.apache.iceberg.flink.sink." + fields.getKey(),
                false,
                RowDataTaskWriterFactory.class.getClassLoader());
        for (String name : fields.getValue()) {
          field(kind, name);
        }
      }
      RowDataTaskWriterFactory.class.getDeclaredMethod("refreshTable");
      StreamTask.class.getDeclaredMethod("areCheckpointsWithFinishedTasksEnabled");
    } catch (ReflectiveOperationException e) {
      throw unexpected(e);
    }
  }

  private static Unsupported unexpected(ReflectiveOperationException cause) {
    return new Unsupported("this build of Iceberg or Flink is not as expected: " + cause);
  }

  private static void requireKnownVersion() {
    String version = IcebergBuild.version();
    if (!version.startsWith(VERSION)) {
      throw new Unsupported("Serac needs Iceberg " + VERSION + "x, and this is " + version);
    }
  }

  /** A job on other connectors may have no Iceberg at all. */
  private static <T> T checked(Object owner, Access<T> access) {
    if (owner.getClass().getName().startsWith("org.apache.iceberg.")) {
      requireKnownVersion();
    }
    try {
      return access.run();
    } catch (ReflectiveOperationException e) {
      throw unexpected(e);
    }
  }
}
