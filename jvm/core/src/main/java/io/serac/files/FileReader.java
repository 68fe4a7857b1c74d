package io.serac.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Serves the engine's byte ranges from a store. Whenever a file is opened, the footers of the next
 * ones are fetched, or all of them if they are small. Whenever one is closed, the parts of the next
 * ones that match what was read of it are. It belongs to the task's thread.
 */
public final class FileReader implements Closeable {
  /** The number of files fetched ahead grows from few, so that a LIMIT wastes little. */
  private static final int FIRST_FILES_AHEAD = 4;

  private static final int MAX_FILES_AHEAD = 64;
  private static final int FILES_GUESSED_AHEAD = 8;

  private final FileStore store;
  private final List<FilePart> parts;
  private final Fetcher fetcher;

  /** Where in {@link #parts} each file comes. */
  private final Map<String, NavigableSet<Integer>> places = new HashMap<>();

  private final Map<String, FetchedFile> open = new HashMap<>();

  /** Files that the engine has not opened yet, by place. */
  private final NavigableMap<Integer, FetchedFile> ahead = new TreeMap<>();

  private int filesAhead = FIRST_FILES_AHEAD;
  private int nextPlace;

  /** The parts are in the order of reading. Any may be left out, and another order costs time. */
  public FileReader(FileStore store, List<FilePart> parts, Fetcher fetcher) {
    this.store = store;
    this.parts = parts.stream().distinct().toList();
    this.fetcher = fetcher;
    for (int place = 0; place < this.parts.size(); place++) {
      places.computeIfAbsent(this.parts.get(place).location(), name -> new TreeSet<>()).add(place);
    }
  }

  /** Opens a file and returns its size. */
  public long open(String location) throws IOException {
    close(location);
    try {
      int place = takePlace(location);
      FetchedFile file = ahead.remove(place);
      open.put(location, file != null ? file : new FetchedFile(store, parts.get(place), fetcher));
      fetchAfter(place);
      return open.get(location).open();
    } catch (IOException | RuntimeException e) {
      throw unreadable(location, e);
    }
  }

  /** The earliest that is still to come. The last one stays, for a file that is opened again. */
  private int takePlace(String location) {
    NavigableSet<Integer> candidates = places.get(location);
    Integer coming = candidates.ceiling(ahead.isEmpty() ? nextPlace : ahead.firstKey());
    int place = coming != null ? coming : candidates.last();
    if (candidates.size() > 1) {
      candidates.remove(place);
    }
    return place;
  }

  /** Files are passed over when a runtime filter rules them out, or their deletes are shared. */
  private void fetchAfter(int place) {
    Map<Integer, FetchedFile> passed = ahead.headMap(place - FIRST_FILES_AHEAD);
    passed.values().forEach(FetchedFile::close);
    passed.clear();
    nextPlace = Math.max(nextPlace, place + 1);
    int end = Math.min(parts.size(), place + 1 + filesAhead);
    filesAhead = Math.min(filesAhead * 2, MAX_FILES_AHEAD);
    while (nextPlace < end && fetcher.hasAmpleRoom(parts.get(nextPlace).openingSize())) {
      try {
        ahead.put(nextPlace, new FetchedFile(store, parts.get(nextPlace), fetcher));
      } catch (RuntimeException e) {
        return; // It fails again, under its own name, if the engine gets that far.
      }
      nextPlace++;
    }
  }

  /** Fills the buffer from a file. */
  public void read(String location, long offset, ByteBuffer destination) throws IOException {
    if (!open.containsKey(location)) {
      open(location); // Another reader of the same file has closed it.
    }
    try {
      open.get(location).read(offset, destination);
    } catch (IOException | RuntimeException e) {
      throw unreadable(location, e);
    }
  }

  /** The longest range of an open file to fetch at once. */
  public long requestBytes(String location) {
    return open.get(location).requestBytes();
  }

  /** Starts to fetch a range of an open file if there is room, and returns whether it is held. */
  public boolean fetch(String location, long offset, int size) {
    return open.containsKey(location) && open.get(location).fetch(offset, size);
  }

  /** Drops the range that was fetched from an offset. */
  public void drop(String location, long offset) {
    Optional.ofNullable(open.get(location)).ifPresent(file -> file.drop(offset));
  }

  /** Gives back all memory. Reading goes on. */
  public void dropAll() {
    open.values().forEach(FetchedFile::dropAll);
    ahead.values().forEach(FetchedFile::dropAll);
  }

  private static IOException unreadable(String location, Exception cause) {
    return new IOException("cannot read " + location + ": " + cause, cause);
  }

  /** Closes a file, if it is open. */
  public void close(String location) {
    FetchedFile file = open.remove(location);
    if (file != null) {
      file.close();
      ahead.values().stream().limit(FILES_GUESSED_AHEAD).forEach(next -> next.fetchLike(file));
    }
  }

  @Override
  public void close() {
    dropAll();
    open.values().forEach(FetchedFile::close);
    ahead.values().forEach(FetchedFile::close);
    open.clear();
    ahead.clear();
  }
}
