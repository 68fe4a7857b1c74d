package io.serac.bench;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import scala.collection.Seq;

/**
 * What a query promises about the order of its rows.
 *
 * @param keys the positions of the leading ORDER BY keys that are columns of the result
 * @param limit the LIMIT, or null if there is none or the result does not show every key
 */
record Ordering(List<Integer> keys, Integer limit) {
  static Ordering of(LogicalPlan analyzed) {
    Integer limit = null;
    LogicalPlan node = analyzed;
    while (node instanceof WithCTE
        || node instanceof Project
        || node instanceof GlobalLimit
        || node instanceof LocalLimit) {
      if (node instanceof GlobalLimit globalLimit) {
        limit = (Integer) globalLimit.limitExpr().eval(null);
      }
      node = node instanceof WithCTE with ? with.plan() : node.children().head();
    }
    if (!(node instanceof Sort sort) || !sort.global()) {
      return new Ordering(List.of(), null);
    }
    List<?> columns = stream(analyzed.output()).map(Attribute::exprId).toList();
    List<Integer> keys =
        stream(sort.order())
            .map(key -> key.child() instanceof Attribute name ? columns.indexOf(name.exprId()) : -1)
            .takeWhile(position -> position >= 0)
            .toList();
    return new Ordering(keys, keys.size() == sort.order().size() ? limit : null);
  }

  /** Scala 2.12 and 2.13 keep their converters in different packages. */
  private static <T> Stream<T> stream(Seq<T> items) {
    return IntStream.range(0, items.size()).mapToObj(items::apply);
  }
}
