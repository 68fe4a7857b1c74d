package io.serac.flink.plan;

import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.Codec;
import io.serac.flink.stream.Operation;
import io.serac.flink.stream.Slot;
import io.serac.flink.stream.StatefulOperation;
import io.serac.flink.stream.StockState;
import io.serac.proto.StreamKeepRow;
import io.serac.proto.StreamMaterialize;
import io.serac.proto.StreamOperator;
import io.serac.proto.StreamSortKey;
import io.serac.proto.StreamTopN;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.runtime.typeutils.TypeCheckUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Translates the operators that keep some of each key's rows. */
final class KeptRows {
  private static final String DEDUPLICATION_STATE = "deduplicate-state";

  /** The engine goes through a key's rows to place a new one, where Flink has a tree. */
  private static final int MOST_RANKS = 1000;

  private KeptRows() {}

  private static Operation keepOne(
      Stock stock, JsonNode json, String state, StreamKeepRow.Builder rule) {
    Codec codec =
        rule.getRule() == StreamKeepRow.Rule.FIRST ? Codec.PRESENCE : Codec.ofRow(stock.input(0));
    return operation(
        stock,
        json,
        stock.keyedPlan().setKeepRow(rule),
        new StockState.OfValues(state, codec, false));
  }

  private static Operation operation(
      Stock stock, JsonNode json, StreamOperator.Builder plan, StockState state) {
    plan.setSendsBefore(json.get("generateUpdateBefore").asBoolean());
    return new StatefulOperation(plan, List.of(state), stock.output(), stock.input(0))
        .withTtl(Stock.ttlMillis(json));
  }

  static Operation deduplication(Stock stock, JsonNode json, TableConfig config) {
    boolean tellsInserts =
        json.get("generateUpdateBefore").asBoolean()
            || config.get(
                ExecutionConfigOptions
                    .TABLE_EXEC_DEDUPLICATE_INSERT_UPDATE_AFTER_SENSITIVE_ENABLED);
    StreamKeepRow.Builder rule = StreamKeepRow.newBuilder();
    switch (stock.variant()) {
      case "ProcTimeDeduplicateKeepFirstRowFunction" -> rule.setRule(StreamKeepRow.Rule.FIRST);
      case "ProcTimeDeduplicateKeepLastRowFunction" -> {
        if (!tellsInserts) {
          throw new Unsupported("it keeps no state");
        }
        rule.setRule(StreamKeepRow.Rule.LAST);
      }
      case "RowTimeDeduplicateFunction" -> {
        int time =
            stock.input(0).getChildren().stream()
                .map(TypeCheckUtils::isRowTime)
                .toList()
                .indexOf(true);
        rule.setRule(
                json.get("keepLastRow").asBoolean()
                    ? StreamKeepRow.Rule.GREATEST
                    : StreamKeepRow.Rule.LEAST)
            .addOrder(
                StreamSortKey.newBuilder().setField(time).setDescending(false).setNullsLast(false))
            .setHidesInserts(!tellsInserts);
      }
      default -> throw stock.unknownVariant();
    }
    return keepOne(stock, json, DEDUPLICATION_STATE, rule);
  }

  static Operation normalization(Stock stock, JsonNode json) {
    stock.requireVariant("ProcTimeDeduplicateKeepLastRowFunction");
    if (json.hasNonNull("filterCondition")) {
      throw new Unsupported("it has a filter");
    }
    boolean isFlink22 = EnvironmentInformation.getVersion().startsWith("2.2.");
    return keepOne(
        stock,
        json,
        DEDUPLICATION_STATE,
        StreamKeepRow.newBuilder()
            .setRule(StreamKeepRow.Rule.CHANGELOG)
            .setSkipsSameUpdates(isFlink22));
  }

  static Operation rank(Stock stock, JsonNode json) {
    RowType input = stock.input(0);
    List<StreamSortKey> order = new ArrayList<>();
    for (JsonNode key : json.at("/orderBy/fields")) {
      if (Slot.of(input.getTypeAt(key.get("index").asInt())) == Slot.NESTED) {
        throw new Unsupported("it is ordered by a nested value");
      }
      order.add(
          StreamSortKey.newBuilder()
              .setField(key.get("index").asInt())
              .setDescending(!key.get("isAscending").asBoolean())
              .setNullsLast(key.get("nullIsLast").asBoolean())
              .build());
    }
    boolean addsRank = stock.output().getFieldCount() > input.getFieldCount();
    if (stock.variant().equals("FastTop1Function")) {
      StreamKeepRow.Builder rule =
          StreamKeepRow.newBuilder()
              .setRule(StreamKeepRow.Rule.LEAST)
              .addAllOrder(order)
              .setAddsRank(addsRank);
      return keepOne(stock, json, "Top1-Rank-State", rule);
    }
    stock.requireVariant("AppendOnlyTopNFunction");
    long lastRank = json.at("/rankRange/end").asLong();
    if (lastRank < 1 || lastRank > MOST_RANKS) {
      throw new Unsupported("its last rank is not a constant of up to 1,000");
    }
    StreamTopN.Builder top =
        StreamTopN.newBuilder()
            .addAllOrder(order)
            .setFirstRank(json.at("/rankRange/start").asLong())
            .setLastRank(lastRank)
            .setAddsRank(addsRank);
    RowType sortKey =
        RowType.of(
            order.stream().map(key -> input.getTypeAt(key.getField())).toArray(LogicalType[]::new));
    return operation(
        stock,
        json,
        stock.keyedPlan().setTopN(top),
        new StockState.OfMaps(
            "data-state-with-append", Codec.ofRow(sortKey), Codec.ofRows(input), false));
  }

  /** This one is part of a sink's node, so only the operator itself describes it. */
  static Operation materializer(Stock stock) {
    stock.requireVariant("SinkUpsertMaterializer");
    RowType input = stock.input(0);
    StreamMaterialize.Builder materialize = StreamMaterialize.newBuilder();
    int[] identity = Internals.get(stock.logic(), "inputUpsertKey");
    for (int field : identity == null ? new int[0] : identity) {
      if (Slot.of(input.getTypeAt(field)) == Slot.NESTED) {
        throw new Unsupported("its rows have a nested key");
      }
      materialize.addIdentity(field);
    }
    StateTtlConfig ttl = Internals.get(stock.logic(), "ttlConfig");
    return new StatefulOperation(
            stock.keyedPlan().setMaterialize(materialize),
            List.of(new StockState.OfValues("values", Codec.ofRows(input), false)),
            stock.output(),
            input)
        .withTtl(ttl.isEnabled() ? ttl.getTimeToLive().toMillis() : 0);
  }
}
