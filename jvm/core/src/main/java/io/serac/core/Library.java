package io.serac.core;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Loads the engine from the jar, through the first folder that is writable and not noexec. */
public final class Library {
  /** The system property that names the first folder to try. */
  public static final String FOLDER_PROPERTY = "serac.libraryFolder";

  private static volatile Optional<String> failure;

  private Library() {}

  /**
   * Says why the engine cannot run in this process, if it cannot. Only the first call tries, with
   * the host's own scratch folders ahead of those that any process may have.
   */
  public static Optional<String> load(List<String> hostFolders) {
    if (failure == null) {
      synchronized (Library.class) {
        if (failure == null) {
          failure = loadThroughAny(folders(hostFolders));
        }
      }
    }
    return failure;
  }

  private static List<String> folders(List<String> hostFolders) {
    return Stream.of(
            Stream.of(FOLDER_PROPERTY, "java.io.tmpdir").map(System::getProperty),
            hostFolders.stream(),
            Stream.of("user.dir", "user.home").map(System::getProperty),
            Stream.of("/var/tmp", "/dev/shm"))
        .flatMap(folders -> folders)
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  private static Optional<String> loadThroughAny(List<String> folders) {
    String platform =
        System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0]
            + "-"
            + System.getProperty("os.arch").replace("x86_64", "amd64");
    URL library = Library.class.getResource("/io/serac/native/" + platform + "/libserac_jni.so");
    if (library == null) {
      return Optional.of("this jar has no engine for " + platform);
    }
    List<Throwable> causes = new ArrayList<>();
    for (String folder : folders) {
      try {
        loadThrough(Path.of(folder), library);
        return Optional.empty();
      } catch (IOException | InvalidPathException | UnsatisfiedLinkError cause) {
        causes.add(cause);
      }
    }
    return Optional.of(
        ("the engine did not load from any of %s (%s); if they are all read-only or mounted noexec,"
                + " set %3$s (in Spark, spark.%3$s) to a folder that is neither")
            .formatted(folders, causes.get(0), FOLDER_PROPERTY));
  }

  private static void loadThrough(Path folder, URL library) throws IOException {
    Path file = Files.createTempFile(folder.toAbsolutePath(), "libserac", ".so");
    try {
      try (InputStream packed = library.openStream();
          OutputStream unpacked = Files.newOutputStream(file)) {
        packed.transferTo(unpacked);
      }
      System.load(file.toString());
    } finally {
      Files.delete(file);
    }
  }
}
