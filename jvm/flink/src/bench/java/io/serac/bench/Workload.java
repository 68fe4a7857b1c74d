package io.serac.bench;

import java.util.concurrent.Callable;

/** Something to time, on stock or on Serac. */
interface Workload {
  /** The answer is worked out afterwards, and only if it is asked for. */
  record Run(double seconds, Callable<Object> answer) {}

  /** The timed part of a run. */
  interface Step {
    void run() throws Exception;
  }

  Run run(boolean isSerac) throws Exception;

  /** What it computes, by which the engines are compared. */
  default Object answer(boolean isSerac) throws Exception {
    return run(isSerac).answer().call();
  }

  static double time(Step step) throws Exception {
    long start = System.nanoTime();
    step.run();
    return (System.nanoTime() - start) / 1e9;
  }
}
