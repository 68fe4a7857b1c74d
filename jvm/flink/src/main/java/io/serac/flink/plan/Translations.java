package io.serac.flink.plan;

import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.CalcOperation;
import io.serac.flink.stream.Operation;
import io.serac.flink.stream.Slot;
import io.serac.flink.stream.WatermarkOperation;
import io.serac.proto.StreamCalc;
import io.serac.proto.StreamOperator;
import io.serac.proto.StreamWindow;
import java.math.BigDecimal;
import java.util.Set;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** The table of Flink's operators that the engine has. */
final class Translations {
  /** These only pass rows on, or belong to a connector. */
  private static final Set<String> NOT_OPERATORS =
      Set.of(
          "TableSourceScan",
          "LegacyTableSourceScan",
          "DataStreamScan",
          "Values",
          "Exchange",
          "Union",
          "Sink");

  private Translations() {}

  static boolean isOperator(PlanNode node) {
    return !NOT_OPERATORS.contains(node.kind());
  }

  /** Throws {@link Unsupported}. */
  static Operation of(PlanNode node, TableConfig config) {
    Stock stock = new Stock(node.transformation());
    return switch (node.kind()) {
      case "Calc" -> calc(stock, node.describe(), config);
      case "WatermarkAssigner" -> watermarks(stock, node.describe());
      case "GroupAggregate" -> Aggregates.grouped(stock, node.describe());
      case "LocalWindowAggregate" ->
          Windows.of(stock, node.describe(), StreamWindow.Phase.LOCAL, config);
      case "GlobalWindowAggregate" ->
          Windows.of(stock, node.describe(), StreamWindow.Phase.GLOBAL, config);
      case "WindowAggregate" ->
          Windows.of(stock, node.describe(), StreamWindow.Phase.SINGLE, config);
      case "Deduplicate" -> KeptRows.deduplication(stock, node.describe(), config);
      case "ChangelogNormalize" -> KeptRows.normalization(stock, node.describe());
      case "Rank", "SortLimit", "Limit" -> KeptRows.rank(stock, node.describe());
      case "Join" -> Joins.of(stock, node.describe(), config);
      default -> throw new Unsupported("the engine has no such operator");
    };
  }

  private static Operation calc(Stock stock, JsonNode json, TableConfig config) {
    Expressions expressions = new Expressions(config, stock.input(0));
    StreamCalc.Builder calc = StreamCalc.newBuilder();
    json.get("projection").forEach(output -> calc.addOutputs(expressions.message(output)));
    if (json.hasNonNull("condition")) {
      calc.setCondition(expressions.message(json.get("condition")));
    }
    calc.addAllColumns(expressions.columns());
    StreamOperator.Builder plan =
        StreamOperator.newBuilder().addInputs(stock.inputMessage(0)).setCalc(calc);
    return new CalcOperation(plan, stock.output(), stock.input(0));
  }

  private static Operation watermarks(Stock stock, JsonNode json) {
    int field = json.get("rowtimeFieldIndex").asInt();
    JsonNode time = json.get("watermarkExpr");
    long delay = 0;
    JsonNode interval = time.at("/operands/1");
    if (Expressions.nameOf(time).equals("-")
        && interval.hasNonNull("value")
        && Literals.typeOf(interval).is(LogicalTypeRoot.INTERVAL_DAY_TIME)) {
      delay = new BigDecimal(interval.get("value").asText()).longValue();
      time = time.at("/operands/0");
    }
    if (!time.get("kind").asText().equals("INPUT_REF")
        || time.get("inputIndex").asInt() != field
        || Slot.of(stock.input(0).getTypeAt(field)) != Slot.MILLIS) {
      throw new Unsupported("its watermark is not a fixed time before its rows' own");
    }
    return new WatermarkOperation(stock.input(0), field, delay);
  }
}
