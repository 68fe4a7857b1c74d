package io.serac.flink.sql;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkCatalog;
import org.apache.iceberg.flink.FlinkCatalogFactory;

/** Iceberg's catalog, whose tables have Serac's connector. That is never stored in a table. */
final class SeracCatalog extends FlinkCatalog {
  private static final String STOCK = FlinkCatalogFactory.FACTORY_IDENTIFIER;

  SeracCatalog(
      FlinkCatalog like, Namespace base, CatalogLoader loader, boolean caches, long expiryMillis) {
    super(like.getName(), like.getDefaultDatabase(), base, loader, caches, expiryMillis);
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new SeracTableFactory(this));
  }

  /** CREATE TABLE LIKE copies the connector into other catalogs. */
  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return renameConnector(super.getTable(path), STOCK, SeracTableFactory.IDENTIFIER);
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
      throws DatabaseNotExistException, TableAlreadyExistException {
    super.createTable(
        path, renameConnector(table, SeracTableFactory.IDENTIFIER, STOCK), ignoreIfExists);
  }

  private static CatalogBaseTable renameConnector(CatalogBaseTable entry, String from, String to) {
    Map<String, String> options = new HashMap<>(entry.getOptions());
    boolean changed = options.replace(FactoryUtil.CONNECTOR.key(), from, to);
    return changed && entry instanceof CatalogTable table ? table.copy(options) : entry;
  }
}
