package io.github.flinkworkday.connector.source.reader;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.source.split.WindowSplit;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.fetcher.SingleThreadFetcherManager;

/**
 * Keeps one fetcher for the reader's whole life. Flink would replace it whenever it is idle, and
 * its queue can then signal the old fetcher instead of the new, which waits forever (FLINK-37663).
 */
final class LastingFetcherManager extends SingleThreadFetcherManager<ReportRow, WindowSplit> {
    private boolean splitsMayCome = true;

    LastingFetcherManager(Downloads downloads, Configuration configuration) {
        super(() -> new WindowSplitReader(downloads), configuration);
    }

    void expectNoMoreSplits() {
        splitsMayCome = false;
    }

    @Override
    public boolean maybeShutdownFinishedFetchers() {
        return !splitsMayCome && super.maybeShutdownFinishedFetchers();
    }
}
