package io.serac.flink.plan;

import io.serac.flink.runtime.Internals;
import io.serac.flink.stream.Codec;
import io.serac.flink.stream.Operation;
import io.serac.flink.stream.StatefulOperation;
import io.serac.flink.stream.StockState;
import io.serac.proto.StreamJoin;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.runtime.operators.join.stream.utils.JoinInputSideSpec;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Translates a regular join. */
final class Joins {
  private static final List<String> SIDES = List.of("left", "right");

  private Joins() {}

  static Operation of(Stock stock, JsonNode json, TableConfig config) {
    stock.requireVariant("StreamingJoinOperator");
    JsonNode spec = json.get("joinSpec");
    String type = spec.get("joinType").asText();
    StreamJoin.Builder join = StreamJoin.newBuilder();
    List<StockState> states = new ArrayList<>();
    for (int i = 0; i < SIDES.size(); i++) {
      boolean isOuter = type.equals("FULL") || type.equalsIgnoreCase(SIDES.get(i));
      StreamJoin.Side side =
          side(Internals.get(stock.logic(), SIDES.get(i) + "InputSideSpec"), isOuter);
      join.addSides(side);
      states.add(state(SIDES.get(i) + "-records", side, stock.input(i)));
    }
    for (int i = 0; i < spec.get("filterNulls").size(); i++) {
      if (spec.get("filterNulls").get(i).asBoolean()) {
        join.addStrictKeys(i);
      }
    }
    if (spec.hasNonNull("nonEquiCondition")) {
      Expressions expressions = new Expressions(config, stock.input(0), stock.input(1));
      join.setCondition(expressions.message(spec.get("nonEquiCondition")))
          .addAllColumns(expressions.columns());
    }
    return new StatefulOperation(
            stock.keyedPlan().setJoin(join), states, stock.output(), stock.input(0), stock.input(1))
        .withTtl(Stock.ttlMillis(json));
  }

  private static StreamJoin.Side side(JoinInputSideSpec spec, boolean isOuter) {
    StreamJoin.Side.Builder side = StreamJoin.Side.newBuilder().setIsOuter(isOuter);
    if (!spec.hasUniqueKey()) {
      side.setIdentity(StreamJoin.Side.Identity.ROW);
    } else if (spec.joinKeyContainsUniqueKey()) {
      side.setIdentity(StreamJoin.Side.Identity.KEY);
    } else {
      side.setIdentity(StreamJoin.Side.Identity.FIELDS)
          .addAllFields(Stock.fieldsOf(spec.getUniqueKeySelector()));
    }
    return side.build();
  }

  private static StockState state(String name, StreamJoin.Side side, RowType rows) {
    boolean holdsRow = side.getIdentity() != StreamJoin.Side.Identity.ROW;
    Codec values = Codec.ofJoined(rows, holdsRow, side.getIsOuter());
    if (side.getIdentity() == StreamJoin.Side.Identity.KEY) {
      return new StockState.OfValues(name, values, false);
    }
    RowType subkey =
        holdsRow
            ? RowType.of(
                side.getFieldsList().stream().map(rows::getTypeAt).toArray(LogicalType[]::new))
            : rows;
    return new StockState.OfMaps(name, Codec.ofRow(subkey), values, false);
  }
}
