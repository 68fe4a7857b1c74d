package io.serac.iceberg;

import io.serac.iceberg.Fetcher.Fetch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.io.FileIO;

/** A file, with the ranges of it that have been fetched ahead. It belongs to the task's thread. */
final class FetchedFile implements Closeable {
  private final FilePart part;
  private final Fetcher fetcher;
  private final StoredFile file;
  private final NavigableMap<Long, Fetch> fetches = new TreeMap<>();
  private Optional<Fetch> opening;

  /** Starts to fetch what the engine reads first. */
  FetchedFile(FileIO io, FilePart part, Fetcher fetcher) {
    this.part = part;
    this.fetcher = fetcher;
    StoredFile stored = new StoredFile(io.newInputFile(part.location(), part.size()));
    long offset = part.openingOffset();
    int size = (int) part.openingSize();
    this.file = stored;
    this.opening =
        fetcher.start(
            offset,
            part.openingSize(),
            () -> part.blob() ? stored.read(offset, size) : stored.readEnd(offset, size));
  }

  /** The manifest's size if the opening bytes bear it out. */
  long size() throws IOException {
    boolean confirmed = opening.isPresent() && opening.get().await().isPresent();
    return confirmed ? part.size() : file.size();
  }

  /** Returns whether the range is held. What the opening bytes have of it is not fetched again. */
  boolean fetch(long offset, int size) {
    long end =
        opening
            .filter(first -> first.end >= offset + size)
            .map(first -> Math.min(first.offset, offset + size))
            .orElse(offset + size);
    if (end <= offset || fetches.containsKey(offset)) {
      return true;
    }
    Optional<Fetch> started =
        fetcher.start(offset, end - offset, () -> file.read(offset, (int) (end - offset)));
    started.ifPresent(fetch -> fetches.put(offset, fetch));
    return started.isPresent();
  }

  void drop(long offset) {
    Optional.ofNullable(fetches.remove(offset)).ifPresent(Fetch::drop);
  }

  void dropAll() {
    fetches.values().forEach(Fetch::drop);
    fetches.clear();
    opening.ifPresent(Fetch::drop);
    opening = Optional.empty();
  }

  /** Fills the buffer from the fetched ranges, and reads what they lack. */
  void read(long offset, ByteBuffer destination) throws IOException {
    long end = offset + destination.remaining();
    while (destination.hasRemaining()) {
      long next = end - destination.remaining();
      Optional<Fetch> fetch = fetchAt(next);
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

  private Optional<Fetch> fetchAt(long offset) {
    return opening
        .filter(first -> first.offset <= offset && offset < first.end)
        .or(() -> Optional.ofNullable(fetches.floorEntry(offset)).map(Map.Entry::getValue))
        .filter(fetch -> offset < fetch.end);
  }

  private long gapEnd(long offset) {
    long fetched = Optional.ofNullable(fetches.higherKey(offset)).orElse(Long.MAX_VALUE);
    return opening
        .filter(first -> first.offset > offset)
        .map(first -> Math.min(first.offset, fetched))
        .orElse(fetched);
  }

  @Override
  public void close() {
    dropAll();
    file.close();
  }
}
