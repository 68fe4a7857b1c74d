package io.serac.spark.source

import org.apache.spark.sql.internal.SQLConf

import io.serac.proto
import io.serac.spark.Settings

/** Parquet as a scan's file format. */
private object ParquetFiles {
  def message(conf: SQLConf): proto.ParquetFiles.Builder = proto.ParquetFiles.newBuilder()
    .setPrunePages(Settings.PagePruning(conf))
    .setPruneByDictionary(Settings.DictionaryPruning(conf))
    .setPruneByBloomFilter(Settings.BloomFilterPruning(conf))
    .setLateDecoding(Settings.LateDecoding(conf))
}
