package io.github.flinkworkday.connector.source.reader;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.response.SpooledResponse;
import io.github.flinkworkday.connector.source.split.WindowSplit;

import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Hands over the rows of finished downloads in small batches, as Flink's queue does not count
 * bytes.
 */
final class WindowSplitReader implements SplitReader<ReportRow, WindowSplit> {
    private static final int BATCH_BYTES = 512 * 1024;

    private final Downloads downloads;
    @Nullable private Downloads.Download current;

    WindowSplitReader(Downloads downloads) {
        this.downloads = downloads;
    }

    @Override
    public RecordsWithSplitIds<ReportRow> fetch() throws IOException {
        RecordsBySplits.Builder<ReportRow> batch = new RecordsBySplits.Builder<>();
        Downloads.Download download = current != null ? current : awaitDownload();
        if (download == null) {
            return batch.build();
        }
        if (download.bug != null) {
            throw new IOException("Failed to read " + download.split, download.bug);
        }
        SpooledResponse response = download.response;
        boolean more = false;
        if (response != null) {
            int before = response.rowsLeft();
            batch.addAll(download.split, nextRows(response));
            downloads.rowsSpooled.addAndGet(response.rowsLeft() - before);
            more = response.rowsLeft() > 0;
        }
        current = more ? download : null;
        if (!more) {
            batch.addFinishedSplit(download.split.splitId());
        }
        return batch.build();
    }

    @Override
    public void handleSplitsChanges(SplitsChange<WindowSplit> added) {
        added.splits().forEach(downloads::start);
    }

    @Override
    public void wakeUp() {
        downloads.wakeUp();
    }

    @Override
    public void close() {}

    private static List<ReportRow> nextRows(SpooledResponse response) {
        List<ReportRow> rows = new ArrayList<>();
        int bytes = 0;
        for (ReportRow row = response.next();
                row != null;
                row = bytes < BATCH_BYTES ? response.next() : null) {
            rows.add(row);
            bytes += row.bytes.length;
        }
        return rows;
    }

    @Nullable
    private Downloads.Download awaitDownload() throws InterruptedIOException {
        try {
            return downloads.awaitNext();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for Workday");
        }
    }
}
