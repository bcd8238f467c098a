package io.github.flinkworkday.incremental.job;

import org.apache.flink.annotation.Internal;

/**
 * A catalog that can tell how Flink would read its tables. A plan has a scan's filters, but only
 * its source has them as the warehouse's SQL.
 */
@Internal
public interface WarehouseScans {
    /** What follows FROM in the scan that Flink last made ready to run. */
    String lastScan();
}
