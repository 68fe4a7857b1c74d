package io.serac.suites;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Prints a line of JSON as each test starts and ends, and as each suite ends. */
final class Report {
  private final PrintStream output;
  private long startNanos = System.nanoTime();

  Report(PrintStream output) {
    this.output = output;
  }

  void started(String test) {
    Probe.takeRanNatively();
    startNanos = System.nanoTime();
    output.println(event("started").put("name", test));
  }

  void passed(String test) {
    ended(test, "passed", "");
  }

  void skipped(String test) {
    ended(test, "skipped", "");
  }

  void failed(String test, Throwable failure) {
    ended(test, "failed", ExceptionUtils.getStackTrace(failure));
  }

  /** For a failure outside any test. */
  void suiteFailed(Throwable failure) {
    failed("(the suite)", failure);
  }

  void suiteEnded() {
    output.println(event("finished"));
  }

  private void ended(String test, String status, String trace) {
    output.println(
        event("ended")
            .put("name", test)
            .put("status", status)
            .put("native", Probe.takeRanNatively())
            .put("seconds", (System.nanoTime() - startNanos) / 1e9)
            .put("trace", trace));
  }

  private static ObjectNode event(String kind) {
    return JsonNodeFactory.instance.objectNode().put("event", kind);
  }
}
