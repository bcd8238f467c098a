package io.github.flinkworkday.connector.testing;

import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.FileUtils;

import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs a polling table into a sink that outlives the job, as a database would. The key comes first.
 */
public final class PollingJob implements AfterEachCallback {
    private static final Map<String, String> TABLE = new ConcurrentHashMap<>();
    private static final Queue<String> CHANGES = new ConcurrentLinkedQueue<>();
    private static volatile Predicate<String> failsOn = change -> false;

    public final LogCapture log = LogCapture.ofConnector();
    private JobClient job;

    public PollingJob() {
        TABLE.clear();
        CHANGES.clear();

        failsOn = change -> false;
    }

    public static ConditionFactory await() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(5))
                .pollInSameThread();
    }

    public void start(Journal journal, int parallelism, String... settings) throws Exception {
        start(journal.ddl(Journal.KEYED), "SELECT * FROM journal", parallelism, settings);
    }

    public void start(String ddl, String query, int parallelism, String... settings)
            throws Exception {
        start(Cluster.env(parallelism, settings), ddl, query);
    }

    public void start(StreamExecutionEnvironment env, String ddl, String query) throws Exception {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.executeSql(ddl);
        var table = tables.sqlQuery(query);
        DataStream<Row> changes =
                tables.toChangelogStream(
                        table,
                        Schema.newBuilder().primaryKey("ID").build(),
                        ChangelogMode.upsert());
        changes.map(PollingJob::apply)
                .setParallelism(changes.getParallelism())
                .sinkTo(new DiscardingSink<>());
        job = env.executeAsync();
    }

    /** Makes the sink throw once, on a change that meets the condition. */
    public void failOnce(Predicate<String> condition) {
        failsOn = condition;
    }

    public List<String> table() {
        return TABLE.values().stream().sorted().toList();
    }

    /** The changes since the last call. */
    public List<String> takeChanges() {
        List<String> taken = new ArrayList<>();
        for (String change = CHANGES.poll(); change != null; change = CHANGES.poll()) {
            taken.add(change);
        }
        return taken;
    }

    public void awaitTable(List<String> expected) {
        awaitThat(() -> assertThat(table()).isEqualTo(expected));
    }

    /**
     * Waits until an update that begins after this call has ended, and its rows are in the sink.
     */
    public void awaitUpdates(String kind) throws Exception {
        int ended = log.lines("(" + kind + ")").size();
        awaitThat(() -> assertThat(log.lines("(" + kind + ")")).hasSizeGreaterThan(ended + 1));
        // A barrier follows the rows, however far the sink lags behind the source.
        Path savepoint = Files.createTempDirectory("barrier");
        try {
            CommonTestUtils.waitForAllTaskRunning(Cluster.get(), job.getJobID(), false);
            job.triggerSavepoint(savepoint.toUri().toString(), SavepointFormatType.CANONICAL).get();
        } finally {
            FileUtils.deleteDirectory(savepoint.toFile());
        }
    }

    public void awaitThat(ThrowingRunnable assertion) {
        // A job's failure is thrown at once. One that ends well may have just met the assertion.
        ThrowingRunnable hasNotFailed = () -> job.getJobExecutionResult().getNow(null);
        await().failFast(hasNotFailed).untilAsserted(assertion);
    }

    public void checkpoint() throws Exception {
        CommonTestUtils.waitForAllTaskRunning(Cluster.get(), job.getJobID(), false);
        Cluster.get().triggerCheckpoint(job.getJobID()).get();
    }

    public String stopWithSavepoint(Path folder) throws Exception {
        CommonTestUtils.waitForAllTaskRunning(Cluster.get(), job.getJobID(), false);
        return job.stopWithSavepoint(
                        false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();
    }

    public JobClient client() {
        return job;
    }

    public WorkdayException awaitError() {
        return Cluster.errorOf(() -> job.getJobExecutionResult().get());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        cancel();
        log.close();
    }

    public void cancel() {
        if (job != null) {
            job.cancel().exceptionally(ended -> null).join();
            job.getJobExecutionResult().exceptionally(cancelled -> null).join();
            job = null;
        }
    }

    private static synchronized boolean apply(Row row) {
        boolean delete = row.getKind() == RowKind.DELETE || row.getKind() == RowKind.UPDATE_BEFORE;
        String change = (delete ? "-" : "+") + Journal.text(row);
        if (failsOn.test(change)) {
            failsOn = other -> false;
            throw new IllegalStateException("The sink fails on " + change);
        }
        CHANGES.add(change);
        TABLE.compute(
                row.getField(0).toString(), (key, stored) -> delete ? null : Journal.text(row));
        return true;
    }
}
