package io.serac.suites;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * A suite to run.
 *
 * @param host "spark" or "iceberg"
 * @param className the name under the host's package
 * @param options what follows each "+" in the suite's name
 * @param include found in the name of each test that is to run
 * @param exclude found in the name of none, unless it is null
 * @param stock whether to leave the plugin out
 */
record Request(
    String host,
    String className,
    Set<String> options,
    Pattern include,
    Pattern exclude,
    boolean stock) {

  boolean wants(String test) {
    return include.matcher(test).find() && (exclude == null || !exclude.matcher(test).find());
  }
}
