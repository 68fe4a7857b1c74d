-- Each compression codec.
CREATE TEMPORARY VIEW source AS
  SELECT id, if(id % 7 = 0, NULL, int(id % 50)) few, id % 3 = 0 flag, id / 8 ratio,
    decimal(id * 1000003) amount, if(id % 5 = 0, NULL, concat('a common prefix ', id)) text
  FROM range(0, 3000, 1, 1);

CREATE TABLE uncompressed USING iceberg
  TBLPROPERTIES ('write.parquet.compression-codec' = 'uncompressed') AS SELECT * FROM source;
SELECT * FROM uncompressed;

CREATE TABLE zstd USING iceberg
  TBLPROPERTIES ('write.parquet.compression-codec' = 'zstd') AS SELECT * FROM source;
SELECT * FROM zstd;

CREATE TABLE gzip USING iceberg
  TBLPROPERTIES ('write.parquet.compression-codec' = 'gzip') AS SELECT * FROM source;
SELECT * FROM gzip;

CREATE TABLE snappy USING iceberg
  TBLPROPERTIES ('write.parquet.compression-codec' = 'snappy') AS SELECT * FROM source;
SELECT * FROM snappy;

CREATE TABLE lz4_raw USING iceberg
  TBLPROPERTIES ('write.parquet.compression-codec' = 'lz4_raw') AS SELECT * FROM source;
SELECT * FROM lz4_raw;
