package io.serac.iceberg.write;

import io.serac.proto.FileLayout;
import io.serac.proto.LayoutColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/**
 * A write's Parquet properties, read as Iceberg reads them. A value that the engine cannot honour,
 * or that Iceberg would reject, causes a {@link Refusal}.
 */
final class ParquetSettings {
  private static final String DATA_PREFIX = "write.parquet.";
  private static final String DELETE_PREFIX = "write.delete.parquet.";
  private static final String DICTIONARIES = "parquet.enable.dictionary";
  private static final String ZSTD_LEVEL = "parquet.compression.codec.zstd.level";
  private static final String INDEX_LENGTH = "parquet.columnindex.truncate.length";

  /** Iceberg hands gzip's level to Hadoop, which knows these names and rejects numbers. */
  private static final List<String> GZIP_LEVELS =
      List.of(
          "NO_COMPRESSION BEST_SPEED TWO THREE FOUR FIVE SIX SEVEN EIGHT BEST_COMPRESSION"
              .split(" "));

  private final Map<String, String> properties;
  private final boolean forDeletes;

  ParquetSettings(Table table, WriteOptions options, boolean forDeletes) {
    properties = new HashMap<>(table.properties());
    properties.putAll(options.properties());
    this.forDeletes = forDeletes;
  }

  /** A layout that lacks only its columns and properties. */
  FileLayout.Builder layout() {
    parse(INDEX_LENGTH, value -> value, value -> false);
    int fewestChecked = size("row-group-check-min-record-count", 100);
    Refusal.unless(
        size("row-group-check-max-record-count", 10_000) >= fewestChecked,
        "the row counts for checking a row group's size are out of order");
    FileLayout.Builder layout =
        FileLayout.newBuilder()
            .setCodec(
                parse(key("compression-codec"), ParquetSettings::codec, codec -> true)
                    .orElse(FileLayout.Codec.GZIP))
            .setPagesV2(
                parse(key("page-version"), text -> text, text -> text.matches("v[12]"))
                    .equals(Optional.of("v2")))
            .setPageBytes(size("page-size-bytes", TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT))
            .setPageRows(size("page-row-limit", TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT))
            .setDictionaryBytes(
                size("dict-size-bytes", TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT))
            .setRowGroupBytes(
                size("row-group-size-bytes", TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT))
            .setRowGroupUncompressed(
                isOn(TableProperties.PARQUET_ROW_GROUP_SIZE_TRACK_UNCOMPRESSED, false))
            .setBloomMaxBytes(
                size(
                    "bloom-filter-max-bytes",
                    TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT))
            .setBloomAdaptive(isOn(TableProperties.PARQUET_BLOOM_FILTER_ADAPTIVE_ENABLED, false));
    level(layout.getCodec()).ifPresent(layout::setLevel);
    return layout;
  }

  /** Sets what the properties say of a primitive column, given its full name. */
  void configure(LayoutColumn.Builder column, String name) {
    column.setNoDictionary(!usesDictionaries());
    if (forDeletes) {
      return;
    }
    String dictionary = TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + name;
    column.setNoDictionary(!isOn(dictionary, usesDictionaries()));
    column.setNoStatistics(!hasStatistics(name));
    if (isOn(TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + name, false)) {
      column.setBloomFilter(true);
      String rate = TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX + name;
      parse(rate, Double::valueOf, value -> value > 0 && value < 1).ifPresent(column::setBloomFpp);
      String distinct = TableProperties.PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX + name;
      parse(distinct, Long::valueOf, value -> value > 0).ifPresent(column::setBloomNdv);
    }
  }

  boolean hasStatistics(String name) {
    return forDeletes || isOn(TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX + name, true);
  }

  boolean usesDictionaries() {
    return isOn(DICTIONARIES, true);
  }

  boolean shredsVariants() {
    return isOn(TableProperties.PARQUET_SHRED_VARIANTS, false);
  }

  private Optional<Integer> level(FileLayout.Codec codec) {
    String key = key("compression-level");
    return switch (codec) {
      case ZSTD ->
          parse(properties.get(key) == null ? ZSTD_LEVEL : key, Integer::valueOf, level -> true);
      case GZIP -> parse(key, GZIP_LEVELS::indexOf, level -> level >= 0);
      default -> Optional.empty();
    };
  }

  private static FileLayout.Codec codec(String name) {
    return FileLayout.Codec.valueOf(name.toUpperCase(Locale.ROOT));
  }

  /** Delete files take the setting of data files, unless they have their own. */
  private String key(String name) {
    boolean isOwn = forDeletes && properties.get(DELETE_PREFIX + name) != null;
    return (isOwn ? DELETE_PREFIX : DATA_PREFIX) + name;
  }

  private int size(String name, int usual) {
    return parse(key(name), Integer::valueOf, size -> size > 0).orElse(usual);
  }

  private boolean isOn(String key, boolean usual) {
    return parse(key, Boolean::valueOf, value -> true).orElse(usual);
  }

  private <T> Optional<T> parse(String key, Function<String, T> parser, Predicate<T> isHonoured) {
    String text = properties.get(key);
    if (text == null) {
      return Optional.empty();
    }
    String reason = "the property " + key + " is " + text;
    try {
      T value = parser.apply(text);
      Refusal.unless(isHonoured.test(value), reason);
      return Optional.of(value);
    } catch (IllegalArgumentException e) {
      throw new Refusal(reason);
    }
  }
}
