package io.serac.flink.plan;

import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.Operation;
import io.serac.flink.stream.SessionOperation;
import io.serac.flink.stream.SliceOperation;
import io.serac.flink.stream.StatefulOperation;
import io.serac.proto.StreamInput;
import io.serac.proto.StreamOperator;
import io.serac.proto.StreamSession;
import io.serac.proto.StreamWindow;
import java.time.Duration;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Translates aggregates over the TUMBLE, HOP, CUMULATE and SESSION table functions. */
final class Windows {
  private Windows() {}

  static Operation of(Stock stock, JsonNode json, StreamWindow.Phase phase, TableConfig config) {
    boolean isLocal = phase == StreamWindow.Phase.LOCAL;
    JsonNode windowing = json.get("windowing");
    StreamWindow.Builder window = StreamWindow.newBuilder().setPhase(phase);
    setSize(window, windowing.get("window"));
    setTime(window, windowing, config);
    stock.requireVariant(isLocal ? "LocalSlicingWindowAggOperator" : "WindowAggOperator");
    RowType rows =
        phase == StreamWindow.Phase.GLOBAL
            ? (RowType) Literals.parseType(json.get("localAggInputRowType"))
            : stock.input(0);
    boolean retracts = json.path("needRetraction").asBoolean();
    Aggregates aggregates =
        new Aggregates(
            rows,
            json.get("aggCalls"),
            i -> retracts,
            retracts,
            retracts || window.getKind() == StreamWindow.Kind.HOP);
    if (aggregates.hasMaps()) {
      throw new Unsupported(
          "it has distinct aggregates, or extremes of rows that may be retracted");
    }
    window.setAggregates(aggregates.message());
    if (isLocal) {
      StreamInput.Builder input = stock.inputMessage(0);
      json.get("grouping").forEach(field -> input.addKeys(field.asInt()));
      StreamOperator.Builder plan = StreamOperator.newBuilder().addInputs(input).setWindow(window);
      return new StatefulOperation(plan, List.of(), stock.output(), stock.input(0));
    }
    json.get("namedWindowProperties")
        .forEach(named -> window.addProperties(property(named.at("/property/kind").asText())));
    if (windowing.at("/window").has("gap")) {
      return session(stock, window, aggregates.accumulatorType());
    }
    return new SliceOperation(
        stock.keyedPlan().setWindow(window),
        aggregates.accumulatorType(),
        stock.output(),
        stock.input(0));
  }

  private static Operation session(Stock stock, StreamWindow.Builder window, RowType accumulators) {
    if (window.getTime() != StreamWindow.Time.OF_ROW) {
      throw new Unsupported("its groups are not its sessions' partitions");
    }
    StreamSession.Builder session =
        StreamSession.newBuilder()
            .setAggregates(window.getAggregates())
            .setGap(window.getSize())
            .setTimeField(window.getTimeField())
            .addAllProperties(window.getPropertiesList());
    return new SessionOperation(
        stock.keyedPlan().setSession(session), accumulators, stock.output(), stock.input(0));
  }

  private static long millis(JsonNode duration) {
    return Duration.parse(duration.asText()).toMillis();
  }

  private static void setSize(StreamWindow.Builder window, JsonNode json) {
    switch (json.get("type").asText()) {
      case "TumblingWindow" ->
          window
              .setKind(StreamWindow.Kind.TUMBLE)
              .setSize(millis(json.get("size")))
              .setSlice(window.getSize());
      case "HoppingWindow" ->
          window
              .setKind(StreamWindow.Kind.HOP)
              .setSize(millis(json.get("size")))
              .setSlice(millis(json.get("slide")));
      case "CumulativeWindow" ->
          window
              .setKind(StreamWindow.Kind.CUMULATE)
              .setSize(millis(json.get("maxSize")))
              .setSlice(millis(json.get("step")));
      case "SessionWindow" -> window.setSize(millis(json.get("gap")));
      default -> throw new Unsupported("the engine has no such windows");
    }
    if (json.hasNonNull("offset") && millis(json.get("offset")) != 0) {
      throw new Unsupported("its windows have an offset");
    }
  }

  private static void setTime(StreamWindow.Builder window, JsonNode json, TableConfig config) {
    LogicalType type = Literals.parseType(json.get("timeAttributeType"));
    if (!LogicalTypeChecks.isRowtimeAttribute(type)) {
      throw new Unsupported("its windows are of processing time");
    }
    if (type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE) && !Times.isUtc(config)) {
      throw new Unsupported("its windows follow a time zone other than UTC");
    }
    switch (json.get("strategy").asText()) {
      case "TimeAttribute" ->
          window
              .setTime(StreamWindow.Time.OF_ROW)
              .setTimeField(json.get("timeAttributeIndex").asInt());
      case "SliceAttached" ->
          window.setTime(StreamWindow.Time.SLICE_END).setTimeField(json.get("sliceEnd").asInt());
      default ->
          window.setTime(StreamWindow.Time.WINDOW_END).setTimeField(json.get("windowEnd").asInt());
    }
  }

  private static StreamWindow.Property property(String kind) {
    return switch (kind) {
      case "WindowStart" -> StreamWindow.Property.START;
      case "WindowEnd" -> StreamWindow.Property.END;
      case "Rowtime" -> StreamWindow.Property.LAST_INSTANT;
      default -> throw new Unsupported("the engine lacks the window's property " + kind);
    };
  }
}
