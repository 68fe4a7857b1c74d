package io.serac.files;

import io.serac.files.Fetcher.Fetch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A file, with the ranges of it that have been fetched ahead. It belongs to the task's thread. */
final class FetchedFile implements Closeable {
  /** In a larger file, the one round trip that a guess saves is a small part of the time. */
  private static final long LARGEST_GUESSED_FILE = 16 << 20;

  private static final int MOST_GUESSED_RANGES = 8;

  /** A guess is widened on each side by this share of the file. */
  private static final double GUESS_MARGIN = 0.03;

  private final FilePart part;
  private final Fetcher fetcher;
  private final ByteSource file;
  private Optional<Fetch> opening;

  /** What was fetched before the engine opened the file, and stays until it is closed. */
  private final List<Fetch> early = new ArrayList<>();

  /** By the offset that the engine gave. */
  private final Map<Long, Fetch> asked = new HashMap<>();

  /** The ends of the first ranges that the engine asked for, by their offsets. */
  private final NavigableMap<Long, Long> wanted = new TreeMap<>();

  /** Starts to fetch what the engine reads first. */
  FetchedFile(FileStore store, FilePart part, Fetcher fetcher) {
    this.part = part;
    this.fetcher = fetcher;
    this.file = store.file(part.location(), part.size());
    this.opening = start(part.openingOffset(), part.openingOffset() + part.openingSize());
    opening.ifPresent(early::add);
  }

  /** Starts the engine's reading, and returns the size. A blob needs only to lie inside. */
  long open() throws IOException {
    file.expectReads();
    if (part.blob()) {
      return Math.max(part.size(), part.start() + part.length());
    }
    if (opening.isPresent()) {
      opening.get().await(); // It finds the size on its way, and this wait can be cancelled.
    }
    return file.size();
  }

  /**
   * Fetches the same shares of this file as the engine wanted of another. A table's files have
   * their columns in one order and in like proportions, and a wrong guess only wastes its bytes.
   */
  void fetchLike(FetchedFile other) {
    if (!isGuessable() || !other.isGuessable() || early.size() != 1) {
      return;
    }
    double scale = (double) part.size() / other.part.size();
    long margin = (long) (part.size() * GUESS_MARGIN);
    other.wanted.forEach(
        (from, until) -> {
          long offset = firstLacking(Math.max(0, (long) (from * scale) - margin));
          long end = Math.min((long) (until * scale) + margin, part.openingOffset());
          if (fetcher.hasAmpleRoom(end - offset)) {
            start(offset, end).ifPresent(early::add);
          }
        });
  }

  private boolean isGuessable() {
    return !part.blob()
        && part.size() <= LARGEST_GUESSED_FILE
        && part.length() > part.size() / 2
        && wanted.size() <= MOST_GUESSED_RANGES;
  }

  /** Returns whether the range is held. Its ends are left out if they were fetched early. */
  boolean fetch(long offset, int size) {
    if (wanted.size() <= MOST_GUESSED_RANGES) {
      wanted.put(offset, offset + size);
    }
    long start = firstLacking(offset);
    long end = holding(early.stream(), offset + size - 1).map(f -> f.offset).orElse(offset + size);
    if (end <= start || asked.containsKey(offset)) {
      return true;
    }
    Optional<Fetch> started = start(start, end);
    started.ifPresent(fetch -> asked.put(offset, fetch));
    return started.isPresent();
  }

  private long firstLacking(long offset) {
    return holding(early.stream(), offset).map(fetch -> firstLacking(fetch.end)).orElse(offset);
  }

  private Optional<Fetch> start(long offset, long end) {
    return fetcher.start(offset, end - offset, () -> readNow(offset, (int) (end - offset)));
  }

  private byte[] readNow(long offset, int size) throws IOException {
    byte[] bytes = new byte[size];
    file.read(offset, bytes);
    return bytes;
  }

  /** The longest range to fetch at once. Two fit, so that one arrives while the other is read. */
  long requestBytes() {
    return Math.min(file.requestBytes(), fetcher.maxBytes() / 2);
  }

  void drop(long offset) {
    Optional.ofNullable(asked.remove(offset)).ifPresent(Fetch::drop);
  }

  void dropAll() {
    fetches().forEach(Fetch::drop);
    early.clear();
    asked.clear();
    opening = Optional.empty();
  }

  /** Fills the buffer from the fetched ranges, and reads what they lack. */
  void read(long offset, ByteBuffer destination) throws IOException {
    long end = offset + destination.remaining();
    while (destination.hasRemaining()) {
      long next = end - destination.remaining();
      Optional<Fetch> fetch = holding(fetches(), next);
      Optional<byte[]> bytes = fetch.isPresent() ? fetch.get().await() : Optional.empty();
      int size = (int) (Math.min(end, fetch.isPresent() ? fetch.get().end : gapEnd(next)) - next);
      if (bytes.isPresent()) {
        destination.put(bytes.get(), (int) (next - fetch.get().offset), size);
      } else {
        file.read(next, destination.slice(destination.position(), size));
        destination.position(destination.position() + size);
      }
    }
  }

  private Stream<Fetch> fetches() {
    return Stream.concat(early.stream(), asked.values().stream());
  }

  private static Optional<Fetch> holding(Stream<Fetch> fetches, long offset) {
    return fetches.filter(fetch -> fetch.offset <= offset && offset < fetch.end).findFirst();
  }

  private long gapEnd(long offset) {
    return fetches().mapToLong(f -> f.offset).filter(f -> f > offset).min().orElse(Long.MAX_VALUE);
  }

  @Override
  public void close() {
    dropAll();
    file.close();
  }
}
