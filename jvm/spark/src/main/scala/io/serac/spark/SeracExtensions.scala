package io.serac.spark

import org.apache.spark.sql.SparkSessionExtensions

import io.serac.spark.expressions.SqlNames
import io.serac.spark.planner.adapt.{
  BloomFilters, BuildFirst, ChoosePartitionCounts, HashJoinStrategy, JoinReorder, MarkAnyOrder,
  NameMergeRowIds, OneTask, RemoveMarkers, ShareFinishedSides, ShareJsonPaths, SharePercentiles,
  SkipSmallStages, SortSmallResultsInOneTask
}
import io.serac.spark.planner.convert.{ConvertStage, FileScans, PrepareConversion, ScanStrategy}
import io.serac.spark.planner.explain.{Advice, AnalyzedPlans}
import io.serac.spark.source.files.FileEstimates
import io.serac.spark.verify.ScratchGuard

/** Serac's planner rules, in the order in which a query meets them. */
final class SeracExtensions extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    Settings.register()
    extensions.injectCheckRule(_ => SqlNames.learn)
    extensions.injectCheckRule(_ => ScratchGuard)
    extensions.injectPlanNormalizationRule(_ => AnalyzedPlans)
    extensions.injectPreCBORule(_ => NameMergeRowIds)
    extensions.injectPreCBORule(_ => MarkAnyOrder)
    extensions.injectPreCBORule(_ => BloomFilters)
    extensions.injectPreCBORule(_ => FileEstimates)
    extensions.injectPreCBORule(_ => SharePercentiles)
    extensions.injectPreCBORule(_ => ShareJsonPaths)
    extensions.injectPreCBORule(new JoinReorder(_))
    extensions.injectPlannerStrategy(new Advice(_))
    extensions.injectPlannerStrategy(new ScanStrategy(_))
    extensions.injectPlannerStrategy(new HashJoinStrategy(_))

    // Under adaptive execution only, and again whenever a stage finishes.
    extensions.injectQueryPostPlannerStrategyRule(_ => RemoveMarkers)
    extensions.injectQueryPostPlannerStrategyRule(_ => new FileScans(isAdaptive = true))
    extensions.injectQueryPostPlannerStrategyRule(new ShareFinishedSides(_))
    extensions.injectQueryPostPlannerStrategyRule(new SkipSmallStages(_))
    extensions.injectQueryPostPlannerStrategyRule(_ => SortSmallResultsInOneTask)
    extensions.injectQueryStagePrepRule(_ => OneTask)
    extensions.injectQueryStagePrepRule(new ChoosePartitionCounts(_))
    extensions.injectQueryStagePrepRule(new BuildFirst(_))
    extensions.injectQueryStagePrepRule(_ => PrepareConversion)

    extensions.injectColumnar(_ => ConvertStage)
  }
}
