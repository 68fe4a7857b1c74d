package io.serac.iceberg.write;

/** Says why the engine cannot carry out a write. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Refusal(String reason) {
    super(reason);
  }

  static void unless(boolean condition, String reason) {
    if (!condition) {
      throw new Refusal(reason);
    }
  }
}
