package io.serac.core;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Native objects that the tasks of one process share. Each is made by the first task that needs it,
 * and freed once no task has used it for a while, or sooner if memory is short. Waiting for the
 * host to drop its broadcast instead would tie native memory to the driver's garbage collector.
 */
public final class ObjectCache {
  /** How long an object stays {@link NativeObject#ABSENT} before a task tries to make it again. */
  private static final Duration RETRY_DELAY = Duration.ofSeconds(5);

  private final Map<Object, Entry> entries = new HashMap<>();
  private long madeCount;

  private static final class Entry {
    private NativeObject object; // null while it is being made
    private int users = 1;
    private long madeNanos;
    private long idleSinceNanos;

    private boolean isExpired(long nowNanos, Duration idle) {
      return object == NativeObject.ABSENT
          ? nowNanos - madeNanos >= RETRY_DELAY.toNanos()
          : users == 0 && nowNanos - idleSinceNanos >= idle.toNanos();
    }
  }

  /** One task's hold on an object. */
  public final class Lease implements AutoCloseable {
    private Entry entry;

    private Lease(Entry entry) {
      this.entry = entry;
    }

    public NativeObject object() {
      return entry.object;
    }

    @Override
    public void close() {
      synchronized (ObjectCache.this) {
        if (entry != null) {
          entry.users--;
          entry.idleSinceNanos = System.nanoTime();
          entry = null;
        }
      }
    }
  }

  /**
   * Leases the object for a key, and makes it if need be. If another thread is making it, waits, or
   * returns null when told not to wait. If that thread fails, this one tries in its turn.
   */
  public Lease lease(Object key, Supplier<NativeObject> make, boolean wait)
      throws InterruptedException {
    Entry created = new Entry();
    synchronized (this) {
      for (Entry entry = entries.get(key); entry != null; entry = entries.get(key)) {
        if (entry.object != null) {
          entry.users++;
          return new Lease(entry);
        }
        if (!wait) {
          return null;
        }
        wait();
      }
      entries.put(key, created);
    }
    NativeObject object = null;
    try {
      object = make.get();
    } finally {
      publish(key, created, object);
    }
    return new Lease(created);
  }

  private synchronized void publish(Object key, Entry entry, NativeObject object) {
    entry.object = object;
    entry.madeNanos = System.nanoTime();
    if (object == null) {
      entries.remove(key);
    } else if (object != NativeObject.ABSENT) {
      madeCount++;
    }
    notifyAll();
  }

  /** Frees the objects that no task has used for this long. */
  public void freeIdle(Duration idle) {
    List<NativeObject> expired = new ArrayList<>();
    synchronized (this) {
      long now = System.nanoTime();
      entries.values().removeIf(entry -> entry.isExpired(now, idle) && expired.add(entry.object));
    }
    expired.forEach(NativeObject::close);
  }

  /** Returns how many objects have ever been made. */
  public synchronized long madeCount() {
    return madeCount;
  }

  /** Returns how many objects are held. */
  public synchronized int size() {
    return (int) entries.values().stream().filter(e -> e.object != NativeObject.ABSENT).count();
  }
}
