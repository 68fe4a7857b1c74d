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
  private final int hostExpression;
  private final byte[][] operands;

  /** Called by the engine. */
  EngineException(int kind, byte[] message, int hostExpression, byte[][] operands) {
    super(new String(message, StandardCharsets.UTF_8));
    this.kind = Kind.values()[kind];
    this.hostExpression = hostExpression;
    this.operands = operands;
  }

  public Kind kind() {
    return kind;
  }

  /** For {@link Kind#VALUE}, the host's number for the expression that failed. */
  public int hostExpression() {
    return hostExpression;
  }

  /** For {@link Kind#VALUE}, what it failed on. A null element is a null. */
  public byte[][] operands() {
    return operands;
  }
}
