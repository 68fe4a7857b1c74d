package io.serac.flink.hook;

import io.serac.flink.plan.PlanNode;
import io.serac.flink.plan.Rewrite;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectWriter;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecEdge;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.serde.CompiledPlanSerdeUtil;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecNode;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/** The roots of one statement, which is rewritten when the last of them has been translated. */
final class Roots {
  private final List<ExecNode<?>> translated = new ArrayList<>();
  private final List<Object> connectors = new ArrayList<>();
  private int untranslated;
  private boolean isTranslating;
  private boolean hasUnseenRoot;

  boolean isTranslating() {
    return isTranslating;
  }

  /** Such a root may share operators with the others, so nothing can be changed. */
  void noteUnseenRoot() {
    hasUnseenRoot = true;
  }

  /** Returns a stand-in for a root. If that is null, it stands for the input that it is given. */
  ExecNode<?> watch(RelNode root, ExecNode<?> stock, boolean isCompiled) {
    isTranslating = true;
    if (isCompiled) {
      return stock;
    }
    findConnectors(root, Collections.newSetFromMap(new IdentityHashMap<>()));
    untranslated++;
    ExecNode<?>[] target = {stock};
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (target[0] == null && method.getName().equals("setInputEdges")) {
            target[0] = ((ExecEdge) ((List<?>) arguments[0]).get(0)).getSource();
            return null;
          }
          try {
            Object result = method.invoke(target[0], arguments);
            if (method.getName().equals("translateToPlan")) {
              onTranslated(target[0], (PlannerBase) arguments[0]);
            }
            return result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (ExecNode<?>)
        Proxy.newProxyInstance(
            Roots.class.getClassLoader(), new Class<?>[] {StreamExecNode.class}, handler);
  }

  private void findConnectors(RelNode node, Set<RelNode> seen) {
    if (!seen.add(node)) {
      return;
    }
    if (node instanceof Sink sink) {
      connectors.add(sink.tableSink());
    } else if (node.getTable() instanceof TableSourceTable table) {
      connectors.add(table.tableSource());
    }
    node.getInputs().forEach(input -> findConnectors(input, seen));
  }

  @SuppressWarnings("deprecation") // nothing else has what was set on the environment
  private void onTranslated(ExecNode<?> root, PlannerBase planner) {
    translated.add(root);
    if (--untranslated != 0) {
      return;
    }
    if (!hasUnseenRoot) {
      planner
          .getFlinkContext()
          .getModuleManager()
          .getFactory(Module::getTableSourceFactory)
          .ifPresent(connectors::add);
      ObjectWriter writer =
          CompiledPlanSerdeUtil.createJsonObjectWriter(planner.createSerdeContext());
      Set<ExecNode<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
      List<PlanNode> nodes = new ArrayList<>();
      translated.forEach(node -> collect(node, planner, writer, seen, nodes));
      Rewrite.run(planner.getTableConfig(), planner.getExecEnv(), connectors, nodes);
    }
    translated.clear();
    connectors.clear();
  }

  private static void collect(
      ExecNode<?> node,
      PlannerBase planner,
      ObjectWriter writer,
      Set<ExecNode<?>> seen,
      List<PlanNode> nodes) {
    if (seen.add(node)) {
      node.getInputEdges().forEach(edge -> collect(edge.getSource(), planner, writer, seen, nodes));
      nodes.add(
          new PlanNode(
              node,
              node.getDescription(),
              node.translateToPlan(planner),
              () -> writer.writeValueAsString(node)));
    }
  }
}
