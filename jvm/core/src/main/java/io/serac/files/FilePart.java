package io.serac.files;

/**
 * A part of a file that a task will read. The size is the whole file's, by its table. A blob is
 * read as it lies; any other part is a split of a file whose footer is read first.
 */
public record FilePart(String location, long size, long start, long length, boolean blob) {
  /** Up to this size, one request for all of a file costs less than a second round trip. */
  private static final int SMALL_FILE = 1 << 20;

  /** As much as the engine reads of a file's end to find its footer. */
  private static final int TAIL = 256 << 10;

  /** Where the bytes that the engine reads first begin. */
  long openingOffset() {
    if (blob) {
      return start;
    }
    return size <= SMALL_FILE ? 0 : size - TAIL;
  }

  /** How many they are. */
  long openingSize() {
    return blob ? length : size - openingOffset();
  }
}
