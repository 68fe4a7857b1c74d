package io.serac.files;

import java.io.InterruptedIOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs one task's reads ahead of time, on threads that the process shares, within the task's
 * memory.
 *
 * <p>A fetch fills an array of its own, which the task's thread later copies from. So no other
 * thread ever holds an address of the engine's, and a fetch that nobody wants any more can be left
 * to finish. All methods belong to the task's thread.
 */
public final class Fetcher {
  /** Fewer than the 50 connections that the AWS SDK pools for a client. */
  private static final int THREADS = 32;

  private static final long KILL_CHECK_MILLIS = 100;
  private static final ThreadPoolExecutor POOL = newPool();

  /** What fetches need from the task. */
  public interface Task {
    /** Books up to this many bytes, and returns how many it did. */
    long reserve(long bytes);

    /** Gives booked bytes back. */
    void release(long bytes);

    /** Throws if the task has been killed. */
    void checkKilled();
  }

  private final Task task;
  private long maxBytes;
  private long heldBytes;

  /** Holds up to {@code maxBytes}, if the task can spare them. */
  public Fetcher(Task task, long maxBytes) {
    this.task = task;
    this.maxBytes = maxBytes;
  }

  private static ThreadPoolExecutor newPool() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Fetcher::thread);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** It inherits no thread-local values, which would be those of whichever task came first. */
  private static Thread thread(Runnable work) {
    Thread thread = new Thread(null, work, "serac-io", 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Refuses all further fetches. */
  public void stop() {
    maxBytes = 0;
  }

  /** The most that may be held. */
  long maxBytes() {
    return maxBytes;
  }

  /** Whether this many more bytes would leave half the room free. */
  boolean hasAmpleRoom(long size) {
    return size <= maxBytes / 2 - heldBytes;
  }

  /** Starts a read of a range, if there is room for it. */
  Optional<Fetch> start(long offset, long size, Callable<byte[]> read) {
    if (size <= 0 || size > Math.min(maxBytes - heldBytes, Integer.MAX_VALUE / 2)) {
      return Optional.empty();
    }
    long granted = task.reserve(size);
    if (granted < size) {
      task.release(granted);
      return Optional.empty();
    }
    heldBytes += size;
    Fetch fetch = new Fetch(offset, offset + size, new FutureTask<>(withClassLoader(read)));
    POOL.execute(fetch.result);
    return Optional.of(fetch);
  }

  /** A store may load its client's classes through the thread's loader. */
  private static Callable<byte[]> withClassLoader(Callable<byte[]> read) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return () -> {
      Thread.currentThread().setContextClassLoader(loader);
      return read.call();
    };
  }

  /** A range of a file that is being read, or has been. */
  final class Fetch {
    final long offset;
    final long end;
    private final FutureTask<byte[]> result;

    private Fetch(long offset, long end, FutureTask<byte[]> result) {
      this.offset = offset;
      this.end = end;
      this.result = result;
    }

    /** Waits for the bytes. Empty after a failure, which a read on demand will meet and report. */
    Optional<byte[]> await() throws InterruptedIOException {
      if (!result.isDone() && POOL.getActiveCount() == THREADS) {
        result.run(); // rather than wait behind other tasks' fetches; no effect once it has begun
      }
      while (true) {
        try {
          return Optional.of(result.get(KILL_CHECK_MILLIS, TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
          task.checkKilled();
        } catch (ExecutionException e) {
          return Optional.empty();
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException("the task was interrupted");
        }
      }
    }

    /** Call it once. An interrupt could break a client that other tasks share, so there is none. */
    void drop() {
      result.cancel(false);
      heldBytes -= end - offset;
      task.release(end - offset);
    }
  }
}
