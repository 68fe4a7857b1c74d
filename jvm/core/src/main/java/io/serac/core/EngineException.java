package io.serac.core;

import java.nio.charset.StandardCharsets;
import java.util.UUID;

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
    CANCELLED,
    ARGUMENT,
    UUID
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

  /**
   * The exception that Iceberg would throw, where it has a well-known one; else this. That one has
   * this among its suppressed, since only this names the file or the field.
   */
  RuntimeException asStock() {
    try {
      if (kind == Kind.ARGUMENT) {
        throw new IllegalArgumentException(new String(operands[0], StandardCharsets.UTF_8));
      }
      if (kind == Kind.UUID) {
        UUID.fromString(new String(operands[0], StandardCharsets.UTF_8));
      }
      return this;
    } catch (IllegalArgumentException stock) {
      stock.addSuppressed(this);
      return stock;
    }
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
