package io.serac.suites;

import java.util.regex.Pattern;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs one of Iceberg's test classes, with JUnit. */
final class IcebergSuite implements TestExecutionListener {
  private static final Pattern ARGUMENTS = Pattern.compile("\\(.*");

  private final Report report;

  private IcebergSuite(Report report) {
    this.report = report;
  }

  static void run(Request request, Report report) throws ClassNotFoundException {
    IcebergChoices.request = request;
    Class<?> type = Class.forName("org.apache.iceberg.spark." + request.className());
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(type))
                .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "true")
                .build(),
            new IcebergSuite(report));
  }

  /** The method's name, and the number of its row of parameters if it has one. */
  static String name(UniqueId test) {
    // The engine and the class come first.
    StringBuilder name = new StringBuilder();
    test.getSegments().stream()
        .skip(2)
        .forEach(segment -> name.append(ARGUMENTS.matcher(segment.getValue()).replaceAll("")));
    return name.toString();
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (test.isTest()) {
      report.started(name(test.getUniqueIdObject()));
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (!test.isTest()) {
      result.getThrowable().ifPresent(report::suiteFailed);
      return;
    }
    String name = name(test.getUniqueIdObject());
    switch (result.getStatus()) {
      case SUCCESSFUL -> report.passed(name);
      case ABORTED -> report.skipped(name);
      case FAILED -> report.failed(name, result.getThrowable().orElseThrow());
    }
  }
}
