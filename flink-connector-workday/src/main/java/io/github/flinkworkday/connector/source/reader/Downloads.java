package io.github.flinkworkday.connector.source.reader;

import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.response.ResponseReader;
import io.github.flinkworkday.connector.response.SchemaCheck;
import io.github.flinkworkday.connector.response.SpooledResponse;
import io.github.flinkworkday.connector.source.event.WindowOutcome;
import io.github.flinkworkday.connector.source.split.WindowSplit;
import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

import javax.annotation.Nullable;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

import static java.util.Objects.requireNonNull;

/** Runs the requests of one reader, each in its own thread. */
@Internal
public final class Downloads implements AutoCloseable {
    /** A request that has ended, one way or another. */
    static final class Download {
        final WindowSplit split;
        @Nullable SpooledResponse response;
        @Nullable WindowOutcome outcome;
        @Nullable Throwable bug;
        final Traffic traffic;

        Download(WindowSplit split, Traffic traffic) {
            this.traffic = traffic;
            this.split = split;
        }
    }

    private final ReportTable table;
    private final Connection connection;
    private final ResponseReader reader;

    /** Null if the caller planned the update, and so has judged the XSD. */
    @Nullable private final SchemaCheck schemaCheck;

    private final ExecutorService threads =
            Executors.newCachedThreadPool(new ExecutorThreadFactory("workday-request"));
    private final BlockingQueue<Optional<Download>> ended = new LinkedBlockingQueue<>();
    private final Map<String, Download> bySplit = new ConcurrentHashMap<>();
    private final Set<SpooledResponse> open = ConcurrentHashMap.newKeySet();
    final AtomicLong rowsSpooled = new AtomicLong();

    public Downloads(ReportTable table) {
        this.table = table;
        this.connection = table.protocol.connect(table.endpoint);
        this.reader = new ResponseReader(table, connection);
        this.schemaCheck =
                table.schedule.givenPlan == null ? new SchemaCheck(table, connection) : null;
    }

    void start(WindowSplit split) {
        Download download = new Download(split, table.newTraffic());
        bySplit.put(split.splitId(), download);
        threads.execute(() -> run(download));
    }

    /** Waits for the next download to end. Returns null if woken first. */
    @Nullable
    Download awaitNext() throws InterruptedException {
        return ended.take().orElse(null);
    }

    void wakeUp() {
        ended.add(Optional.empty());
    }

    /** Forgets a download whose rows have all been emitted. */
    Download finish(String splitId) {
        Download download = requireNonNull(bySplit.remove(splitId));
        discard(download.response);
        return download;
    }

    @Override
    public void close() {
        connection.close();
        threads.shutdownNow();
        open.forEach(SpooledResponse::close);
    }

    private void run(Download download) {
        WindowSplit split = download.split;
        try {
            SpooledResponse response = checkedRows(split, download.traffic);
            rowsSpooled.addAndGet(response.rowsLeft());
            download.outcome =
                    WindowOutcome.read(
                            split,
                            download.traffic.requests(),
                            response.result(),
                            response.fields(),
                            response.badRows(),
                            response.secretFingerprint);
            download.response = response;
        } catch (RequestFailure | WorkdayException e) {
            download.outcome = WindowOutcome.failed(split, download.traffic.requests(), e);
        } catch (RuntimeException | Error e) {
            download.bug = e;
        }
        if (threads.isShutdown()) {
            discard(download.response);
        }
        ended.add(Optional.of(download));
    }

    private SpooledResponse checkedRows(WindowSplit split, Traffic traffic) throws RequestFailure {
        if (schemaCheck != null) {
            schemaCheck.beforeRequest(System.currentTimeMillis());
        }
        SpooledResponse response =
                reader.rows(split.request, split.update, split.secretFingerprint, traffic);
        open.add(response);
        try {
            if (schemaCheck != null) {
                schemaCheck.beforeEmitting(response.fields(), split.evidence);
            }
            return response;
        } catch (RequestFailure | RuntimeException e) {
            discard(response);
            throw e;
        }
    }

    private void discard(@Nullable SpooledResponse response) {
        if (response != null) {
            open.remove(response);
            response.close();
        }
    }
}
