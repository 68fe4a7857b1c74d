package io.serac.flink.commit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class FlushesTest {
  private final Flushes<String> flushes = new Flushes<>();

  private void assertCommits(String expected, long checkpoint) {
    assertEquals(expected, flushes.take(checkpoint).toString());
  }

  @Test
  void onlyFlushesOfTheSameWriterAreKeptApart() {
    flushes.resumeAfter(4);
    flushes.add(5, 0, "a");
    flushes.add(6, 1, "b");
    flushes.add(7, 0, "c");
    flushes.add(7, 1, "d");
    assertCommits("{6=[a, b], 9=[c, d]}", 9);
    assertCommits("{10=[]}", 10);
  }

  @Test
  void aWriterThatIsAheadWaitsForItsOwnCheckpoint() {
    flushes.add(1, 0, "a");
    flushes.add(2, 0, "b");
    flushes.add(1, 1, "c");
    assertCommits("{1=[a, c]}", 1);
    flushes.add(Flushes.END_OF_INPUT, 1, "d");
    assertCommits("{2=[b, d]}", 2);
  }

  /** A writer without state counts from one after a restore. */
  @Test
  void noIdIsUsedTwice() {
    flushes.resumeAfter(7);
    flushes.add(1, 0, "a");
    assertEquals(8, flushes.firstCoveringAll());
    flushes.add(8, 1, "b");
    flushes.add(9, 1, "c");
    assertCommits("{8=[a, b], 9=[c]}", flushes.firstCoveringAll());
    assertCommits("{}", 9);
  }
}
