package io.serac.core;

import java.util.function.LongConsumer;

/** Something read-only in the engine that many tasks use: a parsed plan or a shared object. */
public final class NativeObject implements AutoCloseable {
  /** Stands for a shared object that there was no memory for. */
  public static final NativeObject ABSENT = new NativeObject(0, handle -> {});

  private final long handle;
  private final LongConsumer free;

  private NativeObject(long handle, LongConsumer free) {
    this.handle = handle;
    this.free = free;
  }

  /** Parses a Plan message. */
  public static NativeObject parsePlan(byte[] message) {
    Engine.requireLoaded();
    return new NativeObject(Engine.parsePlan(message), Engine::freePlan);
  }

  /** Throws what the engine would throw on starting a task of this Plan message. */
  public static void checkPlan(byte[] message) {
    try (NativeObject plan = parsePlan(message)) {
      Engine.checkPlan(plan.handle);
    }
  }

  /** Builds from a SharedBuild message. The host is kept until close, for its budget. */
  public static NativeObject buildShared(byte[] message, Host host) {
    Engine.requireLoaded();
    try {
      return new NativeObject(Engine.buildShared(message, host), Engine::close);
    } catch (EngineException e) {
      throw e.asStock();
    }
  }

  long handle() {
    return handle;
  }

  /** To be called once, after every task that uses this object is closed. */
  @Override
  public void close() {
    free.accept(handle);
  }
}
