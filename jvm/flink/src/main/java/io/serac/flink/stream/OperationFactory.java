package io.serac.flink.stream;

import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OperatorAttributes;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperatorFactory;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeServiceAware;

/** Makes a stock factory's operator, behind an operation. The job's graph keeps its shape. */
public final class OperationFactory extends AbstractStreamOperatorFactory<Object>
    implements OneInputStreamOperatorFactory<Object, Object>,
        TwoInputStreamOperatorFactory<Object, Object, Object> {
  private static final long serialVersionUID = 1L;

  private final StreamOperatorFactory<Object> stock;
  private final Operation operation;

  public OperationFactory(StreamOperatorFactory<Object> stock, Operation operation) {
    this.stock = stock;
    this.operation = operation;
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T extends StreamOperator<Object>> T createStreamOperator(
      StreamOperatorParameters<Object> parameters) {
    if (stock instanceof ProcessingTimeServiceAware aware) {
      aware.setProcessingTimeService(parameters.getProcessingTimeService());
    }
    AbstractStreamOperator<Object> operator =
        stock.createStreamOperator(
            new StreamOperatorParameters<>(
                parameters.getContainingTask(),
                parameters.getStreamConfig(),
                operation.stockOutput(parameters.getOutput()),
                parameters::getProcessingTimeService,
                parameters.getOperatorEventDispatcher(),
                parameters.getMailboxExecutor()));
    operator.setMailboxExecutor(parameters.getMailboxExecutor());
    operation.parameters = parameters;
    operation.stock = operator;
    return operator instanceof TwoInputStreamOperator<?, ?, ?> two
        ? (T) new TwoInputShell((TwoInputStreamOperator<Object, Object, Object>) two, operation)
        : (T) new OneInputShell((OneInputStreamOperator<Object, Object>) operator, operation);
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
  public OperatorAttributes getOperatorAttributes() {
    return stock.getOperatorAttributes();
  }

  @Override
  @SuppressWarnings("rawtypes")
  public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
    return stock.getStreamOperatorClass(loader);
  }
}
