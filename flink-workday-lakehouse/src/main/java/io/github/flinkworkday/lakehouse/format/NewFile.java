package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;

import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** A Parquet file that is in the table's storage, and not yet in the table. */
@Internal
public record NewFile(String location, long bytes, ParquetMetadata footer) {}
