package io.serac.flink.commit;

import io.serac.flink.runtime.ForwardingOneInput;
import io.serac.flink.runtime.Internals;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.util.function.SerializableFunction;

/** Makes a stock factory's operator, inside a wrapper. */
record WrappingFactory<I, O>(
    StreamOperatorFactory<O> stock,
    SerializableFunction<OneInputStreamOperator<I, O>, ForwardingOneInput<I, O>> wrap)
    implements OneInputStreamOperatorFactory<I, O> {

  @SuppressWarnings("unchecked")
  static <I, O> void install(
      Transformation<?> node,
      SerializableFunction<OneInputStreamOperator<I, O>, ForwardingOneInput<I, O>> wrap) {
    StreamOperatorFactory<O> stock = ((OneInputTransformation<I, O>) node).getOperatorFactory();
    Internals.set(node, "operatorFactory", new WrappingFactory<>(stock, wrap));
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T extends StreamOperator<O>> T createStreamOperator(
      StreamOperatorParameters<O> parameters) {
    return (T) wrap.apply(stock.createStreamOperator(parameters));
  }

  @Override
  public void setChainingStrategy(ChainingStrategy strategy) {
    stock.setChainingStrategy(strategy);
  }

  @Override
  public ChainingStrategy getChainingStrategy() {
    return stock.getChainingStrategy();
  }

  @Override
  @SuppressWarnings("rawtypes")
  public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
    return stock.getStreamOperatorClass(loader);
  }
}
