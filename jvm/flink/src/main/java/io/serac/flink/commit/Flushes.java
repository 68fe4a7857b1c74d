package io.serac.flink.commit;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * What writers have flushed since a checkpoint, and the commits that it must go in.
 *
 * <p>A writer flushes for every barrier that it sees, also for those that are aborted before they
 * get further. Equality deletes miss the files of their own commit, so two flushes of one writer
 * never share one. Iceberg knows a commit by a checkpoint's id, and drops any whose id it has seen.
 */
final class Flushes<T> {
  /** The tag of files that belong to whichever checkpoint comes next. */
  static final long END_OF_INPUT = Long.MAX_VALUE;

  private record Flush<T>(long tag, int writer, T files) {}

  private final List<Flush<T>> pending = new ArrayList<>();
  private long lastId;

  /** Says that the ids up to this checkpoint's are used. */
  void resumeAfter(long checkpoint) {
    lastId = checkpoint;
  }

  /** The tag is the checkpoint that the writer flushed for, as far as it knew. */
  void add(long tag, int writer, T files) {
    pending.add(new Flush<>(tag, writer, files));
  }

  /** The earliest checkpoint to come that covers all flushes, none of which is END_OF_INPUT. */
  long firstCoveringAll() {
    return pending.stream().mapToLong(Flush::tag).reduce(lastId + 1, Math::max);
  }

  /**
   * Removes what a checkpoint covers, and returns it by commit. The last commit has the
   * checkpoint's id, and may be empty. There is none if that id is used.
   */
  NavigableMap<Long, List<T>> take(long checkpoint) {
    NavigableMap<Long, List<T>> commits = new TreeMap<>();
    if (checkpoint <= lastId) {
      return commits;
    }
    NavigableMap<Long, List<Flush<T>>> due = new TreeMap<>();
    due.put(checkpoint, new ArrayList<>());
    for (Flush<T> flush : pending) {
      long id = flush.tag == END_OF_INPUT ? checkpoint : Math.max(flush.tag, lastId + 1);
      due.computeIfAbsent(id, unused -> new ArrayList<>()).add(flush);
    }
    pending.clear();
    // Without alignment, a writer may be ahead of the checkpoint. A restore repeats those rows.
    due.tailMap(checkpoint, false).values().forEach(pending::addAll);
    Set<Integer> writers = new HashSet<>();
    due.headMap(checkpoint, true)
        .forEach(
            (id, flushes) -> {
              List<T> files = new ArrayList<>();
              if (commits.isEmpty() || flushes.stream().anyMatch(f -> writers.contains(f.writer))) {
                writers.clear();
              } else {
                files.addAll(commits.pollLastEntry().getValue());
              }
              flushes.forEach(flush -> writers.add(flush.writer));
              flushes.forEach(flush -> files.add(flush.files));
              commits.put(id, files);
            });
    lastId = checkpoint;
    return commits;
  }
}
