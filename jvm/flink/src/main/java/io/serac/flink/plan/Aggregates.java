package io.serac.flink.plan;

import com.google.protobuf.ByteString;
import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.Codec;
import io.serac.flink.stream.Operation;
import io.serac.flink.stream.Slot;
import io.serac.flink.stream.StatefulOperation;
import io.serac.flink.stream.StockState;
import io.serac.proto.StreamAggregate;
import io.serac.proto.StreamAggregates;
import io.serac.proto.StreamDistinct;
import io.serac.proto.StreamOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** Lays out a node's aggregates, their accumulators and their states as Flink's planner does. */
final class Aggregates {
  private static final int SUM_DIGITS = 38;
  private static final int LEAST_AVERAGE_SCALE = 6;
  private static final int MOST_AVERAGE_SCALE = 18;
  private static final int MOST_DISTINCTS = 64;

  /** Stands for a field that the engine does not look into. */
  private static final LogicalType OPAQUE = RowType.of();

  private final RowType input;
  private final StreamAggregates.Builder message = StreamAggregates.newBuilder();
  private final List<LogicalType> accumulators = new ArrayList<>();
  private final List<StockState> maps = new ArrayList<>();

  /** If it `countsRows`, it has a COUNT(*), by which a group or a window is known to be empty. */
  Aggregates(
      RowType input,
      JsonNode calls,
      IntPredicate retracts,
      boolean takesRetractions,
      boolean countsRows) {
    this.input = input;
    Map<Integer, List<Integer>> distincts = new LinkedHashMap<>();
    for (int i = 0; i < calls.size(); i++) {
      StreamAggregate call = add(calls.get(i), retracts.test(i));
      if (calls.get(i).get("distinct").asBoolean() && call.hasArgument()) {
        distincts.computeIfAbsent(call.getArgument(), field -> new ArrayList<>()).add(i);
      } else if (countsRows && !call.hasArgument() && !call.hasFilter()) {
        message.setRowCounter(i);
      }
    }
    message.setResultCount(calls.size());
    if (countsRows && !message.hasRowCounter()) {
      message.setRowCounter(calls.size()).addCalls(count());
      accumulators.add(new BigIntType());
    }
    distincts.forEach((field, users) -> addDistinct(field, users, takesRetractions));
    message
        .setStateCount(1 + maps.size())
        .setAccumulators(ByteString.copyFrom(Slot.shapeOf(accumulatorType())));
  }

  static Operation grouped(Stock stock, JsonNode json) {
    stock.requireVariant("GroupAggFunction");
    boolean retracts = json.get("needRetraction").asBoolean();
    JsonNode flags = json.get("aggCallNeedRetractions");
    Aggregates aggregates =
        new Aggregates(
            stock.input(0),
            json.get("aggCalls"),
            i -> flags.get(i).asBoolean(),
            retracts,
            retracts);
    RowType saved = RowType.of(Internals.<LogicalType[]>get(stock.logic(), "accTypes"));
    if (!Arrays.equals(Slot.shapeOf(saved), Slot.shapeOf(aggregates.accumulatorType()))) {
      throw new Unsupported("this version of Flink has other accumulators");
    }
    List<StockState> states = new ArrayList<>(aggregates.maps);
    states.add(0, new StockState.OfValues("accState", Codec.ofRow(saved), false));
    StreamOperator.Builder plan =
        stock
            .keyedPlan()
            .setAggregate(aggregates.message)
            .setSendsBefore(json.get("generateUpdateBefore").asBoolean());
    return new StatefulOperation(plan, states, stock.output(), stock.input(0))
        .withTtl(Stock.ttlMillis(json));
  }

  StreamAggregates.Builder message() {
    return message;
  }

  RowType accumulatorType() {
    return RowType.of(accumulators.toArray(LogicalType[]::new));
  }

  boolean hasMaps() {
    return !maps.isEmpty();
  }

  private static StreamAggregate.Builder count() {
    int slot = Slot.LONG.ordinal();
    return StreamAggregate.newBuilder()
        .setFunction(StreamAggregate.Function.COUNT)
        .setValueSlot(slot)
        .setResultSlot(slot);
  }

