package io.serac.flink.sql;

import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Settings;
import io.serac.flink.runtime.Unsupported;
import org.apache.flink.table.catalog.Catalog;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.flink.FlinkCatalog;
import org.apache.iceberg.flink.FlinkCatalogFactory;
import org.apache.iceberg.util.PropertyUtil;

/** {@code 'type'='serac'}, which takes all the options of {@code 'type'='iceberg'}. */
public final class SeracCatalogFactory extends FlinkCatalogFactory {
  @Override
  public String factoryIdentifier() {
    return SeracTableFactory.IDENTIFIER;
  }

  @Override
  public Catalog createCatalog(Context context) {
    FlinkCatalog stock = (FlinkCatalog) super.createCatalog(context);
    try {
      Catalog catalog =
          new SeracCatalog(
              stock,
              Internals.get(stock, "baseNamespace"),
              Internals.get(stock, "catalogLoader"),
              Internals.get(stock, "cacheEnabled"),
              PropertyUtil.propertyAsLong(
                  context.getOptions(),
                  CatalogProperties.CACHE_EXPIRATION_INTERVAL_MS,
                  CatalogProperties.CACHE_EXPIRATION_INTERVAL_MS_OFF));
      stock.close();
      return catalog;
    } catch (Unsupported e) {
      Settings.of(context.getConfiguration())
          .fallBack("the catalog " + context.getName(), e.getMessage());
      return stock;
    }
  }
}
