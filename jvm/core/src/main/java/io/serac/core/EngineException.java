package io.serac.core;

import java.nio.charset.StandardCharsets;

/** A failure inside the engine. */
public final class EngineException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** In the order of SeracErrorKind in serac.h. */
  public enum Kind {
    PLAN,
    MEMORY,
    FILE,
    BLOCK,
    VALUE,
    HOST,
    CANCELLED
  }

  private final Kind kind;
  private final int site;
  private final byte[][] operands;

  /** Called by the engine. */
  EngineException(int kind, byte[] message, int site, byte[][] operands) {
    super(new String(message, StandardCharsets.UTF_8));
    this.kind = Kind.values()[kind];
    this.site = site;
    this.operands = operands;
  }

  public Kind kind() {
    return kind;
  }

  /** For {@link Kind#VALUE}, the host's number for the expression that failed. */
  public int site() {
    return site;
  }

  /** For {@link Kind#VALUE}, what it failed on. A null element is a null. */
  public byte[][] operands() {
    return operands;
  }
}