  private StreamAggregate add(JsonNode json, boolean retracts) {
    String name = Expressions.nameOf(json);
    JsonNode arguments = json.get("argList");
    if (arguments.size() > 1 || json.get("approximate").asBoolean()) {
      throw new Unsupported("the engine lacks this form of the aggregate " + name);
    }
    StreamAggregate.Builder call = count().setRetracts(retracts);
    if (json.get("filterArg").asInt() >= 0) {
      call.setFilter(json.get("filterArg").asInt());
    }
    if (!arguments.isEmpty()) {
      call.setArgument(arguments.get(0).asInt());
    }
    switch (name) {
      case "COUNT" -> accumulators.add(new BigIntType());
      case "SUM" -> addSum(call.setFunction(StreamAggregate.Function.SUM));
      case "$SUM0" -> addSum(call.setFunction(StreamAggregate.Function.SUM_OR_ZERO));
      case "AVG" -> addSum(call.setFunction(StreamAggregate.Function.AVERAGE));
      case "MIN" -> addExtreme(call.setFunction(StreamAggregate.Function.MINIMUM));
      case "MAX" -> addExtreme(call.setFunction(StreamAggregate.Function.MAXIMUM));
      default -> throw new Unsupported("the engine lacks the aggregate " + name);
    }
    message.addCalls(call);
    return call.build();
  }

  private void addSum(StreamAggregate.Builder call) {
    LogicalType argument = input.getTypeAt(call.getArgument());
    if (!argument.is(LogicalTypeFamily.NUMERIC)) {
      throw new Unsupported("it adds up the type " + argument.asSummaryString());
    }
    boolean averages = call.getFunction() == StreamAggregate.Function.AVERAGE;
    LogicalType sum = argument;
    LogicalType result = argument;
    if (argument instanceof DecimalType decimal) {
      sum = new DecimalType(SUM_DIGITS, decimal.getScale());
      result = sum;
      if (averages && decimal.getScale() > MOST_AVERAGE_SCALE) {
        throw new Unsupported("it averages decimals of over 18 places");
      }
      call.setAddedScale(Math.max(0, LEAST_AVERAGE_SCALE - decimal.getScale()));
    } else if (averages) {
      sum =
          argument.is(LogicalTypeFamily.APPROXIMATE_NUMERIC) ? new DoubleType() : new BigIntType();
    }
    call.setValueSlot(Slot.of(sum).ordinal()).setResultSlot(Slot.of(result).ordinal());
    accumulators.add(sum.copy(true));
    if (averages || call.getRetracts() && call.getFunction() == StreamAggregate.Function.SUM) {
      accumulators.add(new BigIntType());
    }
  }

  private void addExtreme(StreamAggregate.Builder call) {
    LogicalType type = flatArgument(call.getArgument());
    call.setValueSlot(Slot.of(type).ordinal()).setResultSlot(Slot.of(type).ordinal());
    accumulators.add(call.getRetracts() ? OPAQUE : type.copy(true));
    if (call.getRetracts()) {
      maps.add(
          new StockState.OfMaps(
              "agg" + message.getCallsCount() + "$map", Codec.ofField(type), Codec.LONG, false));
      call.setValuesState(maps.size());
    }
  }

  private void addDistinct(int field, List<Integer> users, boolean retracts) {
    if (users.size() > MOST_DISTINCTS) {
      throw new Unsupported("it has over 64 distinct aggregates of one column");
    }
    Codec counts = retracts && users.size() > 1 ? Codec.LONGS : Codec.LONG;
    maps.add(
        new StockState.OfMaps(
            "distinctAcc_" + message.getDistinctsCount(),
            Codec.ofField(flatArgument(field)),
            counts,
            true));
    message.addDistincts(StreamDistinct.newBuilder().setState(maps.size()).addAllAggregates(users));
    accumulators.add(OPAQUE);
  }

  private LogicalType flatArgument(int field) {
    LogicalType type = input.getTypeAt(field);
    if (Slot.of(type) == Slot.NESTED || type.is(LogicalTypeFamily.BINARY_STRING)) {
      throw new Unsupported("it compares the type " + type.asSummaryString());
    }
    return type;
  }
}
