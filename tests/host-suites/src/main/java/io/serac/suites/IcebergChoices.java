package io.serac.suites;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.iceberg.Parameters;
import org.apache.iceberg.spark.extensions.ExtensionsTestBase;
import org.apache.iceberg.spark.extensions.SparkRowLevelOperationsTestBase;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.UniqueId;

/** Picks one of a class's rows of parameters, and fixes what Iceberg's tests draw at random. */
public final class IcebergChoices
    implements ExecutionCondition, InvocationInterceptor, BeforeTestExecutionCallback {
  /** Static, because JUnit creates the instances. */
  static Request request;

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return runs(context)
        ? ConditionEvaluationResult.enabled("")
        : ConditionEvaluationResult.disabled("");
  }

  @Override
  public void interceptBeforeAllMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    invocation.proceed();
    if (method.getExecutable().getDeclaringClass() == ExtensionsTestBase.class) {
      boolean adaptive = !request.options().contains("noaqe");
      SparkSession.active().conf().set("spark.sql.adaptive.enabled", adaptive);
    }
  }

  @Override
  public void beforeTestExecution(ExtensionContext context) throws IllegalAccessException {
    if (context.getRequiredTestInstance() instanceof SparkRowLevelOperationsTestBase test) {
      FieldUtils.writeField(test, "vectorized", true, true);
    }
  }

  private static boolean runs(ExtensionContext context) {
    UniqueId id = UniqueId.parse(context.getUniqueId());
    return switch (id.getLastSegment().getType()) {
      case "method" -> request.wants(IcebergSuite.name(id));
      case "test-template-invocation" ->
          request.wants(IcebergSuite.name(id))
              && (AnnotationSupport.isAnnotated(context.getTestMethod(), ParameterizedTest.class)
                  || id.getLastSegment().getValue().equals("#" + bestRow(context)));
      default -> true;
    };
  }

  /** Counted from 1. */
  private static int bestRow(ExtensionContext context) {
    for (String option : request.options()) {
      if (option.startsWith("row")) {
        return Integer.parseInt(option.substring("row".length()));
      }
    }
    Method source =
        AnnotationSupport.findAnnotatedMethods(
                context.getRequiredTestClass(), Parameters.class, HierarchyTraversalMode.BOTTOM_UP)
            .get(0);
    List<Integer> scores =
        elements(ReflectionSupport.invokeMethod(source, null)).stream()
            .map(IcebergChoices::score)
            .toList();
    return scores.indexOf(Collections.max(scores)) + 1;
  }

  /** Prefers, in this order: Parquet, the Hadoop catalog, the format version, a flag that is on. */
  private static int score(Object row) {
    List<String> values =
        elements(row).stream()
            .map(value -> String.valueOf(value).toLowerCase(Locale.ROOT))
            .toList();
    return (values.contains("orc") || values.contains("avro") ? 0 : 16)
        + (values.contains("testhadoop") ? 8 : 0)
        + (values.contains("3") && !request.options().contains("v2") ? 4 : 0)
        + (values.contains("2") ? 2 : 0)
        + (values.contains("true") ? 1 : 0);
  }

  private static Collection<?> elements(Object value) {
    if (value instanceof Object[] array) {
      return Arrays.asList(array);
    }
    return value instanceof Collection<?> collection ? collection : List.of(value);
  }
}
