package io.serac.core;

import java.io.IOException;
import java.nio.ByteBuffer;

/** What the engine asks of its host; see SeracHost in serac.h. Exceptions pass through it. */
public interface Host {
  /** Adds up to {@code bytes} to the budget, and returns how many were granted. */
  long reserve(long bytes);

  /** Gives back bytes that were granted. */
  void release(long bytes);

  /** Lends bytes outside the budget for what cannot spill, and returns whether it had them. */
  default boolean borrow(long bytes) {
    return false;
  }

  /** Gives back bytes that were lent. */
  default void repay(long bytes) {}

  /** Says that the cache of files lacks room for these bytes: see {@link Engine#limitCache}. */
  default void growCache(long bytes) {}

  /** Returns an input's next chunk, or null at its end. */
  byte[] nextChunk(int input);

  /** Opens a file, whose location is in UTF-8, and returns its size, or -1 if it cannot. */
  long fileSize(byte[] location) throws IOException;

  /** Fills the buffer from a file, and returns whether it could. */
  boolean fileRead(byte[] location, long offset, ByteBuffer destination) throws IOException;

  /** Returns the longest range of an open file that {@link #fileFetch} should be given. */
  long fileRequestSize(byte[] location);

  /** Starts to fetch a range if there is room, and returns whether it is now held. */
  boolean fileFetch(byte[] location, long offset, int size);

  /** Drops a range that {@link #fileFetch} was given. */
  void fileDrop(byte[] location, long offset, int size);

  /** Drops all that is held for a file. */
  void fileClose(byte[] location);

  /** Evaluates an expression as host_request.h describes, and returns the reply. */
  byte[] evaluate(int hostExpression, byte[] request);

  /** Applies the {@link JavaMaths} of that ordinal to two columns of doubles, in the first. */
  default void maths(int function, ByteBuffer xs, ByteBuffer ys) {
    JavaMaths.values()[function].apply(xs, ys);
  }

  /** Prints a number whose digits depend on the version of Java. */
  default String printReal(double value, boolean isFloat) {
    return isFloat ? Float.toString((float) value) : Double.toString(value);
  }

  /** Appends to a temporary file, which the first call with its number creates. */
  void spillWrite(int file, ByteBuffer bytes) throws IOException;

  /** Fills the buffer from a temporary file. */
  void spillRead(int file, long offset, ByteBuffer destination) throws IOException;

  /** Removes a temporary file. */
  void spillRemove(int file) throws IOException;

  /** Creates a table's new file, given an OutputStart message. */
  void outputOpen(int file, ByteBuffer message) throws IOException;

  /** Appends to a new file. */
  void outputWrite(int file, ByteBuffer bytes) throws IOException;

  /** Completes a new file, given an OutputEnd message. */
  void outputClose(int file, ByteBuffer message) throws IOException;
}
