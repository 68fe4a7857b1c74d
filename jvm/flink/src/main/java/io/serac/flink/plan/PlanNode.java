package io.serac.flink.plan;

import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Unsupported;
import java.util.concurrent.Callable;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/**
 * One of the planner's nodes, which Flink has translated.
 *
 * @param json as in a compiled plan; never to be logged, since it may hold a connector's options
 */
public record PlanNode(
    Object stock, String description, Transformation<?> transformation, Callable<String> json) {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  /** Such as "Calc". */
  String kind() {
    return stock.getClass().getSimpleName().replace("StreamExec", "");
  }

  JsonNode describe() {
    try {
      return MAPPER.readTree(json.call());
    } catch (Exception e) {
      throw new Unsupported("it has a function or a type that Flink cannot put in a plan");
    }
  }

  /** Changes what EXPLAIN prints. */
  void explainAs(String text) {
    Internals.set(stock, "description", text);
  }
}
