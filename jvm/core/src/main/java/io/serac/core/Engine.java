package io.serac.core;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.Optional;

/** Loads the engine from the jar. The native methods mirror serac.h, and take raw handles. */
public final class Engine {
  /** The system property that names the folder in which the library is unpacked for a moment. */
  public static final String FOLDER_PROPERTY = "serac.libraryFolder";

  private static final Optional<String> LOAD_FAILURE = load();

  private Engine() {}

  /** Says why the engine cannot run in this process, if it cannot. */
  public static Optional<String> loadFailure() {
    return LOAD_FAILURE;
  }

  static void requireLoaded() {
    if (LOAD_FAILURE.isPresent()) {
      throw new IllegalStateException(LOAD_FAILURE.get());
    }
  }

  private static Optional<String> load() {
    String platform =
        System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0]
            + "-"
            + System.getProperty("os.arch").replace("x86_64", "amd64");
    String resource = "/io/serac/native/" + platform + "/libserac_jni.so";
    String folder = System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir"));
    try (InputStream library = Engine.class.getResourceAsStream(resource)) {
      if (library == null) {
        return Optional.of("this jar has no engine for " + platform);
      }
      Path file = Files.createTempFile(Path.of(folder).toAbsolutePath(), "libserac", ".so");
      try {
        Files.copy(library, file, StandardCopyOption.REPLACE_EXISTING);
        System.load(file.toString());
      } finally {
        Files.delete(file);
      }
      return Optional.empty();
    } catch (IOException | UnsatisfiedLinkError e) {
      return Optional.of(
          ("the engine did not load from %s (%s); if that folder is read-only or mounted noexec,"
                  + " set %3$s (in Spark, spark.%3$s) to one that is neither")
              .formatted(folder, e, FOLDER_PROPERTY));
    }
  }

  static native long parsePlan(byte[] message);

  static native void freePlan(long plan);

  static native long buildShared(byte[] message, Host host);

  static native long openTask(long plan, Host host, long[] shared);

  static native long nextBatch(long task);

  static native byte[] copy(long address, int size);

  static native byte[] nextBlock(long task, int[] partition);

  static native void writeBlocks(long task, byte[] path, long[] sizes);

  static native void giveBack(long task, long bytes);

  static native long[] metrics(long task);

  static native String metricName(int place);

  static native long peakBytes(long task);

  static native long spilledMemory(long task);

  static native String gpuNote(long task);

  static native void cancel(long task);

  /** Frees a task or a shared object. */
  static native void close(long handle);
}
