package io.serac.flink.plan;

import com.google.protobuf.ByteString;
import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.Slot;
import io.serac.proto.StreamInput;
import io.serac.proto.StreamOperator;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.TimeUtils;

/** What Flink made of one operator, before anything is replaced. */
record Stock(Transformation<?> node) {
  static RowType rowType(Transformation<?> node) {
    if (node.getOutputType() instanceof InternalTypeInfo<?> rows
        && rows.toLogicalType() instanceof RowType type) {
      return type;
    }
    throw new Unsupported("its rows are not in Flink's internal form");
  }

  /** The fields that a generated selector picks, which it shows by asking whether each is null. */
  static List<Integer> fieldsOf(KeySelector<?, ?> selector) {
    List<Integer> fields = new ArrayList<>();
    InvocationHandler allNull =
        (proxy, method, arguments) -> {
          if (!method.getName().equals("isNullAt")) {
            throw new Unsupported("its key is not a list of fields");
          }
          return fields.add((Integer) arguments[0]);
        };
    Object row =
        Proxy.newProxyInstance(
            RowData.class.getClassLoader(), new Class<?>[] {RowData.class}, allNull);
    try {
      if (((RowData) erased(selector).getKey(row)).getArity() == fields.size()) {
        return fields;
      }
    } catch (Exception e) {
      throw new Unsupported("its key is not a list of fields: " + e);
    }
    throw new Unsupported("its key repeats a field");
  }

  @SuppressWarnings("unchecked")
  static KeySelector<Object, Object> erased(KeySelector<?, ?> selector) {
    return (KeySelector<Object, Object>) selector;
  }

  RowType output() {
    return rowType(node);
  }

  RowType input(int index) {
    return rowType(node.getInputs().get(index));
  }

  /** Null unless the operator has keyed state. */
  KeySelector<?, ?> keySelector(int input) {
    if (node instanceof TwoInputTransformation<?, ?, ?> two) {
      return input == 0 ? two.getStateKeySelector1() : two.getStateKeySelector2();
    }
    return ((OneInputTransformation<?, ?>) node).getStateKeySelector();
  }

  /** Null unless it is an operator with one input or two. */
  @SuppressWarnings("unchecked")
  StreamOperatorFactory<Object> factory() {
    if (node instanceof TwoInputTransformation<?, ?, ?> two) {
      return (StreamOperatorFactory<Object>) two.getOperatorFactory();
    }
    return node instanceof OneInputTransformation<?, ?> one
        ? (StreamOperatorFactory<Object>) one.getOperatorFactory()
        : null;
  }

  /** The operator, or the function that a generic one runs; else its factory. */
  Object logic() {
    Object made =
        factory() instanceof SimpleOperatorFactory<?> simple ? simple.getOperator() : factory();
    return made != null && made.getClass() == KeyedProcessOperator.class
        ? ((KeyedProcessOperator<?, ?, ?>) made).getUserFunction()
        : made;
  }

  /** Flink picks among variants of an operator by its settings and its input. */
  String variant() {
    return logic() == null ? "" : logic().getClass().getSimpleName();
  }

  Unsupported unknownVariant() {
    return new Unsupported("the engine lacks the variant that Flink chose, " + variant());
  }

  void requireVariant(String name) {
    if (!variant().equals(name)) {
      throw unknownVariant();
    }
  }

  /** A plan that has the inputs, with the keys of their state. */
  StreamOperator.Builder keyedPlan() {
    StreamOperator.Builder plan = StreamOperator.newBuilder();
    for (int i = 0; i < node.getInputs().size(); i++) {
      plan.addInputs(inputMessage(i).addAllKeys(fieldsOf(keySelector(i))));
    }
    return plan;
  }

  StreamInput.Builder inputMessage(int index) {
    return StreamInput.newBuilder().setShape(ByteString.copyFrom(Slot.shapeOf(input(index))));
  }

  /** The shortest time for which a node keeps some state, or zero for ever. */
  static long ttlMillis(JsonNode json) {
    return json.get("state").findValuesAsText("ttl").stream()
        .mapToLong(ttl -> TimeUtils.parseDuration(ttl).toMillis())
        .filter(millis -> millis > 0)
        .min()
        .orElse(0);
  }
}
