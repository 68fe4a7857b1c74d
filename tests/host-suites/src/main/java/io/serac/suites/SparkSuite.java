package io.serac.suites;

import java.util.HashMap;
import java.util.List;
import org.scalatest.Args;
import org.scalatest.Args$;
import org.scalatest.DynaTags;
import org.scalatest.Filter;
import org.scalatest.Filter$;
import org.scalatest.Suite;
import org.scalatest.events.Event;
import org.scalatest.events.TestCanceled;
import org.scalatest.events.TestFailed;
import org.scalatest.events.TestStarting;
import org.scalatest.events.TestSucceeded;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Set;
import scala.collection.immutable.Set$;
import scala.jdk.javaapi.CollectionConverters;

/** Runs one of Spark's suites, with ScalaTest. */
final class SparkSuite {
  private SparkSuite() {}

  static void run(Request request, Report report) throws ReflectiveOperationException {
    // These suites have no Iceberg tables.
    System.setProperty("spark.serac.jvmInput", "always");
    if (request.options().contains("jvmjoins")) {
      System.setProperty(
          "spark.serac.disabledOperators",
          "SortMergeJoin,ShuffledHashJoin,BroadcastHashJoin,BroadcastNestedLoopJoin");
    }
    if (request.options().contains("jvmscans")) {
      System.setProperty("spark.serac.disabledOperators", "FileScan");
    }
    Class<?> type = Class.forName("org.apache.spark.sql." + request.className());
    Suite suite = (Suite) type.getConstructor().newInstance();
    Args$ defaults = Args$.MODULE$;
    Args arguments =
        new Args(
            event -> forward(event, report),
            defaults.apply$default$2(),
            filter(suite, request),
            defaults.apply$default$4(),
            defaults.apply$default$5(),
            defaults.apply$default$6(),
            defaults.apply$default$7(),
            defaults.apply$default$8(),
            defaults.apply$default$9(),
            defaults.apply$default$10());
    suite.run(Option.empty(), arguments).waitUntilCompleted();
  }

  private static Filter filter(Suite suite, Request request) {
    Set<String> unwanted = Set$.MODULE$.from(CollectionConverters.asScala(List.of("unwanted")));
    HashMap<String, Set<String>> tags = new HashMap<>();
    for (String test : CollectionConverters.asJava(suite.testNames())) {
      if (!request.wants(test)) {
        tags.put(test, unwanted);
      }
    }
    Map<String, Set<String>> tagged = Map$.MODULE$.from(CollectionConverters.asScala(tags));
    DynaTags dynamic = new DynaTags(Map$.MODULE$.empty(), new Map.Map1<>(suite.suiteId(), tagged));
    return Filter$.MODULE$.apply(Option.empty(), unwanted, false, dynamic);
  }

  private static void forward(Event event, Report report) {
    if (event instanceof TestStarting test) {
      report.started(test.testName());
    } else if (event instanceof TestSucceeded test) {
      report.passed(test.testName());
    } else if (event instanceof TestCanceled test) {
      report.skipped(test.testName());
    } else if (event instanceof TestFailed test) {
      report.failed(test.testName(), test.throwable().get());
    }
  }
}
