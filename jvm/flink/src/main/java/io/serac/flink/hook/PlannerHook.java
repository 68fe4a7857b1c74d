package io.serac.flink.hook;

import io.serac.flink.plan.Rewrite;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.calcite.CalciteConfig;
import org.apache.flink.table.planner.plan.nodes.calcite.LegacySink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.apache.flink.table.planner.utils.TableConfigUtils;

/**
 * Lets Flink plan and translate a statement, and then hands it to {@link Rewrite}. This package
 * alone links to the planner, and {@link io.serac.flink.plan.Planners} loads it where that can be
 * seen.
 */
public final class PlannerHook implements Consumer<TableConfig> {
  @Override
  public void accept(TableConfig config) {
    CalciteConfig old = TableConfigUtils.getCalciteConfig(config);
    FlinkChainedProgram<StreamOptimizeContext> own =
        old.getStreamProgram().isDefined() ? old.getStreamProgram().get() : null;
    if (!(own instanceof Program)) {
      config.setPlannerConfig(
          CalciteConfig.createBuilder(old).replaceStreamProgram(new Program(own)).build());
    }
  }

  /**
   * Optimizes as before, and marks the roots. A statement's are all optimized before any is
   * translated.
   */
  private static final class Program extends FlinkChainedProgram<StreamOptimizeContext> {
    private final FlinkChainedProgram<StreamOptimizeContext> users; // may be null
    private Roots roots = new Roots();

    Program(FlinkChainedProgram<StreamOptimizeContext> users) {
      this.users = users;
    }

    @Override
    public RelNode optimize(RelNode root, StreamOptimizeContext context) {
      RelNode best =
          (users == null ? FlinkStreamProgram.buildProgram(context.getTableConfig()) : users)
              .optimize(root, context);
      roots = roots.isTranslating() ? new Roots() : roots;
      if (best
          instanceof
          org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink sink) {
        return new StreamPhysicalSink(sink, roots);
      }
      if (best instanceof LegacySink) {
        roots.noteUnseenRoot();
      }
      return isExplainedQuery() ? new StreamPhysicalSeracResult(best, roots) : best;
    }

    /** The only root without a sink. Any other such tree is a part that several sinks share. */
    private static boolean isExplainedQuery() {
      Set<String> callers =
          StackWalker.getInstance()
              .walk(
                  frames ->
                      frames
                          .map(StackWalker.StackFrame::getMethodName)
                          .collect(Collectors.toSet()));
      return callers.contains("getExplainGraphs")
          && !callers.contains("optimizeBlock")
          && !callers.contains("propagateUpdateKindAndMiniBatchInterval");
    }
  }

  /** Has the name of the class that it extends, which EXPLAIN prints. */
  private static final class StreamPhysicalSink
      extends org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink {
    private final Roots roots;

    StreamPhysicalSink(
        org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink sink,
        Roots roots) {
      super(
          sink.getCluster(),
          sink.getTraitSet(),
          sink.getInput(),
          sink.hints(),
          sink.contextResolvedTable(),
          sink.tableSink(),
          sink.targetColumns(),
          sink.abilitySpecs(),
          sink.upsertMaterialize());
      this.roots = roots;
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
      return new StreamPhysicalSink(
          (org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink)
              super.copy(traits, inputs),
          roots);
    }

    @Override
    public ExecNode<?> translateToExecNode(boolean isCompiled) {
      return roots.watch(this, super.translateToExecNode(isCompiled), isCompiled);
    }
  }

  /** Stands for the sink that a query under EXPLAIN lacks, and is translated to nothing. */
  private static final class StreamPhysicalSeracResult extends StreamPhysicalCalc {
    private final Roots roots;

    StreamPhysicalSeracResult(RelNode input, Roots roots) {
      super(
          input.getCluster(),
          input.getTraitSet(),
          input,
          RexProgram.createIdentity(input.getRowType()),
          input.getRowType());
      this.roots = roots;
    }

    @Override
    public Calc copy(RelTraitSet traits, RelNode input, RexProgram program) {
      return new StreamPhysicalSeracResult(input, roots);
    }

    @Override
    public ExecNode<?> translateToExecNode(boolean isCompiled) {
      return roots.watch(this, null, isCompiled);
    }
  }
}
