package io.serac.flink.runtime;

import java.util.Optional;

/** Says why some work must be left to Iceberg's own code. */
public final class Unsupported extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Unsupported(String reason) {
    super(reason);
  }

  public static void throwIfAny(Optional<String> reason) {
    if (reason.isPresent()) {
      throw new Unsupported(reason.get());
    }
  }
}
